"""Photos and lake on a real S3 server on loopback."""

import itertools
import json
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.lakes import ODD_ID, assert_same, contents
from support.models import empty_registry
from support.nightly import quick_config, run_in_process
from support.processes import call, free_port, is_listening, kill, start, wait_until

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake import lock
from egolake.lake.storage import files_under
from egolake.lake.store import Lake
from egolake.training.registry.models import Registry


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (`weed`) is not installed")
    folder = tmp_path_factory.mktemp("s3")
    credentials = [{"accessKey": "test", "secretKey": "test"}]
    identity = {"name": "test", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json"]
    options += ["-master.volumeSizeLimitMB=64", "-volume.max=40", "-master.telemetry=false"]
    options += ["-s3.port.iceberg=0"]
    for name, port in ports.items():
        options += [f"-{name}.port={port}", f"-{name}.port.grpc={free_port()}"]
    server = start("weed", "server", *options, cwd=folder)
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/registry.db",
    }
    empty_registry(folder / "registry.db")
    try:
        wait_until(lambda: is_listening(ports["s3"]), "the S3 server", server)
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            locate("s3a://study").fs.mkdir("study")
            yield "s3a://study"
    finally:
        kill(server)


@pytest.mark.spark
def test_run_query_and_erase(bucket, small_study, tmp_path):
    photos, expected = small_study
    for file in photos.rglob("*.*"):
        locate(f"{bucket}/photos/{file.relative_to(photos)}").write_bytes(file.read_bytes())
    where = ["--lake", f"{bucket}/lake"]
    done = call("egolake", "run", f"{bucket}/photos", *where, *quick_config(tmp_path), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    lake = Lake.open(f"{bucket}/lake")
    assert_same(contents(lake, skip=["files"]), contents(expected, skip=["files"]))
    assert main(["run", f"{bucket}/photos", *where]) == 0
    assert sorted(lake.read("runs").outcome) == ["succeeded", "unchanged"]
    lake.root.fs.rm_file(lake.table("faces").files()[0].path)
    assert run_in_process(f"{bucket}/photos", lake).step_units == {"signals": 1}

    query = ("sql", "SELECT count(*) AS n FROM photos", "--format", "csv")
    answer = call("egolake", *query, *where, cwd=tmp_path)
    assert answer.stdout.split() == ["n", "15"], answer.stderr

    assert main(["maintain", *where]) == 0
    assert main(["erase", ODD_ID, "--yes", *where]) == 0
    assert [path for path in lake.root.fs.find(lake.root.path) if "Neil" in path] == []
    assert_same(contents(lake, skip=["files"]), contents(expected, "007", skip=["files"]))


def test_one_writer_at_a_time_until_its_lease_runs_out(bucket, monkeypatch):
    lake = Lake(f"{bucket}/locked")
    with lake.lock() as check:
        with pytest.raises(EgolakeError, match="Another egolake"), lake.lock():
            pass
        check()
        later = time.time() + lock.LEASE_SECONDS + 1
        monkeypatch.setattr(lock, "time", SimpleNamespace(time=lambda: later))
        with lake.lock(), pytest.raises(EgolakeError, match="taken over"):
            check()


def test_of_two_writers_that_start_together_one_is_refused(bucket, monkeypatch):
    lake = Lake(f"{bucket}/raced")
    with lake.lock():
        # The second writer listed the leases just before the first made its own.
        monkeypatch.setattr(lake.root.fs, "find", lambda _: [])
        with pytest.raises(EgolakeError, match="Another egolake"), lake.lock():
            pass


def test_a_store_that_ignores_conditional_writes_is_refused(bucket, monkeypatch):
    lake = Lake(f"{bucket}/unconditional")
    write = lake.root.fs.pipe_file
    with monkeypatch.context() as patch:
        patch.setattr(lake.root.fs, "pipe_file", lambda path, data, mode: write(path, data))
        with pytest.raises(EgolakeError, match="ignores conditional writes"), lake.lock():
            pytest.fail("the lock was given")
    with lake.lock():
        pass


def test_a_registry_keeps_its_models_in_the_bucket(bucket):
    registry = Registry(f"{bucket}/lake", "bucketed")
    registry._tracking._client.create_experiment("bucketed", "s3://study/artifacts")
    registry._promote_new_starter("detection")
    champion = registry.champion("detection")
    assert champion.source.startswith("s3://study/artifacts/")
    assert registry.load(champion).inputs


def test_a_dropped_connection_ends_no_renewal_and_is_one_sentence(bucket, monkeypatch, capsys):
    from botocore.exceptions import ConnectionClosedError

    lake = Lake(f"{bucket}/dropped")
    write, renewed, attempts = lake.root.fs.pipe_file, threading.Event(), itertools.count()

    def drop(*_, **__):
        raise ConnectionClosedError(endpoint_url=bucket)

    def drop_two(*arguments, **options):
        (drop if next(attempts) < 2 else write)(*arguments, **options)
        renewed.set()

    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.06)
    with lake.lock():
        monkeypatch.setattr(lake.root.fs, "pipe_file", drop_two)
        assert renewed.wait(60)
    monkeypatch.setattr(lake.root.fs, "cat_file", drop)
    assert main(["maintain", "--lake", str(lake.root)]) == 1
    [sentence] = capsys.readouterr().err.splitlines()
    assert "Connection was closed" in sentence


def test_a_store_that_answers_503_is_not_taken_for_an_empty_one(small_study, tmp_path):
    asked = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(503)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_HEAD = do_PUT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever).start()
        variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
        }
        try:
            where = ("--lake", "s3a://study/lake")
            done = call("egolake", "run", small_study[0], *where, cwd=tmp_path, **variables)
        finally:
            server.shutdown()
    assert done.returncode == 1
    [sentence] = done.stderr.splitlines()
    assert "Service Unavailable" in sentence, sentence
    assert set(asked) == {"/study/lake/lake.json"}


def test_a_lake_is_copied_to_a_bucket_and_back(bucket, small_study, tmp_path):
    disk = small_study[1]
    for path in files_under(disk.root):
        if "/mlflow/" not in path:
            copy = locate(f"{bucket}/copied{path.removeprefix(disk.root.path)}")
            copy.write_bytes(Path(path).read_bytes())
    where = ["--lake", f"{bucket}/copied"]
    assert main(["maintain", "--keep-hours", "0", *where]) == 0
    assert main(["erase", ODD_ID, "--yes", *where]) == 0
    remote = Lake.open(f"{bucket}/copied")
    with remote.working_folder("training") as folder:
        (folder / "rows").write_text("in use")
        Lake.open(remote.root)
        assert (folder / "rows").read_text() == "in use"
    remote.root.fs.get(f"{remote.root.path}/", f"{tmp_path}/back/", recursive=True)
    assert main(["maintain", "--lake", str(tmp_path / "back")]) == 0
    assert_same(contents(Lake.open(tmp_path / "back")), contents(disk, "007"))
