import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.series import QUICK, series_rows, write_series

from egolake.lake.erasure import erase
from egolake.lake.store import Lake
from egolake.social.detection.task import Detection
from egolake.training.registry.local import sqlite_uri
from egolake.training.registry.models import Registry, load_starter

REPOSITORY = Path(__file__).parents[2]
MANUAL = (REPOSITORY / "docs" / "training.md").read_text("utf-8").replace("\\\n", "")


def uri(lake):
    return sqlite_uri(lake / "mlflow" / "mlflow.db")


def client(lake):
    import mlflow

    return mlflow.MlflowClient(uri(lake), uri(lake))


def champion(lake):
    return Registry(str(lake)).champion("detection").version


def newest(lake, task="detection"):
    return Registry(str(lake)).versions(task)[-1]


def test_a_better_model_is_promoted_and_evaluated(trained_lake, series_file, egolake):
    lake = ["--lake", trained_lake]
    evaluate = ["evaluate", "detection", "--series", series_file, *lake, "--format", "json"]
    before = json.loads(egolake(*evaluate).out)
    assert egolake("promote", "detection", *lake).code == 0
    after = json.loads(egolake(*evaluate).out)
    assert (before["version"], len(before["participants"])) == (1, 4)
    assert before["intervals"] == {}, "four participants are too few for an interval"
    assert (after["version"], after["participants"]) == (2, list(newest(trained_lake).held_out))
    assert after["f1"] > 0.85 > before["f1"]
    assert {"majority class", "distance alone", "ego-HVFF", "HM-SVM"} <= set(after["baselines"])
    version = client(trained_lake).get_model_version_by_alias("egolake-detection", "champion")
    [reason] = version.tags.values()
    assert int(version.version) == 2
    assert reason.startswith("promoted: it passes the thresholds, with f1")
    assert not list(trained_lake.glob("scratch/*/*"))


def test_mlflow_has_the_run_and_a_model_that_loads_in_another_process(first_trained_lake):
    lake, version = first_trained_lake, newest(first_trained_lake)
    run = client(lake).get_run(version.run_id)
    assert {"seed", "blocks", "series"} <= set(run.data.params)
    assert run.data.metrics["f1"] == version.metrics["f1"]
    assert len(client(lake).get_metric_history(version.run_id, "loss")) == 2
    assert {file.path for file in client(lake).list_artifacts(version.run_id)} == {
        *("model", "confusion_matrix.csv", "roc_and_precision_recall.csv", "baselines.csv")
    }
    documented = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1].replace("LAKE", str(lake))
    script = """
model = mlflow.pyfunc.load_model("models:/egolake-detection/2")
assert model.metadata.signature.inputs.input_names() == ["series_id", "step", "distance_cm", "yaw"]
rows = [("near", 150.0, 5)] + [("far", 900.0, 5)] * 300
print(model.predict(pd.DataFrame(rows, columns=["series_id", "distance_cm", "yaw"])).to_json())
model = mlflow.pyfunc.load_model("models:/egolake-category@champion")
inputs = model._model_impl.predictor.inputs
ones = {name: [[1] * given.width] * 2 for name, given in inputs.items()}
assert len(model.predict(pd.DataFrame({"series_id": [7, 7], **ones}))) == 1
"""
    printed = subprocess.check_output([sys.executable, "-c", documented + script], cwd=lake)
    found = pd.DataFrame(json.loads(printed.splitlines()[-1]))
    assert found[["series_id", "prediction"]].to_numpy().tolist() == [["near", 1], ["far", 0]]


def test_every_documented_use_of_mlflow_switches_its_telemetry_off():
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages).replace("\\\n", "")
    code = "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    lines = re.findall(r"^(?:\w+=\S+ +)*mlflow .*", code, re.MULTILINE)
    assert len(lines) >= 2
    assert all(line.startswith("MLFLOW_DISABLE_TELEMETRY=true ") for line in lines)
    before_imports = re.findall(r"```python\n([^`]*?)import mlflow", text)
    assert before_imports
    assert all('["MLFLOW_DISABLE_TELEMETRY"] = "true"' in start for start in before_imports)


def test_held_out_participants_leave_no_trace_in_the_model(trained_lake, egolake, tmp_path):
    first, rows = newest(trained_lake), series_rows(reach=2)
    rows.loc[rows["participant_id"].isin(first.held_out), "distance_cm"] *= 3
    changed = write_series(tmp_path / "changed.csv", rows)
    train = ["train", "detection", "--series", changed, "--lake", trained_lake, *QUICK]
    egolake(*train)
    assert newest(trained_lake).weights_digest == first.weights_digest
    egolake(*train, "--seed", 1)
    assert newest(trained_lake).weights_digest != first.weights_digest
    assert (newest(trained_lake).version, newest(trained_lake).held_out) == (4, first.held_out)


