"""How work is spread over a cluster, and what a node's fault costs."""

import dataclasses
import re
import sys
from datetime import date, timedelta
from functools import partial

import pytest
from support.lakes import LATE, ODD_ID, assert_same, contents, stage_talk
from support.nightly import in_process, quick_settings, run_in_process
from support.processes import call

from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import STEPS
from egolake.nightly.planning import inputs
from egolake.nightly.run import run_nightly
from egolake.nightly.running import engine
from egolake.nightly.running.batches import batches, parts_of
from egolake.nightly.settings import Settings


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_every_step_fills_256_cores_at_1000_wearers_of_14000_photos(step):
    days = [date(2025, 1, 1) + timedelta(n) for n in range(20)] if step.grain == "day" else [None]
    photos = {(f"p{wearer}", day): 14_000 // len(days) for wearer in range(1000) for day in days}
    jobs = [
        # Until its executors have registered, Spark says that a cluster has two cores.
        engine.slices(step, sum(parts_of(step, photos[unit]) for unit in batch), 2, True)
        for batch in batches(step, photos, Settings().runner.batch_photos)
    ]
    assert min(jobs[:-1] or jobs) >= 3 * 256


def test_many_folders_are_listed_side_by_side_with_the_same_outcome(small_study, monkeypatch):
    study = dict.fromkeys(["007", "no folder", ODD_ID])
    listed = partial(inputs.Inputs, str(small_study[0]), Settings(), study, set(), inputs.Options())
    alone = listed().listings
    monkeypatch.setattr(inputs, "MANY_FOLDERS", 1)
    assert listed().listings == alone
    assert [listing.files for listing in alone.values()] == [10, 0, 5]


@pytest.mark.parametrize("failing", ["ingest", "signals"])
def test_photos_that_an_executor_has_not_mounted_cost_nothing(study, tmp_path, failing):
    photos, lake = study
    before = contents(lake, "007", skip=["files"])
    for wearer in ("007", ODD_ID):
        stage_talk(photos, wearer, LATE)
    (bare := tmp_path / "bare").mkdir()
    (bare / ODD_ID).symlink_to(photos / ODD_ID)

    def elsewhere(job, tasks, advance):
        if job.step.name == failing:
            job = dataclasses.replace(
                job, work=dataclasses.replace(job.work, photos_root=str(bare))
            )
        return in_process(job, tasks, advance)

    with pytest.raises(EgolakeError, match=f"Could not update 007: {failing}"):
        run_nightly(photos, lake, quick_settings(), engine=elsewhere)
    assert_same(contents(lake, "007", skip=["files"]), before)
    assert LATE in set(lake.read("interactions", ODD_ID).day)
    assert lake.is_half_updated() == (failing == "signals")
    assert run_in_process(photos, lake).photos == 5
    assert LATE in set(lake.read("interactions", "007").day)
    assert not lake.is_half_updated()


@pytest.mark.spark
def test_spark_tries_a_task_again_and_its_last_error_stops_nobody_else(tmp_path):
    script = """
from pathlib import Path
from egolake.core.step import Step, Work
from egolake.nightly.running.engine import run_on_spark
from egolake.nightly.running.executor import SparkTask, StepRun

def run(work):
    tries = Path(work.photos_root, work.participant_id)
    with tries.open("a") as file:
        file.write("x")
    if work.participant_id == "broken" or tries.read_text() == "x":
        raise RuntimeError("connection dropped")
    return {}

step = Step("flaky", 1, "participant", {}, (), run)
tasks = [SparkTask(name, None, {}, 1) for name in ("passing", "broken")]
job = StepRun(step, {}, "", Work("", photos_root=str(Path.cwd())))
for result in run_on_spark(job, tasks, int):
    print(result.error)
"""
    submit = {"PYSPARK_SUBMIT_ARGS": "--master local[1,3] pyspark-shell"}
    done = call(sys.executable, "-c", script, cwd=tmp_path, **submit)
    passing, broken = done.stdout.splitlines()
    assert passing == "None"
    assert re.fullmatch("RuntimeError in .*: connection dropped", broken)
    assert [(tmp_path / name).read_text() for name in ("passing", "broken")] == ["xx", "xxx"]
