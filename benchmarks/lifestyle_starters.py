"""The activity, place and setting figures in docs/accuracy.md.

python benchmarks/lifestyle_starters.py DATA FOLDER

The default job measures the photos. Models that were trained without the test data then classify
them through the job's own code. FOLDER keeps the lakes and embeddings for the next run.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.lifestyle.day import READS, DayClassifier
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.settings import LifestyleSettings
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from egolake.study.labels.spans import label_at
from tools.starters import held_out
from tools.starters.activity import trained
from tools.starters.labelled_days import real_lake
from tools.starters.lifestyle_photos import WEARERS, labelled_photos, spans
from tools.starters.looks import moved, opened

STAGED_MINUTES = 10


def staged_frames(data: Path, folder: Path, photos: pd.DataFrame) -> tuple[Lake, pd.DataFrame]:
    """Each held-out Ego4D frame as ten minutes of slightly moved views, with its labels."""
    rows = photos.query("source == 'frames' and is_held_out and look == 0")
    rows = rows[[path.parent.name == "tagged" for path in rows["path"]]]
    paths, random = sorted(set(rows["path"])), np.random.default_rng(0)
    starts = pd.date_range("2025-01-01 08:00", periods=len(paths), freq="40min", tz="UTC")
    (folder / "photos" / "frames").mkdir(parents=True, exist_ok=True)
    for path, start in zip(paths, starts, strict=True):
        for time in pd.date_range(start, periods=STAGED_MINUTES, freq="min"):
            if not (file := folder / "photos" / "frames" / f"{time:%Y%m%d_%H%M%S}.jpg").exists():
                moved(opened(path), random).save(file, quality=85)
    run_nightly(folder / "photos", folder / "lake", Settings())
    started = rows["path"].map(dict(zip(paths, starts, strict=True)))
    ended = started + pd.Timedelta(minutes=STAGED_MINUTES)
    labels = rows.assign(participant_id="frames", started_at=started, ended_at=ended, entered_at=0)
    return Lake.open(folder / "lake"), labels


def outcomes(
    lake: Lake, labels: pd.DataFrame, models: Mapping[str, PhraseModel]
) -> Iterator[pd.DataFrame]:
    """Each labelled, observed photo with its `truth` and the model's `name`."""
    for recording, all_labels in labels.groupby("participant_id"):
        read = {table: lake.read(table, recording) for table in READS if table != "labels"}
        for day in sorted(set(read["photos"]["day"])):
            tables = {table: rows[rows["day"] == day] for table, rows in read.items()}
            photos = DayClassifier(tables, LifestyleSettings().max_gap_minutes)
            is_test = recording == "frames" or held_out.is_held_out_day(recording, day)
            for (kind, labeller), own in all_labels.groupby(["kind", "labeller"]):
                if kind in models:
                    rows = photos.classify(own[:0], models[kind])
                    rows = rows.assign(truth=label_at(rows["taken_at"], own), is_test=is_test)
                    yield rows.assign(kind=kind, labeller=labeller).dropna(subset="truth")


def accuracies(rows: pd.DataFrame) -> str:
    right = (rows["name"] == rows["truth"]).groupby(
        [rows["kind"], rows["labeller"], rows["participant_id"]]
    )
    return right.agg(photos="size", accuracy="mean").round(3).to_string()


def indoors_csv(data: Path, lake: Lake) -> pd.DataFrame:
    """narrative_day's own labels of the setting, in which a car is outdoors."""
    photos = lake.read("photos", "p001")
    settings = pd.read_csv(data / "narrative_day" / "indoors.csv", index_col="file")["setting"]
    return photos.assign(
        value=[settings.get(Path(path).name) for path in photos["path"]],
        started_at=photos["taken_at"],
        ended_at=photos["taken_at"],
    ).assign(kind="setting", labeller="indoors.csv", entered_at=0)


def main(data: Path, folder: Path) -> None:
    photos, cache = labelled_photos(data), folder / "embeddings"
    days = real_lake(data, folder / "real-1")[0]
    labels = pd.concat([spans(data), indoors_csv(data, days).dropna(subset="value")])
    design = photos[~photos["is_held_out"]]
    models = trained(design, cache)
    frames = outcomes(*staged_frames(data, folder / "activity-frames", photos), models)
    test = pd.concat([*frames, *outcomes(days, labels, models)], ignore_index=True).query("is_test")
    print("Held out", accuracies(test), sep="\n")
    for (kind, labeller), own in test.query("kind != 'setting'").groupby(["kind", "labeller"]):
        right = (own["name"] == own["truth"]).groupby(own["truth"])
        print(kind, labeller, right.agg(photos="size", recall="mean").round(2).T.to_string())

    parts: dict[str, list[pd.DataFrame]] = {"": [], ", without movement": []}
    for wearer in ("p001", "autographer"):
        models = trained(design[design["unit"] != wearer], cache)
        own = labels[labels["participant_id"].replace(WEARERS) == wearer]
        parts[""] += outcomes(days, own, models)
        still = replace(models["activity"], movement_weights=0.0)
        parts[", without movement"] += outcomes(days, own, {"activity": still})
    for name, some in parts.items():
        rows = pd.concat(some, ignore_index=True).query("not is_test")
        print(f"Design days, each wearer left out of training{name}", accuracies(rows), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    main(**vars(parser.parse_args()))
