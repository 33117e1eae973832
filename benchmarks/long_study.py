"""CPU time of one new day for a wearer who already has 18 days, and for one who has 180.

    python benchmarks/long_study.py DATA/narrative_day/photos [--folder KEEP_HERE]

The new day is the real one. The earlier days are staged: each has as many files, but they are tiny
pictures, and the day steps' rows are copied from the real day. On every second day the faces are
altered into strangers'. Tasks run in this process, and without the image-text model, since Spark's
start and that model cost the same in both lakes and would hide the difference. The last row also
leaves out the steps that measure the new photos.
"""

import argparse
import io
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ExifTags, Image
from tabulate import tabulate

from egolake.core.step import Frames, Work
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.run import run_nightly
from egolake.nightly.running.engine import Engine
from egolake.nightly.running.executor import SparkTask, StepRun, TaskResult, run_task
from egolake.nightly.settings import Settings

DAY, WEARER = date(2014, 10, 18), "wearer"
SETTINGS = Settings.model_validate({"context": {"enabled": False}, "ingest": {"timezone": "UTC"}})
NEEDED = {table for step in dropwhile(lambda s: s.name != "people", STEPS) for table in step.reads}
"""What a new day can make a step read of the earlier days. Other tables get one row a day."""


def in_process(
    job: StepRun, tasks: Sequence[SparkTask], _: Callable[[int], object]
) -> list[TaskResult]:
    return [run_task(job, task) for task in tasks]


def day_folder(study: Path, day: date) -> Path:
    return study / "photos" / WEARER / f"{day:%Y/%m/%d}"


def link_real_day(photos: Sequence[Path], study: Path) -> None:
    day_folder(study, DAY).mkdir(parents=True)
    for photo in photos:
        (day_folder(study, DAY) / photo.name).symlink_to(photo.resolve())


def stage_files(photos: Sequence[Path], study: Path, days: int) -> None:
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 1
    Image.new("L", (16, 16)).save(buffer, "JPEG", exif=exif)
    picture, end = buffer.getvalue()[:-2], buffer.getvalue()[-2:]
    for day in (DAY - timedelta(back) for back in range(1, days + 1)):
        if not (folder := day_folder(study, day)).exists():
            folder.mkdir(parents=True)
            for photo in photos:
                (folder / photo.name).write_bytes(picture + f"{day}{photo.name}".encode() + end)


def copying_engine(real: Lake, staged: Lake) -> Engine:
    """Runs the participant steps, and gives each day step the real day's rows."""
    real_rows = cache(real.read)

    @cache
    def photo_ids(day: date) -> dict[str, str]:
        own = staged.read("files", columns=["photo_id", "taken_at"], day=day)
        both = real_rows("photos").merge(
            own.assign(taken_at=own.taken_at + (DAY - day)), on="taken_at"
        )
        return dict(zip(both.photo_id_x, both.photo_id_y, strict=True))

    def moved(table: str, day: date) -> pd.DataFrame:
        rows, ids = real_rows(table).head(None if table in NEEDED else 1).copy(), photo_ids(day)
        for name, column in real.table(table).contract.columns.items():
            if column.type == "timestamp":
                rows[name] -= DAY - day
            elif name.endswith("_id"):
                rows[name] = rows[name].map(lambda each: each and ids.get(each, f"{each}{day}"))
            elif name.endswith("_ids"):
                rows[name] = rows[name].map(lambda own: [ids.get(e, f"{e}{day}") for e in own])
        if table == "face_sets":
            known = rows.embeddings.dropna()
            new = dict(zip(known.index, altered(np.stack(list(known)), day), strict=True))
            rows["embeddings"] = [new.get(at) for at in rows.index]
        return rows

    def engine(
        job: StepRun, tasks: Sequence[SparkTask], advance: Callable[[int], object]
    ) -> list[TaskResult]:
        def copy(work: Work) -> Frames:
            assert work.day
            return {table: moved(table, work.day) for table in job.step.writes}

        if job.step.grain == "day":
            job = replace(job, step=replace(job.step, run=copy))
            tasks = [
                replace(task, inputs={table: [] for table in task.inputs}, parts=1)
                for task in tasks
                if not task.part
            ]
        return in_process(job, tasks, advance)

    return engine


def altered(embeddings: np.ndarray, day: date) -> np.ndarray:
    random, mean = np.random.default_rng(day.toordinal()), embeddings.mean(axis=0)
    spread = embeddings - mean
    signs = random.choice([-1, 1], len(mean)) if day.toordinal() % 2 else 1
    return (mean + spread * signs + random.normal(0, spread.std() / 5, spread.shape)).astype("f")


def new_day(photos: Sequence[Path], real: Lake, study: Path, days: int) -> dict[str, float]:
    """CPU seconds by step. The staged lake is left as it was."""
    shutil.rmtree(day_folder(study, DAY), ignore_errors=True)
    stage_files(photos, study, days)
    staged = Lake(study / "lake")
    run_nightly(study / "photos", staged, SETTINGS, copying_engine(real, staged))
    link_real_day(photos, study)
    seconds = Counter[str]()

    def timed(
        job: StepRun, tasks: Sequence[SparkTask], advance: Callable[[int], object]
    ) -> list[TaskResult]:
        started = time.process_time()
        results = in_process(job, tasks, advance)
        seconds.update({job.step.name: time.process_time() - started})
        return results

    with tempfile.TemporaryDirectory(dir=study) as folder:
        lake = shutil.copytree(study / "lake", Path(folder, "lake"), copy_function=link_or_copy)
        started = time.process_time()
        run_nightly(study / "photos", lake, SETTINGS, timed)
        total = time.process_time() - started
    shutil.rmtree(day_folder(study, DAY))
    return {
        **seconds,
        "(the driver)": total - seconds.total(),
        "whole run": total,
        "without measuring the photos": total - seconds["signals"] - seconds["clothes"],
    }


def link_or_copy(source: str, target: str) -> None:
    if source.endswith(".parquet"):
        Path(target).hardlink_to(source)
    else:
        shutil.copy(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="one Narrative day")
    parser.add_argument("--days", type=int, nargs="+", default=[18, 180])
    parser.add_argument("--folder", type=Path, help="keep the staged lakes here, for the next time")
    args = parser.parse_args()
    photos = sorted(args.photos.rglob("*.jpg"))
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.folder or Path(temporary)
        if not (folder / "real").exists():
            link_real_day(photos, folder / "real")
        run_nightly(folder / "real/photos", folder / "real/lake", SETTINGS, in_process)
        real = Lake.open(folder / "real/lake")
        table = pd.DataFrame({n: new_day(photos, real, folder / str(n), n) for n in args.days})
    table["ratio"] = table.iloc[:, -1] / table.iloc[:, 0]
    print(tabulate(table, ["CPU seconds after days", *table], floatfmt=".2f", tablefmt="plain"))


if __name__ == "__main__":
    main()
