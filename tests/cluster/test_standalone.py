"""spark-submit against a real standalone master with two workers, all on loopback."""

from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.lakes import assert_same, contents
from support.processes import JOBS, call, free_port, is_listening, kill, start, wait_until

from egolake.cli import main
from egolake.demo.cohort import truth_of
from egolake.lake.store import Lake
from egolake.training.registry.models import Registry

pytestmark = pytest.mark.spark


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    url = f"spark://127.0.0.1:{port}"
    bare = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
        "EGOLAKE_CACHE": str(tmp_path / "worker_cache"),
        "HF_HOME": str(tmp_path / "worker_cache"),
        "HF_HUB_OFFLINE": "1",
    }
    with ExitStack() as running:

        def daemon(name, *arguments):
            command = ("spark-class", f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1")
            process = start(*command, "--webui-port", 0, *arguments, cwd=tmp_path, **bare)
            running.callback(kill, process)
            return process

        master = daemon("master.Master", "--port", port)
        wait_until(lambda: is_listening(port), "the master", master)
        size = ("--cores", 1, "--memory", "1g")
        workers = [daemon("worker.Worker", *size, "--work-dir", tmp_path / n, url) for n in "ab"]
        submit = ["spark-submit", "--master", url]
        for setting in (
            "spark.driver.host=127.0.0.1",
            "spark.ui.enabled=false",
            "spark.cores.max=2",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=120s",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        ):
            submit += ["--conf", setting]
        yield SimpleNamespace(submit=submit, workers=workers)
    assert not any((tmp_path / "worker_cache").rglob("*")), "an executor downloaded something"


def test_the_jobs_give_the_rows_of_local_mode_though_a_worker_is_killed(
    cluster, demo_photos, demo_lake, tmp_path
):
    truth, lake = truth_of(demo_photos), tmp_path / "lake"
    expected = contents(demo_lake)
    truth.write_labels(tmp_path / "labels.csv")
    assert main(["labels", str(tmp_path / "labels.csv"), "--lake", str(demo_lake.root)]) == 0
    train = ("detection", "--workers", 2, "--lake", demo_lake.root)
    trained = call(
        *cluster.submit, JOBS / "train.py", *train, cwd=tmp_path, SPARK_LOCAL_IP="127.0.0.1"
    )
    assert trained.returncode == 0, trained.stdout + trained.stderr
    assert main(["train", *map(str, train)]) == 0
    _, on_cluster, local = Registry(str(demo_lake.root)).versions("detection")
    assert on_cluster.weights_digest == local.weights_digest

    def extracting():
        ingested = (lake / "tables" / "files" / "_delta_log" / f"{1:020}.json").exists()
        return ingested and len(list(Path(lake, "scratch").glob("staging/*"))) > 12

    arguments = (demo_photos, "--lake", lake, "--config", truth.config)
    run = start(
        *cluster.submit, JOBS / "nightly.py", *arguments, cwd=tmp_path, SPARK_LOCAL_IP="127.0.0.1"
    )
    try:
        wait_until(extracting, "extraction", run)
        kill(cluster.workers[0])
        assert Lake.open(lake).version("photos") == 0
        assert run.wait(300) == 0, (tmp_path / "processes.log").read_text()[-3000:]
    finally:
        kill(run)
    assert_same(contents(Lake.open(lake)), expected)