def test_a_model_trained_on_shuffled_labels_is_refused(series_file, egolake, tmp_path):
    rows = series_rows(reach=2)
    labels = rows.groupby("series_id")["label"].first()
    labels[:] = np.random.default_rng(0).permutation(labels)
    path = write_series(tmp_path / "shuffled.csv", rows.assign(label=rows["series_id"].map(labels)))
    lake = tmp_path / "lake"
    assert egolake("train", "detection", "--series", path, "--lake", lake, *QUICK).code == 0
    for gate_on in ([], ["--series", series_file]):
        refused = egolake("promote", "detection", "--lake", lake, *gate_on)
        assert refused.code == 1
        assert "must be at least" in refused.err
    assert champion(lake) == 1
    tags = client(lake).get_model_version("egolake-detection", "2").tags
    assert [reason.partition(":")[0] for reason in tags.values()] == ["refused"] * 2


def test_the_gate_needs_a_fair_comparison_and_no_loss(trained_lake, egolake, tmp_path):
    lake, rows = ["--lake", trained_lake], series_rows(reach=2)
    refused = egolake(
        "promote",
        "detection",
        *lake,
        "--series",
        write_series(tmp_path / "usual.csv", series_rows(reach=1.1)),
    )
    assert "worse than the champion" in refused.err
    assert egolake("promote", "detection", *lake).code == 0
    seen = newest(trained_lake).participants
    own = write_series(tmp_path / "own.csv", rows[rows["participant_id"].isin(seen)])
    assert "was not trained on" in egolake("evaluate", "detection", *lake, "--series", own).err
    assert "none is left to test on" in egolake("train", "detection", *lake, "--series", own).err
    egolake("train", "detection", *lake, "--series", own, "--hold-out", seen[0], *QUICK)
    assert "new to both" in egolake("promote", "detection", *lake).err
    own.unlink()
    assert "give --series" in egolake("promote", "detection", *lake).err
    assert "needs --version" in egolake("promote", "detection", *lake, "--force").err
    assert "no version 9" in egolake("promote", "detection", *lake, "--version", 9).err
    assert champion(trained_lake) == 2


def test_a_model_trained_on_someone_who_withdrew_is_refused(trained_lake, egolake):
    lake = Lake.open(trained_lake)
    with lake.lock():
        erase(lake, newest(trained_lake).participants[0].upper())
    for options in ([], ["--version", 2, "--force"]):
        refused = egolake("promote", "detection", "--lake", trained_lake, *options)
        assert refused.code == 1
        assert "who has since withdrawn" in refused.err
    assert champion(trained_lake) == 1


@pytest.mark.parametrize("when", ["fit", "baselines"])
def test_someone_who_withdraws_during_training_is_in_no_version(
    when, trained_lake, series_file, egolake, monkeypatch
):
    """Before the examples have been read for the last time, and after."""
    lake, results = Lake.open(trained_lake), {"fit": load_starter("detection"), "baselines": {}}

    def stand_in(name, train, *_):
        if name == when:
            with lake.lock():
                erase(lake, train.participants[0].upper())
        return results[name]

    for name in results:
        monkeypatch.setattr(Detection, name, staticmethod(partial(stand_in, name)))
    failed = egolake("train", "detection", "--series", series_file, "--lake", trained_lake)
    assert "withdrew meanwhile" in failed.err
    assert newest(trained_lake).version == 2


def test_a_study_can_raise_a_threshold(trained_lake, egolake, tmp_path):
    (config := tmp_path / "study.yaml").write_text(
        "training: {thresholds: {detection: {kappa: 1.1}}}"
    )
    refused = egolake("promote", "detection", "--lake", trained_lake, "--config", config)
    assert "must be at least 1.1" in refused.err


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.assign(label=1), [], "one class only"),
        (lambda rows: rows.assign(participant_id="p1"), [], "Too few participants"),
        (
            lambda rows: rows.assign(yaw=rows["yaw"].mask(rows.index == 5)),
            [],
            "line 7: yaw is empty or NaN",
        ),
        (lambda rows: rows.assign(distance_cm="NaN"), [], "line 2: distance_cm is empty or NaN"),
        (lambda rows: rows.drop(columns="label"), [], "no column label"),
        (
            lambda rows: rows.replace({"participant_id": {"simulated-1": "Simulated-2"}}),
            [],
            "differ only in letter case",
        ),
        (lambda rows: rows[:0], [], "no rows"),
        (lambda rows: rows.drop(columns="roll"), ["--configuration", "SID2"], "uses roll"),
        (lambda rows: rows, ["--configuration", "SID9"], "one of compact"),
        (lambda rows: rows, ["--set", "epoch=3"], "no such setting"),
        (lambda rows: rows, ["--hold-out", "nobody"], "nobody cannot be held out"),
    ],
)
def test_bad_input_gets_one_sentence_and_registers_nothing(
    change, options, message, trained_lake, egolake, tmp_path
):
    path = write_series(tmp_path / "bad.csv", change(series_rows()))
    failed = egolake("train", "detection", "--series", path, "--lake", trained_lake, *options)
    assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
    assert message in failed.err
    assert newest(trained_lake).version == 2
    assert not list(trained_lake.glob("scratch/*/*"))


