import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support.series import QUICK

from egolake.core.errors import EgolakeError
from egolake.training.registry.models import Registry
from egolake.training.registry.tracking import Tracking


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_nightly_run_needs_none_of_the_training_libraries(tmp_path):
    Registry(str(tmp_path / "first")).ensure_starters()
    script = """
import pickle, sys
from egolake.training.registry.models import Registry
registry = Registry(sys.argv[1])
registry.ensure_starters()
for task in ("detection", "category"):
    champion = registry.champion(task)
    assert (champion.version, champion.is_starter, champion.participants) == (1, True, ())
    pickle.dumps(registry.load(champion))
assert registry.champion("cohesion") is None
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


def test_a_lake_on_object_storage_needs_a_registry_elsewhere():
    with pytest.raises(EgolakeError, match="MLFLOW_TRACKING_URI"):
        Registry("s3a://bucket/lake")


@pytest.fixture
def server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder := tmp_path / "server").mkdir()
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
    stop()
    failed = egolake("promote", "detection", *lake)
    assert (failed.code, failed.err.count("\n")) == (1, 1)
    assert "could not be reached" in failed.err
