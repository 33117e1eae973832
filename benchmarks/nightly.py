"""The nightly job beside a stock pipeline of MTCNN, FaceNet and VGG16, on the same cores.

    python benchmarks/nightly.py default|no-context|new-day DATA/narrative_day/photos

It takes one Narrative day, and stages larger studies from copies of it.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import extraction
import pandas as pd
import psutil
from tabulate import tabulate

from egolake.lake.store import Lake
from egolake.study.labels.anchors import anchored

DAY = date(2014, 10, 18)
EARLIER_DAYS, PHOTOS_OF_AN_EARLIER_DAY = 10, 2
LABELS = {"interacting": "yes", "category": "informal", "people": "2"}
READ_ONE_TABLE = (
    "import sys; from egolake.lake.spark import session; "
    "session().read.format('delta').load(sys.argv[1]).collect()"
)

Figures = list[tuple[str, float]]


@dataclass(frozen=True)
class Night:
    seconds: float
    step_seconds: dict[str, float]
    worker_megabytes: float


def copy_day(photos: Sequence[Path], study: Path, wearer: int, day: date) -> Path:
    """Two wearers may not share a photo, so a number pads the end of each picture's data."""
    folder = study / "photos" / f"w{wearer}" / f"{day:%Y/%m/%d}"
    folder.mkdir(parents=True)
    for photo in photos:
        picture, end, rest = photo.read_bytes().rpartition(b"\xff\xd9")
        (folder / photo.name).write_bytes(picture + str(wearer).encode() + end + rest)
    return folder


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds that a Python process takes, and the most memory that a Spark worker of it holds."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = process.children(recursive=True)
            workers = [each for each in family if "pyspark.daemon" in each.cmdline()]
            peak = max([peak, *map(peak_bytes, workers)])
        with suppress(psutil.TimeoutExpired):
            process.wait(0.5)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - started, peak / 1e6


def peak_bytes(process: psutil.Process) -> int:
    """Linux's own high-water mark, which a brief peak does not escape."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return process.memory_info().rss


def night(study: Path, context: bool) -> Night:
    config = study / "study.yaml"
    config.write_text(f"context: {{enabled: {context}}}\ningest: {{timezone: UTC}}\n")
    arguments = (study / "photos", "--lake", study / "lake", "--config", config)
    seconds, megabytes = timed("-m", "egolake", "run", *arguments)
    steps = Lake.open(study / "lake").read("runs").sort_values("started_at").step_seconds.iloc[-1]
    return Night(seconds, {step: float(took) for step, took in steps.items()}, megabytes)


def side_by_side(photos: Sequence[Path], wearers: int, study: Path, context: bool) -> Figures:
    for wearer in range(wearers):
        copy_day(photos, study, wearer, DAY)
    everything = extraction.photos_in(study)
    stock = extraction.stock(photos)
    stock_seconds = len(everything) / stock.photos_per_second
    job = night(study, context)
    figures = [
        ("photos", len(everything)),
        ("stock pipeline, photos/s", stock.photos_per_second),
        ("whole job, seconds", job.seconds),
        ("whole job, x stock", stock_seconds / job.seconds),
        ("peak MB of a Python worker", job.worker_megabytes),
    ]
    if not context:
        pool, on_spark = extraction.pool(everything).seconds, job.step_seconds["signals"]
        figures += [
            ("extraction in a plain pool, x stock", stock_seconds / pool),
            ("extraction on Spark, x stock", stock_seconds / on_spark),
            ("extraction on Spark, x pool", pool / on_spark),
        ]
    return figures + [(f"seconds in {step}", took) for step, took in job.step_seconds.items()]


def stage_labelled_days(photos: Sequence[Path], wearers: int, study: Path) -> None:
    """Each day has a real day's number of files to list, but few of them are photos."""
    few = extraction.sample(photos, PHOTOS_OF_AN_EARLIER_DAY)
    for wearer in range(wearers):
        for earlier in range(1, EARLIER_DAYS + 1):
            folder = copy_day(few, study, 1 + wearer, DAY - timedelta(earlier))
            for number in range(len(photos) - len(few)):
                (folder / f"{number}.txt").touch()
    night(study, context=False)
    lake, labels = Lake.open(study / "lake"), []
    for (wearer, day), taken in lake.read("photos").groupby(["participant_id", "day"]):
        rows = pd.DataFrame(LABELS.items(), columns=["kind", "value"]).assign(
            participant_id=wearer,
            label_id=[f"{day} {kind}" for kind in LABELS],
            started_at=taken.taken_at.min(),
            ended_at=taken.taken_at.max(),
            entered_at=pd.Timestamp.now("UTC"),
            source="benchmark",
        )
        labels.append(anchored(rows, taken))
    lake.add("labels", pd.concat(labels))
    night(study, context=False)


def new_day(photos: Sequence[Path], wearers: int, scratch: Path) -> Figures:
    """Without the image-text model, whose cost in both lakes would hide the difference."""
    large, empty, days = scratch / "large", scratch / "empty", wearers * EARLIER_DAYS
    stage_labelled_days(photos, wearers, large)
    for study in (large, empty):
        copy_day(photos, study, 1, DAY)
    among, alone = (night(study, context=False).seconds for study in (large, empty))
    idle = night(large, context=False).seconds
    read, _ = timed("-c", READ_ONE_TABLE, large / "lake" / "tables" / "participant_days")
    return [
        (f"one new day among {days:,} with labels, seconds", among),
        ("the same day in an empty lake, seconds", alone),
        ("ratio", among / alone),
        (f"nothing new among {days:,} days, seconds", idle),
        ("starting Spark and reading one table, seconds", read),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["default", "no-context", "new-day"])
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="one Narrative day")
    parser.add_argument("--wearers", type=int, help="10, or 100 of ten days each for new-day")
    parser.add_argument("--photos-a-day", type=int, help="take only this many")
    args = parser.parse_args()
    photos = extraction.photos_in(args.photos)
    photos = extraction.sample(photos, args.photos_a_day or len(photos))
    timed("-m", "egolake", "fetch")
    with tempfile.TemporaryDirectory() as folder:
        if args.measure == "new-day":
            figures = new_day(photos, args.wearers or 100, Path(folder))
        else:
            context = args.measure == "default"
            figures = side_by_side(photos, args.wearers or 10, Path(folder), context)
    print(tabulate(figures, floatfmt=".2f", tablefmt="plain"))


if __name__ == "__main__":
    main()
