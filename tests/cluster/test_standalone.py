"""spark-submit against a real standalone master with two workers, all on loopback."""

import os
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pyspark
import pytest
from deltalake import DeltaTable
from support.lakes import assert_same, contents
from support.processes import BIN, JOBS, call, free_port, is_listening, kill, start, wait_until

from egolake.cli import main
from egolake.demo.cohort import truth_of
from egolake.lake.store import Lake
from egolake.training.registry.models import Registry

pytestmark = pytest.mark.spark
SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture
def as_under_cron(monkeypatch):
    """A Spark session in this process sets the one variable, and cron's PATH may lack Java."""
    monkeypatch.delenv("PYSPARK_PYTHON", raising=False)
    if "JAVA_HOME" not in os.environ:
        monkeypatch.setenv("JAVA_HOME", str(Path(shutil.which("java")).resolve().parents[1]))


def crontab_command(places):
    """The documented line, with these in the place of its paths and address."""
    page = (JOBS.parent / "docs" / "cluster.md").read_text()
    [command] = re.findall(r"^30 1 \* \* \* (.*)", page, re.MULTILINE)
    return re.sub("|".join(places), lambda found: shlex.quote(str(places[found[0]])), command)


@pytest.fixture
def cluster(tmp_path, as_under_cron):
    port = free_port()
    url = f"spark://127.0.0.1:{port}"
    bare = {
        # As on a real node, whose own python3 has no egolake.
        "PATH": SYSTEM_PATH,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
        "EGOLAKE_CACHE": str(tmp_path / "worker_cache"),
        "HF_HOME": str(tmp_path / "worker_cache"),
        "HF_HUB_OFFLINE": "1",
    }
    with ExitStack() as running:

        def daemon(name, *arguments):
            command = (
                BIN / "spark-class",
                f"org.apache.spark.deploy.{name}",
                "--host",
                "127.0.0.1",
            )
            process = start(*command, "--webui-port", 0, *arguments, cwd=tmp_path, **bare)
            running.callback(kill, process)
            return process

        master = daemon("master.Master", "--port", port)
        wait_until(lambda: is_listening(port), "the master", master)
        size = ("--cores", 1, "--memory", "1g")
        workers = [daemon("worker.Worker", *size, "--work-dir", tmp_path / n, url) for n in "ab"]
        settings = (
            "spark.driver.host=127.0.0.1",
            "spark.ui.enabled=false",
            "spark.cores.max=2",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=120s",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        )
        (tmp_path / "spark-defaults.conf").write_text("\n".join(settings))
        site = {"SPARK_CONF_DIR": str(tmp_path), "SPARK_LOCAL_IP": "127.0.0.1"}
        yield SimpleNamespace(url=url, site=site, workers=workers)
    assert not any((tmp_path / "worker_cache").rglob("*")), "an executor downloaded something"


def test_the_jobs_give_the_rows_of_local_mode_though_a_worker_is_killed(
    cluster, demo_photos, demo_lake, tmp_path
):
    truth, lake = truth_of(demo_photos), tmp_path / "lake"
    expected = contents(demo_lake)
    truth.write_labels(tmp_path / "labels.csv")
    assert main(["labels", str(tmp_path / "labels.csv"), "--lake", str(demo_lake.root)]) == 0
    train = ("detection", "--workers", 2, "--lake", demo_lake.root)
    submit = ("spark-submit", "--master", cluster.url)
    trained = call(*submit, JOBS / "train.py", *train, cwd=tmp_path, **cluster.site)
    assert trained.returncode == 0, trained.stdout + trained.stderr
    assert main(["train", *map(str, train)]) == 0
    _, on_cluster, local = Registry(str(demo_lake.root)).versions("detection")
    assert on_cluster.weights_digest == local.weights_digest

    def extracting():
        return len(list((lake / "tables" / "photos").glob("*=*/*.parquet"))) > 3

    places = {
        "/opt/egolake/bin": BIN,
        "/opt/egolake/jobs": JOBS,
        "spark://master:7077": cluster.url,
        "/data/photos": demo_photos,
        "/data/study.yaml": truth.config,
        "/data/": f"{tmp_path}/",
    }
    run = start("sh", "-c", crontab_command(places), cwd=tmp_path, PATH=SYSTEM_PATH, **cluster.site)
    try:
        wait_until(extracting, "extraction", run)
        kill(cluster.workers[0])
        assert not DeltaTable(lake / "tables" / "photos").file_uris()
        assert run.wait(300) == 0, (tmp_path / "nightly.log").read_text()[-3000:]
    finally:
        kill(run)
    assert "signals: finished" in (tmp_path / "nightly.log").read_text()
    assert_same(contents(Lake.open(lake)), expected)
