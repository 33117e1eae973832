"""From labels to a promoted activity model to nightly rows, by the commands."""

import json
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake
from egolake.vision import decode

DAY = date(2025, 5, 15)
SCRIPT = {"cafe": "Eating", "office": "Working", "park": "Walking"}
QUICK = ["--set", "min_steps=30", "--set", "epochs=1", "--set", "batch_size=8"]


def egolake(lake, *arguments):
    return main([*map(str, arguments), "--lake", str(lake.root)])


def stage(photos, names, minutes):
    write_participants(photos, [{"participant_id": name} for name in names])
    rows = []
    for turn, name in enumerate(names):
        for number, place in enumerate(np.roll(list(SCRIPT), turn).tolist()):
            scene = Scene(f"09:{number * minutes:02}", minutes, place)
            stage_day(photos, name, DAY, [scene])
            times = scene.times(DAY, "UTC")
            rows.append((name, times[0], times[-1], "activity", SCRIPT[place]))
    return pd.DataFrame(rows, columns=["participant_id", "start", "end", "kind", "value"])


def add_labels(lake, labels, folder):
    labels.to_csv(folder / "labels.csv", index=False)
    assert egolake(lake, "labels", folder / "labels.csv") == 0


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("activity")
    truth = stage(folder / "photos", "abcd", 6)
    summary = run_in_process(folder / "photos", folder / "lake")
    return folder, truth, summary


@pytest.fixture
def lake(study, tmp_path):
    return Lake.open(shutil.copytree(study[0] / "lake", tmp_path / "lake"))


def test_with_no_labels_and_no_model_nothing_runs(study, lake):
    assert study[2].step_units["signals"] == 4
    assert not any(study[2].step_units.get(step) for step in ("objects", "lifestyle", "cohesion"))
    assert lake.read("participant_days")["lifestyle_score"].isna().tolist() == [True] * 4


def test_labels_score_a_day_then_train_a_model_that_scores_the_rest(
    study, lake, tmp_path, capsys, monkeypatch
):
    photos, truth = study[0] / "photos", study[1]
    add_labels(lake, truth.query("participant_id != 'd'"), tmp_path)
    run_in_process(photos, lake)
    from_labels = lake.read("participant_days").set_index("participant_id")["lifestyle_score"]
    assert from_labels.notna().to_dict() == {"a": True, "b": True, "c": True, "d": False}

    assert egolake(lake, "train", "activity", *QUICK) == 0
    assert egolake(lake, "promote", "activity") == 0
    capsys.readouterr()
    assert egolake(lake, "evaluate", "activity", "--format", "json") == 0
    result = json.loads(capsys.readouterr().out)
    assert min(result[name] for name in ("accuracy", "precision", "recall", "f1")) > 0.85
    assert set(result["baselines"]) == {"BiLSTM with no CRF", "commonest class"}
    assert set(result["tables"]["group_confusion_matrix"]) == {"eating", "moving", "sedentary"}

    overruled = truth.query("participant_id == 'd'").head(1).assign(value="Juggling")
    add_labels(lake, overruled, tmp_path)
    monkeypatch.setattr(decode, "decode", lambda *_: pytest.fail("A photo was opened."))
    run_in_process(photos, lake)
    found = lake.read("activities", "d").sort_values("taken_at")
    assert found["activity"].tolist() == ["juggling"] * 6 + ["working"] * 6 + ["walking"] * 6
    assert found["source"].tolist() == ["label"] * 6 + ["model"] * 12
    assert found["model_version"].fillna(0).tolist() == [0] * 6 + [2] * 12
    assert lake.read("lifestyle_days", "d")["unmapped_activities"].tolist() == ["juggling"]
    scores = lake.read("participant_days").set_index("participant_id")["lifestyle_score"]
    assert scores.drop("d").equals(from_labels.drop("d"))
    assert 0 < scores["d"] < 1


def test_the_object_branch(tmp_path):
    pytest.importorskip("transformers")
    truth = stage(tmp_path / "photos", "ab", 1)
    with_objects = quick_settings(objects={"enabled": True})
    run_in_process(tmp_path / "photos", tmp_path / "lake", with_objects)
    lake = Lake.open(tmp_path / "lake")
    assert np.stack(lake.read("objects")["features"]).shape == (6, 91 + 256)

    add_labels(lake, truth.head(5), tmp_path)
    assert egolake(lake, "train", "activity", "--hold-out", "b", "--set", "window=2", *QUICK) == 0
    assert egolake(lake, "promote", "activity", "--version", 2, "--force") == 0
    assert not run_in_process(tmp_path / "photos", lake, with_objects).step_units.get("objects")
    assert lake.read("activities", "b")["source"].value_counts()["model"] == 1
    with pytest.raises(EgolakeError, match="trained on objects features"):
        run_in_process(tmp_path / "photos", lake, quick_settings())


def series_file(path):
    random, rows = np.random.default_rng(0), []
    for name in "abc":
        truth = np.repeat(random.permutation(list(SCRIPT.values()) * 2), 20)
        noisy = np.where(random.random(120) < 0.3, random.choice(truth, 120), truth)
        times = pd.date_range("2025-05-15 09:00", periods=120, freq="30s")
        rows += zip([name] * 120, times, truth, np.char.upper(noisy), strict=True)
    columns = ["Participant ID", "Time", "Activity", "CNN prediction"]
    pd.DataFrame(rows, columns=columns)[::-1].to_csv(path, sep=";", index=False)
    return path


def test_a_series_model_improves_on_its_classifier_and_stays_out_of_the_job(lake, tmp_path, capsys):
    series = ["--series", series_file(tmp_path / "series.csv")]
    assert egolake(lake, "train", "activity", *series, *QUICK) == 0
    capsys.readouterr()
    assert egolake(lake, "evaluate", "activity", *series, "--version", 2, "--format", "json") == 0
    result = json.loads(capsys.readouterr().out)
    errors_alone = 1 - result["baselines"]["cnn_prediction alone"]["accuracy"]
    assert 1 - result["accuracy"] < errors_alone / 2

    assert egolake(lake, "promote", "activity") != 0
    assert "cnn_prediction" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,2025-05-15,eating,eating", "line 2: time has a date but no time"),
        ("A,2025-05-15 09:00,eating,eating", "A and a differ only in letter case"),
        ("a,2025-05-15 09:00,eating,NA", "has both activity and cnn_prediction"),
    ],
)
def test_a_bad_series_file_is_explained(lake, tmp_path, capsys, row, message):
    (tmp_path / "bad.csv").write_text(f"participant_id,time,activity,cnn_prediction\n{row}\n")
    assert egolake(lake, "train", "activity", "--series", tmp_path / "bad.csv") == 1
    assert message in capsys.readouterr().err
