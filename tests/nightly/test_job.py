"""The job as cron starts it: its own process, on real Spark."""

import shutil

import psutil
import pytest
from support.lakes import assert_same, contents
from support.nightly import quick_config
from support.processes import JOBS, call, kill, listening_addresses, start, wait_until

from egolake.lake.store import Lake

pytestmark = pytest.mark.spark


def has_commit(lake, table):
    commits = (lake / "tables" / table / "_delta_log").glob("*.json")
    return any('{"add":' in commit.read_text() for commit in commits)


def test_spark_submit_finishes_what_killed_runs_began(small_study, tmp_path):
    photos, expected = small_study
    lake = tmp_path / "lake"
    submit = ("spark-submit", JOBS / "nightly.py")
    for command, table in [(("egolake", "run"), "photos"), (submit, "people")]:
        run = start(*command, photos, "--lake", lake, *quick_config(tmp_path), cwd=tmp_path)
        try:
            wait_until(lambda table=table: has_commit(lake, table), table, run)
            if table != "people":
                psutil.Process(run.pid).suspend()
                addresses = listening_addresses(run.pid)
                assert addresses
                assert all(address.is_loopback for address in addresses)
        finally:
            kill(run)
        assert Lake.open(lake).is_half_updated()

    done = call(
        *submit,
        photos,
        "--lake",
        lake,
        cwd=tmp_path,
        TZ="Pacific/Auckland",
        SPARK_LOCAL_IP="127.0.0.1",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "summary: starting" in done.stdout
    assert "Found in 3 days" in done.stdout
    # spark-submit prints these two before any of our code runs.
    own = ("Using incubator modules", "default log4j profile")
    assert [line for line in done.stderr.splitlines() if not any(s in line for s in own)] == []
    assert_same(contents(Lake.open(lake)), contents(expected))
    outcomes = Lake.open(lake).read("runs").sort_values("started_at").outcome
    assert outcomes.tolist() == ["killed", "killed", "succeeded"]


def test_a_fetched_folder_is_all_that_a_server_without_network_needs(small_study, tmp_path):
    offline = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    if not shutil.which("unshare") or call(*offline, "true", cwd=tmp_path).returncode:
        pytest.skip("a process cannot be cut off from the network here")
    photos, expected = small_study
    fetched = call("egolake", "fetch", "--out", "carried", cwd=tmp_path)
    assert fetched.returncode == 0, fetched.stderr
    bare = {"EGOLAKE_CACHE": str(tmp_path / "carried"), "HOME": str(tmp_path), "HF_HOME": "empty"}

    done = call(*offline, "egolake", "run", photos, "--lake", "lake", cwd=tmp_path, **bare)
    assert done.returncode == 0, done.stderr
    lake = Lake.open(tmp_path / "lake")
    assert len(lake.read("contexts")) > 0
    assert_same({"faces": lake.read("faces")}, {"faces": expected.read("faces")})
    query = ("sql", "SELECT count(*) AS n FROM photos", "--format", "csv")
    answer = call(*offline, "egolake", *query, "--lake", "lake", cwd=tmp_path, **bare)
    assert (answer.stdout.split(), answer.stderr) == (["n", "15"], "")