def test_scene_features_from_elsewhere_never_reach_the_nightly_job(egolake, tmp_path):
    rows = series_rows()
    scenes = rows.assign(scene_0=rows["label"] + 0.1, scene_1=1, scene_2=rows["step"] / 50)
    lake = ["--lake", tmp_path / "lake"]
    path = write_series(tmp_path / "scenes.csv", scenes)
    assert egolake("train", "category", "--series", path, *lake, *QUICK).code == 0
    assert newest(tmp_path / "lake", "category").metrics["auc"] > 0.95
    for options in ([], ["--version", 2, "--force"]):
        assert (
            "trained on the scene extractor" in egolake("promote", "category", *lake, *options).err
        )


def test_cross_validation_meets_the_bar_on_real_groups(shared_data, egolake, tmp_path):
    series = shared_data / "f_formations" / "series.csv"
    options = ["--series", series, "--lake", tmp_path / "lake", "--format", "json"]
    found = json.loads(egolake("evaluate", "detection", "--cross-validate", *options).out)
    assert found["n_examples"] == 2062
    assert found["f1"] >= 0.87
    assert found["auc"] >= 0.94


def test_the_documented_mlflow_run_fills_the_run_that_it_names(
    first_trained_lake, series_file, tmp_path
):
    lake = shutil.copytree(first_trained_lake, tmp_path / "lake")
    (folder := tmp_path / "here").mkdir()
    (folder / "mlflow").symlink_to(REPOSITORY / "mlflow")
    [line] = re.findall(r"^.* mlflow run .*", MANUAL, re.MULTILINE)
    line = line.replace("LAKE", str(lake))
    done = subprocess.run(
        f"{line} -P series={series_file} -P set=min_steps=20 -P configuration=COMPACT",
        shell=True,
        cwd=folder,
        env=os.environ
        | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        | {"MLFLOW_LOGGING_LEVEL": "INFO"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    version = newest(lake)
    assert (version.version, version.configuration["min_steps"]) == (3, 20)
    assert version.source.startswith(lake.as_uri())
    assert f"Run (ID '{version.run_id}') succeeded" in done.stderr
    assert [path.name for path in folder.iterdir()] == ["mlflow"]


def test_mlflow_run_with_no_registry_named_trains_into_the_lakes_own(
    trained_lake, series_file, monkeypatch, capsys
):
    monkeypatch.chdir(trained_lake)
    # This process also stands for `mlflow run`; pytest's own parent may be unreadable.
    monkeypatch.setattr("os.getppid", lambda: "self")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db")
    monkeypatch.setenv("MLFLOW_RUN_ID", "stray")
    arguments = ["detection", f"--lake={trained_lake}", f"--series={series_file}", *QUICK]
    monkeypatch.setattr(sys, "argv", ["launch.py", *arguments])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(REPOSITORY / "mlflow" / "launch.py"), run_name="__main__")
    assert newest(trained_lake).version == 3
    assert f"Its MLflow run is {newest(trained_lake).run_id}" in capsys.readouterr().err


@pytest.mark.spark
def test_search_nests_its_trials_and_keeps_the_best(spark, trained_lake, series_file, egolake):
    grid = ["--search", "grid", "--set", "grid={learning_rate: [0.000001, 0.1]}"]
    done = egolake(
        "train", "detection", "--series", series_file, "--lake", trained_lake, *grid, *QUICK
    )
    assert done.code == 0
    version, tracking = newest(trained_lake), client(trained_lake)
    experiment = tracking.get_run(version.run_id).info.experiment_id
    trials = tracking.search_runs([experiment], f"tags.mlflow.parentRunId = '{version.run_id}'")
    scores = {run.data.params["learning_rate"]: run.data.metrics["f1"] for run in trials}
    assert scores["0.1"] > scores["1e-06"]
    assert [len(tracking.get_metric_history(run.info.run_id, "fold_f1")) for run in trials] == [
        3,
        3,
    ]
    assert version.configuration["learning_rate"] == 0.1


@pytest.mark.spark
def test_two_workers_learn_as_well_as_one(spark, trained_lake, series_file, egolake):
    if spark.sparkContext.defaultParallelism < 2:
        pytest.skip("two workers need two cores")
    alone = newest(trained_lake)
    train = ["train", "detection", "--series", series_file, "--lake", trained_lake, *QUICK]
    assert "must all run at once" in egolake(*train, "--workers", 150).err
    assert egolake(*train, "--workers", 2).code == 0
    together = newest(trained_lake)
    assert together.weights_digest != alone.weights_digest
    assert together.metrics["f1"] == pytest.approx(alone.metrics["f1"], abs=0.06)
