"""The lifestyle figures in docs/accuracy.md: python benchmarks/lifestyle.py PART DATA"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from upath import UPath

from egolake.core.runs import seconds_of
from egolake.lifestyle.activity.task import CLASSIFIER_ALONE
from egolake.lifestyle.score import FLUENTS, score_day
from egolake.lifestyle.settings import LifestyleSettings
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.training.configurations import find_configuration
from egolake.training.examples import Dataset
from egolake.training.scoring import predict_all
from egolake.training.task import TrainingJob

WELL_COVERED, CUT = 0.5, 0.3


def gaps(data: Path, folder: Path) -> None:
    """The mean change of well-covered days' scores when random gaps are cut into them."""
    rows, random = pd.read_csv(data / "activities.csv"), np.random.default_rng(0)
    rows["taken_at"] = pd.to_datetime(rows["time"], utc=True)

    def scores(day: pd.DataFrame) -> pd.Series:
        row = pd.Series(score_day(day[["taken_at", "activity"]], LifestyleSettings())[1])
        return row.filter(regex="|".join(["lifestyle", *FLUENTS])).astype(float)

    changes = defaultdict(list)
    for _, day in rows.groupby(["participant_id", rows["time"].str[:10]]):
        if (whole := scores(day))["lifestyle_coverage"] >= WELL_COVERED:
            for minutes in (7, 15, 30, 60) * 10:
                changes[minutes].append(scores(with_gaps(day, minutes * 60, random)) - whole)
    means = {f"{minutes} min": pd.DataFrame(some).mean() for minutes, some in changes.items()}
    print(f"{len(changes[7]) // 10} days", pd.DataFrame(means).round(3), sep="\n")


def short(data: Path, folder: Path) -> None:
    """The mean change of long days' scores when only their first or last five hours are kept."""
    rows, changes = pd.read_csv(data / "activities.csv"), []
    rows["taken_at"] = pd.to_datetime(rows["time"], utc=True)
    for _, day in rows.groupby(["participant_id", rows["time"].str[:10]]):
        times, hours = day["taken_at"], pd.Timedelta(hours=5)
        cuts = {"first": times <= times.min() + hours, "last": times >= times.max() - hours}
        for unseen in (0, LifestyleSettings().unseen_start_hours):
            settings = LifestyleSettings(unseen_start_hours=unseen)
            whole = pd.Series(score_day(day, settings)[1])
            row = {"unseen_start_hours": unseen, "coverage": whole["lifestyle_coverage"]}
            for name, kept in cuts.items():
                cut = score_day(day[kept], settings)[1]
                row[name] = cut["lifestyle_score"] - whole["lifestyle_score"]
            changes.append(row)
    for lowest in (0.4, WELL_COVERED, 0.6):
        days = pd.DataFrame(changes).query(f"coverage >= {lowest}").groupby("unseen_start_hours")
        means = days[["first", "last"]].agg(["mean", "std"]).assign(days=days.size())
        print(f"Coverage of {lowest} or more", means.round(3), sep="\n")


def with_gaps(day: pd.DataFrame, length: float, random: np.random.Generator) -> pd.DataFrame:
    seconds = seconds_of(day["taken_at"])
    kept = np.ones(len(day), bool)
    while kept.mean() > 1 - CUT:
        start = random.uniform(seconds[0] - length, seconds[-1])
        kept &= (seconds < start) | (seconds >= start + length)
    return day[kept]


def activities(data: Path, folder: Path) -> None:
    """Each of the 12 test days is held out in turn."""
    rows = pd.read_csv(data / "activities.csv")
    rows["participant_id"] += " " + rows["time"].str[:10]
    rows.to_csv(folder / "by_day.csv", index=False)
    task = find_task("activity", Settings())
    days = Dataset.write(task.file_examples({"series": folder / "by_day.csv"}), UPath(folder))
    job = TrainingJob(UPath(folder), quiet=True)
    parts = defaultdict(list)
    for day in days.participants:
        train, test = days.without([day]), days.only([day])
        model: Any = task.fit(train, find_configuration(task)[1], job)
        scorers = {"cnn_prediction alone": CLASSIFIER_ALONE, "BiLSTM-CRF": model}
        silenced = model.weights | {"output.weight": 0 * model.weights["output.weight"]}
        scorers["the CRF with the BiLSTM silenced"] = replace(model, weights=silenced)
        for name, scorer in scorers.items():
            parts[name].append(predict_all(scorer, test))
    # The model was designed on the first, third, ... days, and the others were left alone.
    for title, chosen in {"All": np.s_[:], "Design": np.s_[::2], "Other": np.s_[1::2]}.items():
        scores = {name: task.metrics(pd.concat(some[chosen])) for name, some in parts.items()}
        print(f"{title} days", pd.DataFrame(scores).T.round(4).to_string(), sep="\n")
    for table in task.tables(pd.concat(parts["BiLSTM-CRF"], ignore_index=True)).values():
        print(table.to_string())


def days(data: Path, folder: Path) -> None:
    """Every real day's score from its labels, and again as if photographed at other rates."""
    rows = pd.read_csv(data / "activities.csv")
    rows["taken_at"] = pd.to_datetime(rows["time"], utc=True)
    scores = {}
    for key, day in rows.groupby(["participant_id", rows["time"].str[:10]]):
        scores[key] = score_day(day[["taken_at", "activity"]], LifestyleSettings())[1]
        for every in (3, 30):
            again = score_day(resampled(day, every), LifestyleSettings())[1]
            scores[key][f"every_{every}_s"] = again["lifestyle_score"]
    table = pd.DataFrame(scores).T.drop(columns="unmapped_activities").astype(float)
    table["difference"] = (table["every_3_s"] - table["every_30_s"]).abs()
    print(table.round(3).to_string(), table.describe().round(4).to_string(), sep="\n\n")
    print(f"Within 0.02: {(table['difference'] <= 0.02).sum()} of {len(table)}")
    print(table.corr("spearman")["lifestyle_coverage"].round(2).to_string())


def resampled(day: pd.DataFrame, every: int) -> pd.DataFrame:
    """Each activity lasts until the next photo, and the day's gaps stay gaps."""
    seconds = seconds_of(day["taken_at"])
    ticks = np.arange(seconds[0], seconds[-1] + 1, every)
    before = seconds.searchsorted(ticks, "right") - 1
    worn = np.diff(seconds, append=np.inf)[before] <= LifestyleSettings().max_gap_minutes * 60
    times = pd.to_datetime(ticks[worn], unit="s", utc=True)
    return pd.DataFrame({"taken_at": times, "activity": day["activity"].to_numpy()[before[worn]]})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gaps, short, activities, days)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[args.part](args.data, Path(scratch))
