"""What the cohort views cost over 1,000 wearers against 100, each with 30 generated days.

python benchmarks/views.py
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from egolake.lake.store import Lake
from egolake.results.cohort import Cohort
from egolake.results.export.text import as_table
from egolake.results.views import views

SMALL, LARGE, DAYS = 100, 1000, 30
INTERACTIONS_A_DAY, PEOPLE_KNOWN, FILES_A_DAY = 3.3, 40, 10
"""Real days have a hundred times the photos, and views over `moments` grow with those."""
USUAL_VIEWS = [name for name in views() if not name.startswith("epoch")]
"""The rest return millions of rows."""


def generate(path: Path, n_wearers: int) -> Lake:
    """The paper's wearer had 3.3 interactions a day and knew 40 people."""
    random = np.random.default_rng(0)
    ids = [f"p{number:04d}" for number in range(n_wearers)]
    dates = pd.date_range("2025-03-03", periods=DAYS).date
    days = pd.MultiIndex.from_product([ids, dates]).to_frame(False, ["participant_id", "day"])

    def repeated(rows: pd.DataFrame, times: int | np.ndarray) -> pd.DataFrame:
        return rows.loc[rows.index.repeat(times)].reset_index(drop=True)

    def spans(rows: pd.DataFrame, hours: np.ndarray, minutes: np.ndarray) -> pd.DataFrame:
        starts = pd.to_datetime(rows["day"], utc=True) + pd.to_timedelta(hours, "h").round("s")
        ends = starts + pd.to_timedelta(minutes, "min")
        return rows.assign(started_at=starts, ended_at=ends, minutes=minutes)

    hours = random.integers(2, 14, len(days))
    counts = random.poisson(INTERACTIONS_A_DAY, len(days))
    n = counts.sum()
    talks = spans(
        repeated(days, counts),
        8 + random.random(n) * (hours.repeat(counts) - 1),
        random.integers(1, 50, n),
    ).assign(interaction_id=np.arange(n).astype(str))
    sizes = random.integers(1, 4, n)
    met = repeated(talks, sizes)
    people = random.integers(PEOPLE_KNOWN, size=n).repeat(sizes) + np.arange(len(met))
    files = repeated(days, FILES_A_DAY)
    photos = spans(files, 8 + random.random(len(files)) * 10, np.ones(len(files)))
    photos = photos.rename(columns={"started_at": "taken_at"}).drop(columns="ended_at")
    photos["photo_id"] = photos.index.astype(str)
    named = photos.drop(columns="minutes").assign(source="model")
    social_minutes = np.bincount(days.index.repeat(counts), talks["minutes"], len(days))
    tables = {
        "participants": pd.DataFrame({"participant_id": ids}).assign(
            timezone="UTC",
            timezone_assumed=False,
            on_hold=False,
            attributes=[{"arm": "ab"[i % 2], "site": "xyz"[i % 3]} for i in range(n_wearers)],
        ),
        "files": files.assign(
            path=files.index.astype(str), size_bytes=1, change_token="", status="accepted"
        ),
        "moments": photos.assign(
            utc_offset_minutes=0, interaction_id=random.choice(["0", None], len(photos))
        ),
        "activities": named.assign(
            utc_offset_minutes=0, activity=random.choice(["eating", "screen"], len(named))
        ),
        "answers": named.assign(
            question="setting", answer=random.choice(["indoors", "outdoors"], len(named))
        ),
        "wear_periods": spans(days, np.full(len(days), 8), hours * 60)
        .rename(columns={"minutes": "usable_minutes"})
        .assign(utc_offset_minutes=0),
        "participant_days": days.assign(
            n_photos=FILES_A_DAY,
            usable_hours=hours,
            is_valid=hours >= 4,
            n_interactions=counts,
            social_minutes=social_minutes,
            lifestyle_score=random.random(len(days)),
            lifestyle_coverage=hours / 16,
        ),
        "interactions": talks.assign(
            utc_offset_minutes=0,
            category=random.choice(["formal", "informal"], n, p=[0.25, 0.75]),
            n_people=sizes,
            probability=0.9,
            formal_probability=0.5,
            cohesion=random.random(n) * 3,
            detection_version=1,
            category_version=1,
        ),
        "encounters": met.assign(person_id=(people % PEOPLE_KNOWN).astype(str)),
    }
    lake = Lake.create(path)
    for name, rows in tables.items():
        lake.replace(name, ids, rows)
    return lake


def cpu_seconds() -> float:
    """Of this process, Spark's JVM, and commands that have ended."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])


def cost(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start


def pass_over(
    names: list[str], cohorts: dict[int, Cohort], clock: Callable[[], float]
) -> pd.DataFrame:
    """The lakes take turns at each view, so that a machine's slow spell falls on both."""
    costs = [
        {size: cost(partial(c.sql, f"SELECT * FROM {name}"), clock) for size, c in cohorts.items()}
        for name in names
    ]
    return pd.DataFrame(costs, names)


def whole_command(lake: Lake) -> float:
    command = [Path(sys.executable).with_name("egolake"), "sql", "SELECT * FROM social_patterns"]
    command += ["--format", "csv", "--lake", str(lake.root)]
    return cost(partial(subprocess.run, command, check=True, capture_output=True), time.monotonic)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    parser.add_argument("--views", nargs="+", choices=views(), default=USUAL_VIEWS)
    args = parser.parse_args()
    names, on_cpu = args.views, args.cpu
    clock = cpu_seconds if on_cpu else time.monotonic
    with TemporaryDirectory() as folder:
        lakes = {size: generate(Path(folder) / str(size), size) for size in (10, SMALL, LARGE)}
        results: dict[int, dict[str, float]] = {SMALL: {}, LARGE: {}}
        if not on_cpu:  # Its JVM outlives it by a moment, so that its CPU time cannot be counted.
            for size, result in results.items():
                result["`egolake sql` on social_patterns, with start-up"] = whole_command(
                    lakes[size]
                )
        # Otherwise the smaller lake would pay for warming Java, and flatter the ratio.
        pass_over(names, {10: Cohort(lakes[10])}, clock)
        cohorts = {size: Cohort(lakes[size]) for size in results}
        first, again = pass_over(names, cohorts, clock), pass_over(names, cohorts, clock)
    for size, result in results.items():
        result["all views, first time"] = first[size].sum()
        result.update({"all views, again": again[size].sum(), **again[size]})
    table = pd.DataFrame(results).add_suffix(" wearers, s")
    table["ratio"] = table.iloc[:, 1] / table.iloc[:, 0]
    print(as_table(table.rename_axis("measure").reset_index()))


if __name__ == "__main__":
    main()
