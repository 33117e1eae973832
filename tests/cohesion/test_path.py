"""From labels, or a folder, to a promoted cohesion model to nightly rows, by the commands."""

import json
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
import torch
from support.nightly import quick_settings, run_in_process
from upath import UPath

from egolake.cli import main
from egolake.cohesion.backbones import ValenceRegressor, fine_tuned
from egolake.cohesion.images import read_image_list
from egolake.cohesion.photo import SIDE
from egolake.cohesion.task import Cohesion
from egolake.core.errors import EgolakeError
from egolake.demo.pictures import compose
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake
from egolake.training.optimise import NetworkConfiguration
from egolake.training.task import TrainingJob
from egolake.vision import weights
from egolake.vision.network import Network
from egolake.vision.settings import VisionSettings

DAY = date(2025, 5, 15)
LEVELS = {"cafe": 3, "office": 0}
NO_SKELETONS = "{context: {enabled: false}, cohesion: {keypoints: null}}"
NO_WEIGHTS = NO_SKELETONS.replace("keypoints: null", "keypoints_folder: .")
SCENES = [Scene("09:00", 3, "cafe", "AB"), Scene("11:00", 3, "office", "CD")]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohesion")
    write_participants(folder / "photos", [{"participant_id": name} for name in "abcd"])
    for name in "abcd":
        stage_day(folder / "photos", name, DAY, SCENES)
    stage_day(folder / "photos", "d", DAY, [Scene("13:00", 1, "cafe", "A")])  # Not a group.
    run_in_process(folder / "photos", folder / "lake")
    return folder


@pytest.fixture
def lake(study, tmp_path):
    return Lake.open(shutil.copytree(study / "lake", tmp_path / "lake"))


@pytest.fixture
def egolake(tmp_path):
    (tmp_path / "study.yaml").write_text(NO_SKELETONS)
    options = ["--lake", tmp_path / "lake", "--config", tmp_path / "study.yaml"]
    return lambda *arguments: main([str(each) for each in (*arguments, *options)])


