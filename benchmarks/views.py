"""What queries, the report and the export cost, as multiples of a bare start of Spark.

The large lake has 1,000 wearers with 14 days of 500 photos, and the small one has five wearers.
Their tables are generated: no photo is made or read.

python benchmarks/views.py [--keep DIR] [--only sql report export views with]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from egolake.lake.parquet import write_file
from egolake.lake.store import Lake
from egolake.lifestyle.episodes import episodes
from egolake.lifestyle.totals import MINUTES, totals
from egolake.nightly.settings import Settings
from egolake.results.export.text import as_table
from egolake.results.views import views

SMALL, LARGE, DAYS, PHOTOS_A_DAY = 5, 1000, 14, 500
DIFFERENT_WEARERS = 10
"""The other wearers get copies of these wearers' files."""
ACTIVITIES = {"eating": "eating", "screen": "sedentary", "walking": "moving", "rest": "resting"}
ACTIVITIES |= {f"activity_{number}": "sedentary" for number in range(12)}
PLACES = ["home", "work_or_school", "cafe_or_restaurant", "shop", "vehicle", "street", "other"]

# The JVM ends after its parent, so the parent has to count its CPU time.
BARE_SPARK = """
import psutil
from egolake.lake.spark import session
session().sql("SELECT 1").collect()
print(sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True)))
"""
VIEW = "import sys, egolake; egolake.open(sys.argv[1], 'local').arrow('FROM ' + sys.argv[2])"


def wearer(seed: int) -> dict[str, pd.DataFrame]:
    """Everything changes about every 15 photos. The wearer knows 40 people."""
    random, n = np.random.default_rng(seed), DAYS * PHOTOS_A_DAY

    def in_runs(values: list) -> np.ndarray:
        return random.choice(values, n + 1)[(random.random(n) < 1 / 15).cumsum()]

    seconds = random.integers(30, 120, (DAYS, PHOTOS_A_DAY))
    since = seconds.cumsum(axis=1) - seconds + 86400 * np.arange(DAYS)[:, None]
    times = pd.Timestamp("2025-03-03 08:00", tz="UTC") + pd.to_timedelta(since.ravel(), "s")
    photos = pd.DataFrame({"photo_id": [random.bytes(8).hex() for _ in range(n)]})
    photos = photos.assign(day=times.date, taken_at=times)
    timed = photos.assign(utc_offset_minutes=0)
    context = pd.Series(in_runs(["interacting", "accompanied", "among_others", "alone", "alone"]))
    bout = ((context != context.shift()) | (photos["day"] != photos["day"].shift())).cumsum()
    ids = bout.astype(str).where(context == "interacting", None)
    moments = timed.assign(minutes=seconds.ravel() / 60, social_context=context, interaction_id=ids)
    activities = timed.assign(activity=in_runs(list(ACTIVITIES)), source="model", model_version=1)
    activities["activity_group"] = activities["activity"].map(ACTIVITIES)
    place = photos.assign(question="place", answer=in_runs(PLACES), source="model")
    setting = place.assign(question="setting", answer=in_runs(["indoors", "outdoors"]))
    answers = pd.concat([place, setting])

    def spans(by: str) -> pd.DataFrame:
        return moments.groupby(by, as_index=False).agg(
            started_at=("taken_at", "min"), ended_at=("taken_at", "max"), minutes=("minutes", "sum")
        )

    talks = spans("interaction_id").assign(day=lambda rows: rows["started_at"].dt.date)
    sizes = random.integers(1, 4, len(talks))
    met = talks.loc[talks.index.repeat(sizes)]
    people = (random.integers(40, size=len(talks)).repeat(sizes) + np.arange(len(met))) % 40
    named = {"activities": activities[["photo_id", "activity", "activity_group"]]}
    sums = totals(
        {"moments": moments, "answers": answers[["photo_id", "question", "answer"]]} | named
    )
    days = sums["hourly_totals"].groupby("day", as_index=False)[MINUTES].sum()
    diary = moments.merge(named["activities"]).assign(place=place["answer"])
    paths = photos["photo_id"] + ".jpg"
    return sums | {
        "files": photos.assign(path=paths, size_bytes=1, change_token="", status="accepted"),
        "photos": timed.assign(
            path=paths, time_source="exif", camera="", orientation=1, is_usable=True
        ),
        "moments": moments.assign(model_interaction_id=ids, model_social_context=context),
        "activities": activities,
        "answers": answers,
        "episodes": pd.concat(episodes(rows).assign(day=day) for day, rows in diary.groupby("day")),
        "wear_periods": spans("day")
        .rename(columns={"minutes": "usable_minutes"})
        .assign(utc_offset_minutes=0),
        "participant_days": days.drop(columns="minutes").assign(
            n_photos=PHOTOS_A_DAY,
            usable_hours=days["minutes"] / 60,
            is_valid=True,
            n_interactions=days["day"].map(talks.groupby("day").size()).fillna(0),
            model_social_minutes=days["social_minutes"],
            lifestyle_score=random.random(DAYS),
            lifestyle_coverage=0.6,
        ),
        "interactions": talks.assign(
            utc_offset_minutes=0,
            category=random.choice(["formal", "informal"], len(talks), p=[0.25, 0.75]),
            n_people=sizes,
            formal_probability=0.5,
            cohesion=random.random(len(talks)) * 3,
            category_version=1,
        ),
        "encounters": met.assign(person_id=people.astype(str)),
    }


