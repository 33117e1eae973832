"""Peak memory and CPU time of day steps, for a day of one photo a second.

    python benchmarks/dense_day.py LAKE PARTICIPANT [--hours 16] [--steps series surroundings]

The day is staged from the participant's longest day in an existing lake: each photo's rows are
repeated under new ids, one second apart. Each step runs as one task in a fresh process.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.core.locations import locate
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, write_file
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.migrations import open_lake
from egolake.nightly.running.executor import SparkTask, StepRun, run_task
from egolake.nightly.settings import Settings

STAGED = ("photos", "scenes", "faces", "contexts")
MEASURED = ("series", "surroundings")
"""The steps that hold all of a day's scene features at once."""
PHOTOS_A_FILE = 100
"""As many as one task of `signals` writes."""


def stage(lake: Lake, name: str, day: date, count: int, root: str) -> dict[str, list[DataFile]]:
    real = {table: lake.read(table, name, day=day) for table in STAGED}
    photos, second = real["photos"].sort_values("taken_at"), np.arange(count)
    copies = pd.DataFrame({"photo_id": photos.photo_id.iloc[second * len(photos) // count]})
    copies = copies.assign(second=second, suffix=[f"-{at}" for at in second])
    files: dict[str, list[DataFile]] = {table: [] for table in STAGED}
    for _, part in copies.groupby(second // PHOTOS_A_FILE):
        for table, own in real.items():
            rows = own.merge(part, on="photo_id")
            for column in rows.columns.intersection(["photo_id", "face_id"]):
                rows[column] += rows.suffix
            if "taken_at" in rows:
                rows["taken_at"] = photos.taken_at.iloc[0] + pd.to_timedelta(rows.second, "s")
            if len(rows := rows.drop(columns=["second", "suffix"])):
                contract = contracts()[table]
                files[table].append(
                    write_file(locate(root) / table, contract, contract.conform(rows))
                )
    return files


def measure(job: StepRun, task: SparkTask) -> tuple[dict[str, list[DataFile]], str]:
    started = time.process_time()
    files = run_task(job, task, is_last_try=False).files
    [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return files, f"{int(peak_kb) / 10**6:.2f} GB, {time.process_time() - started:.0f} CPU s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=open_lake, metavar="LAKE")
    parser.add_argument("participant", metavar="PARTICIPANT")
    parser.add_argument("--hours", type=float, default=16)
    parser.add_argument("--steps", nargs="+", choices=MEASURED, default=MEASURED)
    args = parser.parse_args()
    lake, name, count = args.lake, args.participant, int(args.hours * 3600)
    settings = lake.last_settings(Settings)
    day = lake.read("photos", name, ["day"]).day.mode()[0]
    with tempfile.TemporaryDirectory() as root:
        for table in contracts():
            Path(root, table).mkdir()
        files = stage(lake, name, day, count, root)
        for step in (step for step in STEPS if step.name in args.steps):
            work = replace(Champions(None, settings).prepare(step), photos_root=lake.photos_root)
            job = StepRun(step, contracts(), root, work)
            task = SparkTask(
                name, day, {table: files.get(table, []) for table in step.reads}, count
            )
            with multiprocessing.get_context("spawn").Pool(1) as process:
                written, result = process.apply(measure, (job, task))
            files |= written
            print(f"{step.name}: {result} for {count:,} photos")


if __name__ == "__main__":
    main()