def test_from_labels_in_the_lake(study, lake, egolake, tmp_path, capsys, monkeypatch):
    rows = [
        (name, scene.times(DAY, "UTC")[0], scene.times(DAY, "UTC")[-1], LEVELS[scene.place])
        for name in "abc"
        for scene in SCENES
    ]
    labels = pd.DataFrame(rows, columns=["participant_id", "start", "end", "value"])
    labels.assign(kind="cohesion").to_csv(tmp_path / "labels.csv", index=False)
    assert egolake("labels", tmp_path / "labels.csv") == 0
    run_in_process(study / "photos", lake)
    assert set(lake.read("cohesion")["participant_id"]) == set("abc")

    (tmp_path / "study.yaml").write_text(NO_WEIGHTS)
    with monkeypatch.context() as patch:
        patch.setattr(Cohesion, "day_examples", lambda *_: pytest.fail("Photos were read."))
        assert egolake("train", "cohesion") == 1
    assert "cohesion.keypoints: null" in capsys.readouterr().err

    fit, written = Cohesion.fit, []

    def watched(task, train, configuration, job):
        written.append(sum(file.stat().st_size for file in job.folder.iterdir()))
        return fit(task, train, configuration, job)

    monkeypatch.setattr(Cohesion, "fit", watched)
    (tmp_path / "study.yaml").write_text(NO_SKELETONS)
    assert egolake("train", "cohesion") == 0
    # All 18 examples take less room than one picture would.
    assert 0 < written[0] < SIDE * SIDE * 3

    # A model without skeletons needs no weights for them.
    (tmp_path / "study.yaml").write_text(NO_WEIGHTS)
    assert egolake("promote", "cohesion") == 0
    capsys.readouterr()
    assert egolake("evaluate", "cohesion", "--format", "json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["mse"] < 0.3 < result["baselines"]["predicting the mean"]["mse"]
    errors = result["tables"]["mean_squared_error"]
    assert set(errors) == {"level 0", "level 3", "all"}
    assert set(errors["all"]) == {"scene", "face", "average", "grid", "mean", "photos"}

    run_in_process(study / "photos", lake)
    labelled = lake.read("cohesion", "a").sort_values("taken_at")
    assert (
        labelled[["source", "score"]].to_numpy().tolist() == [["label", 3]] * 3 + [["label", 0]] * 3
    )
    assert (labelled["model_score"] - labelled["score"]).abs().between(0, 0.9).all()
    capsys.readouterr()
    assert egolake("validate") == 0
    assert "For group cohesion, the bias was" in " ".join(capsys.readouterr().out.split())
    found = lake.read("cohesion", "d").sort_values("taken_at")
    assert found["score"].tolist() == pytest.approx([3] * 3 + [0] * 3, abs=0.9)
    assert found["face_score"].notna().all()
    assert found["skeleton_score"].isna().all()
    means = lake.read("interactions", "d").sort_values("started_at")["cohesion"]
    assert means.tolist() == pytest.approx([found["score"][:3].mean(), found["score"][3:].mean()])


def stage_folder(folder):
    random, rows = np.random.default_rng(0), []
    for split, count in (("Train", 5), ("Val", 2)):
        (folder / split).mkdir(parents=True)
        for place, level in LEVELS.items():
            for number in range(count):
                name = f"{split}/{place}_{number}.jpg"
                compose(place, "EF", "", None, random).save(folder / name)
                rows.append((name, level, split))
    pd.DataFrame(rows, columns=["Image", "Label", "Split"]).to_csv(folder / "gaf.csv", index=False)
    return folder


def test_from_a_folder_and_with_expressions_off_at_night(egolake, tmp_path, capsys):
    assert egolake("train", "cohesion", "--images", stage_folder(tmp_path / "gaf")) == 0
    assert "held out val" in capsys.readouterr().err
    assert egolake("promote", "cohesion") == 0

    photos = tmp_path / "photos"
    write_participants(photos, [{"participant_id": "e"}])
    stage_day(
        photos, "e", DAY, [Scene("09:00", 1, "cafe", "AB"), Scene("09:01", 1, "office", "AB")]
    )
    lake = Lake.open(tmp_path / "lake")
    run_in_process(photos, lake, quick_settings(vision={"expressions": False}))
    found = lake.read("cohesion", "e").sort_values("taken_at")
    assert found["face_score"].isna().all()
    assert found["score"].tolist() == pytest.approx([3, 0], abs=0.9)


def test_fine_tuning_lowers_the_valence_error_and_changes_the_features(tmp_path, monkeypatch):
    rows = []
    for place, valence in {"cafe": 9, "park": 8, "office": 3, "garage": 2}.items():
        picture = compose(place, "", "", None, np.random.default_rng(0))
        picture.save(tmp_path / f"{place}.jpg")
        rows.append(f"{place},{valence}")
    (tmp_path / "valence.csv").write_text("\n".join(["image,valence", *rows]))
    job, options = TrainingJob(UPath(tmp_path)), NetworkConfiguration(learning_rate=1e-4, epochs=6)

    forward, sizes = ValenceRegressor.forward, []

    def watched(network, batch):
        sizes.extend(file.stat().st_size for file in tmp_path.glob("*.parquet"))
        return forward(network, batch)

    picture = picture.resize((160, 160))
    [[before]] = Network(weights.scene(VisionSettings())).run([picture])
    monkeypatch.setattr(ValenceRegressor, "forward", watched)
    # The export to ONNX takes ten seconds, and tests/vision checks it.
    monkeypatch.setattr("egolake.cohesion.backbones.to_onnx", lambda network, *_: network)

    tuned = fine_tuned(VisionSettings(), tmp_path / "valence.csv", options, job)

    assert max(sizes) < 2000, "no picture is written to disk"
    assert job.curves["valence_loss"][-1] < job.curves["valence_loss"][0] / 2
    [after] = tuned(torch.tensor(np.asarray(picture)).permute(2, 0, 1)[None].float()).detach()
    assert 0.5 < np.corrcoef(before, after)[0, 1] < 0.9999


@pytest.fixture
def listed(tmp_path):
    for name in ("Train/Positive/a.JPG", "Train/b.jpg", "Val/b.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def read(text):
        (tmp_path / "list.csv").write_text(f"File name;Cohesion\n{text}")
        return read_image_list(tmp_path / "list.csv", tmp_path, "cohesion")[1]

    return read


@pytest.mark.parametrize("name", ["a", "A.jpg", r"train\positive\a.jpg", "./Positive/a.JPG"])
def test_an_image_is_found_however_it_is_named(listed, name):
    rows = listed(f"{name};1,5\n\nVal/b.jpg;\n")
    assert [(row.path.name, row.value) for row in rows.itertuples()] == [("a.JPG", 1.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b.jpg;1", "line 2: .* 2 images called b.jpg; put its folder"),
        ("c.jpg;1", "line 2: .* 0 images called c.jpg"),
        ("a;1\na.jpg;2", "line 3: this image has another cohesion"),
        ("a;high", "line 2: cohesion is 'high', not a number"),
    ],
)
def test_a_bad_list_is_explained(listed, text, message):
    with pytest.raises(EgolakeError, match=message):
        listed(text)