def generate(path: Path, n_wearers: int) -> None:
    """A data file does not hold its participant's id, so a copy serves for another wearer."""
    lake, ids = Lake.create(path), [f"p{number:04d}" for number in range(n_wearers)]
    lake.record_inputs(str(path.with_name("photos")), Settings())
    groups = [{"arm": "ab"[i % 2], "site": "xyz"[i % 3]} for i in range(n_wearers)]
    details = {"timezone": "UTC", "timezone_assumed": False, "on_hold": False, "attributes": groups}
    lake.replace("participants", ids, pd.DataFrame({"participant_id": ids} | details))
    wearers = [wearer(seed) for seed in range(min(n_wearers, DIFFERENT_WEARERS))]
    for name in wearers[0]:
        table, files = lake.table(name), []
        for each, tables in zip(ids, wearers, strict=False):
            rows = table.contract.conform(tables[name].assign(participant_id=each))
            files.append(write_file(table.folder, table.contract, rows))
        for each in ids[len(wearers) :]:
            source = files[-len(wearers)]
            copy = Path(source.path.replace(f"={source.participant_id}/", f"={each}/"))
            copy.parent.mkdir()
            shutil.copyfile(source.path, copy)
            files.append(replace(source, path=str(copy), participant_id=each))
        table.replace_files([], files)


def write_accelerometer_file(path: Path) -> None:
    """A million rows, about 40 MB."""
    times = pd.date_range("2025-03-03", periods=10**6, freq="5s")
    enmo = np.random.default_rng(0).random(len(times)).round(5)
    rows = {"participant_id": "p0000", "time": times, "enmo": enmo, "steps": 0, "label": "sit"}
    pd.DataFrame(rows).to_csv(path, index=False)


def measure(*arguments: str) -> dict[str, float]:
    """One Python process, from its start to its end."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE)
    assert process.stdout
    printed = process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {arguments}")
    return {
        "wall, s": time.monotonic() - started,
        "CPU, s": used.ru_utime
        + used.ru_stime
        + (float(printed) if BARE_SPARK in arguments else 0),
        "peak, MB": np.nan if BARE_SPARK in arguments else used.ru_maxrss // 1024,
    }


def main() -> None:
    kinds = ["sql", "report", "export", "views", "with"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the lakes here, for the next time")
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--wearers", nargs="+", type=int, default=[SMALL, LARGE])
    parser.add_argument("--views", nargs="+", choices=views(), default=list(views()))
    args = parser.parse_args()
    costs = {"bare start of Spark": (spark := measure("-c", BARE_SPARK))}
    with TemporaryDirectory() as folder:
        for size in args.wearers:
            if not (lake := (args.keep or Path(folder)) / str(size)).exists():
                generate(lake, size)
            commands = {
                "sql": ["SELECT * FROM social_patterns", "--format", "csv"],
                "report": ["--out", f"{folder}/report-{size}"],
                "export": ["--out", f"{folder}/export-{size}"],
            }
            for name in filter(args.only.__contains__, commands):
                command = ["-m", "egolake", name, *commands[name], "--lake", str(lake)]
                costs[f"{name}, {size:,} wearers"] = measure(*command)
        if "with" in args.only:
            write_accelerometer_file(file := Path(folder) / "own.csv")
            query = ["-m", "egolake", "sql", "--lake", str(lake)]
            costs["sql without a file"] = measure(*query, "SELECT count(*) FROM participants")
            costs[f"sql --with {file.stat().st_size / 1e6:.0f} MB"] = measure(
                *query, "SELECT count(*) FROM own", "--with", f"own={file}"
            )
        for name in args.views if "views" in args.only else ():
            costs[f"{name}, {size:,} wearers"] = measure("-c", VIEW, str(lake), name)
    table = pd.DataFrame(costs).T.rename_axis("measure")
    for clock in ("wall", "CPU"):
        table[f"{clock} ratio"] = table[f"{clock}, s"] / spark[f"{clock}, s"]
    print(as_table(table.reset_index()))


if __name__ == "__main__":
    main()
