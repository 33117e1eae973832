import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support.models import empty_registry
from support.series import QUICK

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.migrations import open_lake
from egolake.nightly.migrations.saved_models import migrate_models
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.training.registry import models, wrapper
from egolake.training.registry.local import sqlite_uri
from egolake.training.registry.models import STARTERS, Registry, change_registry
from egolake.training.registry.tracking import Tracking

RELEASED = Path(__file__).parents[1] / "lake" / "released" / "format-1.tar.xz"
STEPS = pd.DataFrame({"series_id": 7, "distance_cm": [110, 120], "yaw": [5, -20]})


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def released_lake(folder):
    with tarfile.open(RELEASED) as archive:
        archive.extractall(folder, [m for m in archive if m.name.startswith("lake")], filter="data")
    return folder / "lake"


def load_model(tracking_uri, name, monkeypatch):
    import mlflow

    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", tracking_uri)
        return mlflow.pyfunc.load_model(f"models:/egolake-{name}")


def ship(task, monkeypatch, folder):
    """As a later release would."""
    bundle = shutil.copytree(STARTERS[task], folder / f"starter-{task}")
    lineage = json.loads((bundle / "lineage.json").read_text()) | {"weights_digest": "newer"}
    (bundle / "lineage.json").write_text(json.dumps(lineage))
    monkeypatch.setitem(models.STARTERS, task, bundle)


