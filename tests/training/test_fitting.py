from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
import torch
from support.series import series_rows, write_series

from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import find_task
from egolake.social.category import fine_tuning
from egolake.training.configurations import configurations_file, find_configuration
from egolake.training.examples import Dataset, Example
from egolake.training.loader import open_batches, write_rows
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.scoring import predict_all
from egolake.training.search import Search, candidates
from egolake.training.split import choose_held_out
from egolake.training.task import TrainingJob
from tools.starters.simulated_tracks import simulated_tracks

CATEGORY, DETECTION = find_task("category"), find_task("detection")


def event_windows():
    random = np.random.default_rng(0)
    for number in range(120):
        label, length = number % 2, random.integers(1, 5)
        scene = random.random((length, 30)) + 2 * (np.arange(30) // 5 == label)
        expressions = random.dirichlet(np.ones(8), length)
        expressions[1:2] = np.nan
        features = {"scene": np.float32(scene), "expressions": expressions}
        yield Example(f"p{number // 40}", features, label)


def test_petastorm_gives_every_row_once_a_pass_in_a_seeded_order(job):
    (folder := job.folder / "é 100% #1;").mkdir()
    rows = ({"id": n, "steps": np.full((3, 2), n / 2)} for n in range(5001))
    files = write_rows(rows, TrainingJob(folder))

    def two_passes(seed):
        torch.manual_seed(seed)
        with open_batches(files, 100, seed) as one_pass:
            found = [list(one_pass()) for _ in range(2)]
        assert all((batch["steps"][:, 2, 1] == batch["id"] / 2).all() for batch in found[0])
        return [torch.cat([batch["id"] for batch in batches]).tolist() for batches in found]

    first, second = two_passes(0)
    assert sorted(first) == sorted(second) == list(range(5001))
    assert first != second
    assert [first, second] == two_passes(0) != two_passes(1)
    assert not hasattr(pa, "localfs")
    assert "string_" not in vars(np)


@pytest.mark.parametrize("is_shuffled", [True, False])
@pytest.mark.parametrize(
    ("n_rows", "batch_size", "workers"), [(1, 1, 1), (1, 64, 1), (5, 1, 2), (1601, 64, 3)]
)
def test_workers_share_a_pass_and_take_the_same_steps(
    n_rows, batch_size, workers, is_shuffled, job
):
    files = write_rows(({"id": n} for n in range(n_rows)), TrainingJob(job.folder, workers=workers))
    ids = []
    for worker in range(workers):
        with open_batches(files, batch_size, 0, worker, is_shuffled) as one_pass:
            batches = [batch["id"].tolist() for batch in one_pass()]
        assert len(batches) == files.n_batches(batch_size)
        assert max(map(len, batches)) - min(map(len, batches)) <= 1
        ids += [number for batch in batches for number in batch]
    assert sorted(ids) == list(range(n_rows))


def test_every_epoch_trains_and_validates_on_each_row_once(job):
    class Counting(torch.nn.Linear):
        def forward(self, batch):
            seen[self.training].extend(batch["id"].tolist())
            return batch["id"].float().mean() + 0 * self.weight.sum()

    seen = {True: [], False: []}
    train, validation = ([{"id": n} for n in range(size)] for size in (700, 101))
    options = NetworkConfiguration(epochs=3, patience=5)
    fit_network(lambda _: Counting(1, 1), train, options, job, validation)
    assert not list(job.folder.iterdir())
    assert (np.sort(np.reshape(seen[True], (3, 700))) == np.arange(700)).all()
    assert seen[False] == [*range(101)] * 3
    assert job.curves["validation_loss"] == pytest.approx([50] * 3)


@pytest.mark.parametrize("name", configurations_file(DETECTION)["configurations"])
def test_every_detection_configuration_learns(name, job):
    data = Dataset.write(simulated_tracks(4, 40), job.folder)
    shorter = {"blocks": 4, "epochs": 2, "min_steps": 30, "batch_size": 64}
    if name.startswith("earlier"):
        shorter |= {"resampled": 200, "min_steps": 4 if "LBFGS" in name else 30}
    if "SID" in name or "SGD" in name:
        shorter |= {"learning_rate": 0.5 if "SID" in name else 0.1}
    configuration = find_configuration(DETECTION, name, shorter)[1]
    model = DETECTION.fit(data.without(["simulated-0"]), configuration, job)
    assert DETECTION.metrics(predict_all(model, data.only(["simulated-0"])))["auc"] > 0.85
    assert ("validation_loss" in job.curves) == name.startswith("earlier")


@pytest.mark.parametrize("name", configurations_file(CATEGORY)["configurations"])
def test_every_category_configuration_learns(name, job, monkeypatch):
    """A small layer stands in for VGG16's, which benchmarks/model_comparison.py fine-tunes."""
    torch.manual_seed(0)
    layer = torch.nn.Linear(30, 40)
    pretrained = layer.weight.detach().numpy().T.copy()
    monkeypatch.setattr(fine_tuning, "pretrained_layers", lambda name, width: [layer])
    data = Dataset.write(event_windows(), job.folder)
    shorter = {"blocks": 4, "epochs": 2, "min_steps": 40, "learning_rate": 0.1}
    model = CATEGORY.fit(data.without(["p0"]), find_configuration(CATEGORY, name, shorter)[1], job)
    assert CATEGORY.metrics(predict_all(model, data.only(["p0"])))["auc"] > 0.9
    assert ("expressions" in model.inputs) == (name == "SIC3")
    is_fine_tuned = any((weights != pretrained).any() for weights, _ in model.encoder.layers)
    assert is_fine_tuned == (name in ("SIC2", "SIC3"))


def test_fine_tuning_asks_for_convolutional_features():
    with pytest.raises(EgolakeError, match="scene_layer: convolutional"):
        fine_tuning.pretrained_layers("vgg16.tv_in1k", 1280)


def test_the_papers_settings_are_those_of_table_2():
    table = {
        "SID1": (0.001, 0.7, 0.0, 20, 50, 30),
        "SID2": (0.01, 0.8, 0.0, 30, 50, 35),
        "SID3": (0.001, 0.7, 0.5, 50, 100, 30),
        "SID4": (0.001, 0.5, 0.0, 20, 100, 100),
        "SIC1": (0.001, 0.8, 0.0, 50, 50, 200),
        "SIC2": (0.001, 0.9, 0.0, 50, 20, 150),
        "SIC3": (0.01, 0.8, 0.5, 100, 50, 200),
    }
    for name, row in table.items():
        c = find_configuration(DETECTION if "SID" in name else CATEGORY, name.lower())[1]
        assert (c.learning_rate, c.momentum, c.dropout, c.batch_size, c.epochs, c.blocks) == row


def test_random_search_samples_the_papers_intervals_log_uniformly():
    drawn = candidates(find_configuration(DETECTION, "SID1")[1], Search("random", 2000), seed=0)
    assert np.mean([one["learning_rate"] < 0.001 for one in drawn]) == pytest.approx(
        1 / 3, abs=0.04
    )
    assert np.mean([one["dropout"] for one in drawn]) == pytest.approx(0.45, abs=0.03)
    assert {one["epochs"] for one in drawn} <= set(range(10, 101))


@pytest.mark.parametrize("seed", range(5))
def test_nobody_changes_sides_as_a_study_grows(seed, job):
    random = np.random.default_rng(seed)
    names = [f"{seed}-{number}" for number in range(24)]
    examples = (
        Example(name, {}, step % 2) for name in names for step in range(random.integers(2, 40))
    )
    everyone, versions = Dataset.write(examples, job.folder), []
    for count in (2, 3, 8, 15, 24):
        data = everyone.only(names[:count])
        held = choose_held_out(data, versions, versions[-1] if versions else None, 0.25)
        versions.append(
            SimpleNamespace(held_out=held, participants=data.without(held).participants)
        )
        assert held
        assert versions[-1].participants
    ever_held = {p for version in versions for p in version.held_out}
    assert not ever_held & {p for version in versions for p in version.participants}
    assert 6 <= len(ever_held) <= 10


def read(path):
    examples = DETECTION.file_examples({"series": path})
    return [
        (e.participant_id, e.label, {k: v.tolist() for k, v in e.features.items()})
        for e in examples
    ]


def test_a_series_file_as_a_spreadsheet_saves_it_gives_the_same_series(tmp_path):
    rows = series_rows(2, 10)
    saved = rows.sample(frac=1, random_state=0).assign(
        label=rows["label"].map({0: "No", 1: "YES"}),
        expression=rows["expression"].map({1: "Neutral", 2: "happiness"}),
    )
    text = saved.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "saved.csv").write_text(f"Study A\n\n{text}\n;;\n", "utf-8-sig")
    clean = read(write_series(tmp_path / "clean.csv", rows))
    assert len(clean) == 20
    assert read(tmp_path / "saved.csv") == clean


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,p1,0,100,5,1", "line 3: step: series a has this step twice"),
        ("a,p1,1,100,5,0", "line 3: label: series a has two labels"),
        ("a,p1,1,100,5,maybe", "line 3: label is 'maybe'"),
        ("a,p1,1,-4,5,1", "line 3: distance_cm is '-4', outside"),
        ("a,p1,1,100,inf,1", "line 3: yaw"),
        ("a,p1,1,1.2,5,1\na,p1,2,1.3,5,1", "metres"),
    ],
)
def test_a_faulty_series_file_is_named(row, message, tmp_path):
    path = tmp_path / "series.csv"
    path.write_text(f"series_id,participant_id,step,distance_cm,yaw,label\na,p1,0,90,0,1\n{row}\n")
    with pytest.raises(EgolakeError, match=message):
        read(path)
