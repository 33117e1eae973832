"""The figures in docs/lifestyle.md: python benchmarks/lifestyle.py {activities,days,scenes} DATA"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from upath import UPath

from egolake.core.runs import seconds_of
from egolake.lake.store import Lake
from egolake.lifestyle.settings import LifestyleSettings
from egolake.lifestyle.step import score_day
from egolake.nightly.settings import Settings

PLACES = {
    "eating": ["restaurant", "food_court", "dining_room"],
    "drinking": ["coffee_shop", "bar"],
    "resting": ["bedroom", "living_room"],
    "working": ["office", "conference_room", "classroom", "auditorium"],
    "walking": ["courtyard", "driveway", "coast", "playground"],
    "shopping": ["supermarket", "bookstore", "clothing_store"],
}
LABELLED, UNLABELLED = ["a", "b", "c", "d"], ["e", "f"]


def activities(data: Path, folder: Path) -> None:
    """Each of the 12 test days is held out in turn."""
    from egolake.lifestyle.activity.task import PhotoByPhoto
    from egolake.nightly.catalogue import find_task
    from egolake.training.configurations import find_configuration
    from egolake.training.examples import Dataset
    from egolake.training.scoring import outcomes_of
    from egolake.training.task import Fitting, Source

    rows = pd.read_csv(data / "activities.csv")
    rows["participant_id"] += " " + rows["time"].str[:10]
    rows.to_csv(folder / "by_day.csv", index=False)
    task = find_task("activity", Settings())
    source = Source(Lake(folder / "lake"), Settings(), folder / "by_day.csv")
    days = Dataset.write(task.file_examples(source), UPath(folder))
    job = Fitting(UPath(folder), quiet=True)
    parts = defaultdict(list)
    for day in days.participants:
        train, test = days.without([day]), days.only([day])
        scorers = {"cnn_prediction alone": PhotoByPhoto()}
        for name in ("BiLSTM", "BiLSTM-CRF"):
            scorers[name] = model = task.fit(train, find_configuration(task, name)[1], job)
        silenced = model.weights | {"output.weight": 0 * model.weights["output.weight"]}
        scorers["the CRF with the BiLSTM silenced"] = replace(model, weights=silenced)
        for name, scorer in scorers.items():
            parts[name].append(outcomes_of(scorer, test))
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


def scenes(data: Path, folder: Path) -> None:
    """From JPEGs to scores by the commands, for two wearers who have no labels."""
    photos, truth = folder / "photos", stage(data / "scenes", folder / "photos")
    labels = truth[truth["participant_id"].isin(LABELLED)].rename(columns={"activity": "value"})
    labels = labels.assign(start=labels["taken_at"], end=labels.pop("taken_at"), kind="activity")
    labels.to_csv(folder / "labels.csv", index=False)
    for command in (
        ["run", photos],
        ["labels", folder / "labels.csv"],
        ["train", "activity"],
        ["promote", "activity"],
        ["run", photos],
    ):
        egolake = [sys.executable, "-m", "egolake", *command, "--lake", folder / "lake"]
        subprocess.run(egolake, check=True)
    lake = Lake.open(folder / "lake")
    for name in UNLABELLED:
        own = truth[truth["participant_id"] == name]
        both = lake.read("activities", name).merge(own, on="taken_at", suffixes=("", "_true"))
        print(
            f"{name}: {len(both)} of {len(own)} photos named, accuracy "
            f"{both['activity'].eq(both['activity_true']).mean():.3f}, score "
            f"{lake.read('lifestyle_days', name)['lifestyle_score'].item():.3f} against "
            f"{score_day(own, LifestyleSettings())[1]['lifestyle_score']:.3f} from the truth"
        )


def stage(scenes: Path, photos: Path) -> pd.DataFrame:
    """A day for each wearer, a photo every two minutes. No picture is used twice."""
    random, wearers, truth = np.random.default_rng(0), LABELLED + UNLABELLED, []
    for number, name in enumerate(wearers):
        visits = [(activity, place) for activity, places in PLACES.items() for place in places]
        time = pd.Timestamp("2025-05-15 08:00", tz="UTC")
        (photos / name).mkdir(parents=True)
        for activity, place in random.permutation(visits).tolist():
            for picture in sorted((scenes / place).iterdir())[number :: len(wearers)]:
                shutil.copy(picture, photos / name / f"{time:%Y%m%d_%H%M%S}_000.jpg")
                truth.append((name, time, activity))
                time += pd.Timedelta(minutes=2)
    pd.DataFrame({"participant_id": wearers, "timezone": "UTC"}).to_csv(
        photos / "participants.csv", index=False
    )
    return pd.DataFrame(truth, columns=["participant_id", "taken_at", "activity"])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (activities, days, scenes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[args.part](args.data, Path(scratch))