def test_a_nightly_run_needs_none_of_the_training_libraries(tmp_path):
    Registry(str(tmp_path / "first")).ensure_starters()
    script = """
import pickle, sys
import egolake.nightly.catalogue
from egolake.training.registry.models import Registry
registry = Registry(sys.argv[1])
registry.ensure_starters()
for task in ("detection", "category", "cohesion"):
    champion = registry.champion(task)
    assert (champion.version, champion.is_starter, champion.participants) == (1, True, ())
    pickle.dumps(registry.load(champion))
assert not {"mlflow", "torch", "sklearn"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "new"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_starters_killed_half_way_are_finished_and_not_doubled(tmp_path, monkeypatch):
    Registry(str(tmp_path)).ensure_starters()
    registry = Registry(str(tmp_path), "second")
    with monkeypatch.context() as patch:
        patch.setattr(Tracking, "set_alias", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            registry.ensure_starters()
    assert registry.champion("detection") is None
    registry.ensure_starters()
    before = contents(tmp_path)
    registry.ensure_starters()
    assert contents(tmp_path) == before
    for task in ("detection", "category"):
        assert registry.versions(task) == [registry.champion(task)]


def test_a_copied_lake_leaves_the_original_alone_and_outlives_it(
    trained_lake, series_file, egolake, tmp_path
):
    Registry(str(trained_lake)).ensure_starters()
    copy = shutil.copytree(trained_lake, tmp_path / "copy")
    before = contents(trained_lake)
    assert egolake("train", "detection", "--series", series_file, "--lake", copy, *QUICK).code == 0
    assert contents(trained_lake) == before
    shutil.rmtree(trained_lake)
    registry = Registry(str(copy.rename(tmp_path / "moved")))
    starter, first, again = registry.versions("detection")
    assert registry.load(first).design.blocks == 8
    assert len({starter.identity, first.identity, again.identity}) == 3
    assert first.weights_digest == again.weights_digest, "one seed must give one model"


def test_format_1_models_are_migrated_once_even_if_that_is_killed(tmp_path, monkeypatch):
    lake = released_lake(tmp_path)
    registry = Registry(str(lake))
    before = {task: (registry.versions(task), registry.champion(task)) for task in TASKS}
    with pytest.raises(EgolakeError, match="another release"):
        registry.load(registry.champion("detection"))
    with monkeypatch.context() as patch:
        move = os.replace
        patch.setattr(
            os, "replace", lambda a, b: sys.exit() if "requirements" in str(b) else move(a, b)
        )
        with pytest.raises(SystemExit):
            open_lake(lake)
    open_lake(lake)

    for task, (versions, champion) in before.items():
        assert [v.identity for v in registry.versions(task)] == [v.identity for v in versions]
        assert not champion or registry.champion(task).identity == champion.identity
        assert all(registry.load(version).inputs for version in versions)
    assert sum(len(versions) for versions, _ in before.values()) == 6
    model = load_model(sqlite_uri(lake / "mlflow" / "mlflow.db"), "detection/1", monkeypatch)
    assert model.predict(STEPS)["prediction"].tolist() == [1]
    assert not any("egolake" in file.read_text() for file in lake.rglob("requirements.txt"))

    with monkeypatch.context() as patch:
        patch.setattr(wrapper, "save_model", lambda *_: pytest.fail("migrated again"))
        migrate_models(Lake.open(lake))
    registry.ensure_starters()
    for task in ("detection", "activity", "cohesion"):
        assert registry.champion(task).identity == before[task][1].identity
    # The digest of the starter that format 1 shipped.
    assert registry.version("detection", 1).weights_digest.startswith("e7a9cd9bbd6818e0")


def test_a_newer_starter_replaces_a_starter_and_never_a_studys_own(
    trained_lake, egolake, tmp_path, monkeypatch
):
    registry, lake = Registry(str(trained_lake)), ["--lake", trained_lake]
    ship("detection", monkeypatch, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Tracking, "set_alias", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            registry.ensure_starters()
    registry.ensure_starters()
    assert [v.is_starter for v in registry.versions("detection")] == [True, False, True]
    assert registry.champion("detection").version == 3

    assert egolake("promote", "detection", *lake, "--version", 1, "--force").code == 0
    registry.ensure_starters()
    assert registry.champion("detection").version == 1

    assert "version 2 is the champion" in egolake("promote", "detection", *lake).out
    (models.STARTERS["detection"] / "lineage.json").write_text(
        (STARTERS["detection"] / "lineage.json").read_text().replace("newer", "newest")
    )
    registry.ensure_starters()
    assert (registry.champion("detection").version, len(registry.versions("detection"))) == (2, 3)


def test_a_champion_that_did_not_come_through_the_gate_is_named(trained_lake, egolake, tmp_path):
    import mlflow

    registry, promote = (
        Registry(str(trained_lake)),
        ["promote", "detection", "--lake", trained_lake],
    )
    uri = sqlite_uri(trained_lake / "mlflow" / "mlflow.db")

    def caution_once_set_in_mlflow(number):
        registry.ensure_starters()
        client = mlflow.MlflowClient(uri, uri)
        client.set_registered_model_alias("egolake-detection", "champion", number)
        return registry.champion("detection").caution

    assert "never saw it: it was made champion outside" in caution_once_set_in_mlflow(2)
    assert caution_once_set_in_mlflow(1) is None
    assert egolake(*promote, "--version", 2, "--force").code == 0
    assert "with --force" in registry.champion("detection").caution
    caution_once_set_in_mlflow(1)
    (config := tmp_path / "study.yaml").write_text("training: {thresholds: {detection: {f1: 2}}}")
    assert egolake(*promote, "--config", config).code == 1
    assert "the gate refused it: f1 is" in caution_once_set_in_mlflow(2)
    caution_once_set_in_mlflow(1)
    assert egolake(*promote).code == 0
    assert registry.champion("detection").caution is None


def test_a_version_copied_in_mlflow_is_read_and_moves_with_the_lake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registry = Registry(str(tmp_path / "original"))
    registry.ensure_starters()
    client = registry._tracking._client
    copy = client.copy_model_version("models:/egolake-detection/1", "egolake-detection")
    client.set_registered_model_alias("egolake-detection", "champion", copy.version)
    moved = Registry(str((tmp_path / "original").rename(tmp_path / "moved")))
    moved.ensure_starters()
    assert moved.champion("detection").version == 2
    assert moved.load(moved.champion("detection")).inputs
    assert [path.name for path in tmp_path.iterdir()] == ["moved"]
    with closing(sqlite3.connect(tmp_path / "moved/mlflow/mlflow.db")) as database:
        assert [row for row in database.iterdump() if "/original/" in row] == []


def test_a_deleted_experiment_is_named_with_the_command_that_restores_it(tmp_path):
    (registry := Registry(str(tmp_path))).ensure_starters()
    client = registry._tracking._client
    client.delete_experiment(number := client.get_experiment_by_name("egolake").experiment_id)
    advice = f"egolake has been deleted; .* `mlflow experiments restore -x {number}`"
    with pytest.raises(EgolakeError, match=advice), Registry(str(tmp_path)).run("training"):
        pass
    client.restore_experiment(number)
    with Registry(str(tmp_path)).run("training"):
        pass


def test_a_lake_keeps_to_its_registry(trained_lake, tmp_path, monkeypatch):
    lake = Lake.open(trained_lake)

    def newest(settings=None):
        registry = Registry.of(lake.root, settings or Settings())
        registry.ensure_starters()
        return registry.versions("detection")[-1].version

    with pytest.raises(EgolakeError, match="registry_name back"):
        newest(Settings(training={"registry_name": "other"}))
    shutil.copytree(trained_lake / "mlflow", tmp_path / "mlflow")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow/mlflow.db?timeout=30")
    Registry(str(tmp_path)).ensure_starters()
    with pytest.raises(EgolakeError, match="are in the lake's mlflow folder, but"):
        newest()
    change_registry(lake, Settings())
    assert newest() == newest() == 2

    monkeypatch.delenv("MLFLOW_TRACKING_URI")  # As under cron.
    shutil.rmtree(trained_lake / "mlflow")
    assert newest() == 2
    shutil.rmtree(tmp_path / "mlflow")
    with pytest.raises(EgolakeError, match="restore that registry"):
        newest()
    assert not (trained_lake / "mlflow").exists()
    assert not (tmp_path / "mlflow").exists()


def test_a_released_lake_whose_registry_is_elsewhere_gets_no_new_one(tmp_path):
    shutil.rmtree((lake := released_lake(tmp_path)) / "mlflow")
    with pytest.raises(EgolakeError, match="set MLFLOW_TRACKING_URI to the right one"):
        Registry.of(open_lake(lake).root, Settings()).ensure_starters()
    assert not (lake / "mlflow").exists()


def test_a_lake_does_not_keep_its_registrys_password(tmp_path, monkeypatch):
    lake = Lake.create(tmp_path / "lake")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "postgresql://ann:secret@db.invalid/models")
    change_registry(lake, Settings())
    assert "secret@" not in (tmp_path / "lake" / "lake.json").read_text()
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    with pytest.raises(EgolakeError, match=r"in postgresql://db\.invalid/models; set MLFLOW"):
        Registry.of(lake.root, Settings())


def test_a_lake_on_object_storage_needs_a_registry_elsewhere():
    with pytest.raises(EgolakeError, match="MLFLOW_TRACKING_URI"):
        Registry("s3a://bucket/lake")


@pytest.fixture
def server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder := tmp_path / "server").mkdir()
    empty_registry(folder / "server.db")
    command = f"-m mlflow server --host 127.0.0.1 --port {port} --workers 1"
    process = psutil.Popen(
        [sys.executable, *command.split(), "--backend-store-uri", "sqlite:///server.db"],
        cwd=folder,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def stop():
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            for member in family:
                member.kill()
            psutil.wait_procs(family, timeout=1)

    try:
        deadline = time.monotonic() + 240
        while not any(
            connection.status == psutil.CONN_LISTEN
            for child in process.children(recursive=True)
            for connection in child.net_connections()
        ):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}", stop
    finally:
        stop()


def test_two_studies_on_one_mlflow_server(server, series_file, egolake, tmp_path, monkeypatch):
    uri, stop = server
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    lake = ["--lake", tmp_path / "lake"]
    assert egolake("train", "detection", "--series", series_file, *lake, *QUICK).code == 0
    assert egolake("promote", "detection", *lake).code == 0
    assert not (tmp_path / "lake" / "mlflow").exists()
    ours, theirs = Registry(str(tmp_path / "lake")), Registry("s3a://bucket/lake", "other")
    theirs.ensure_starters()
    assert (ours.champion("detection").version, theirs.champion("detection").version) == (2, 1)
    assert ours.load(ours.champion("detection")).design.shortcut
    assert egolake("promote", "detection", "--version", 1, "--force", *lake).code == 0
    assert ours.champion("detection").identity == theirs.champion("detection").identity

    # Version 1 as format 1 left it on the server.
    [old] = (
        lineage.parents[2]
        for lineage in released_lake(tmp_path / "old").rglob("lineage.json")
        if (read := json.loads(lineage.read_text()))["task"] == "detection" and read["is_starter"]
    )
    client = ours._tracking._client
    client.log_artifacts(ours.version("detection", 1).run_id, old, "model")
    with pytest.raises(EgolakeError, match="another release"):
        ours.load(ours.champion("detection"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    migrate_models(Lake.open(tmp_path / "lake"))
    assert load_model(uri, "detection@champion", monkeypatch).predict(STEPS)["prediction"][0] == 1
    assert not (tmp_path / "lake" / "mlflow").exists()
    stop()
    failed = egolake("promote", "detection", *lake)
    assert (failed.code, failed.err.count("\n")) == (1, 1)
    assert "could not be reached" in failed.err
