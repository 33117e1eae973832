"""Cohesion on held-out captions and photos: python benchmarks/cohesion.py DATA LAKE CACHE

LAKE holds the streams and narrative_day. Intervals resample captions, web photos, and hours of
the recordings.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from egolake.cohesion.model import CohesionPredictor
from egolake.cohesion.task import COMPARED
from egolake.lake.store import Lake
from egolake.training.configurations import find_configuration
from egolake.training.examples import Example
from egolake.training.metrics import with_intervals
from egolake.training.registry.models import load_starter
from egolake.training.scoring import shown
from tools.starters.cohesion import TASK, arguments, captions
from tools.starters.cohesion_photos import labelled_photos
from tools.starters.publishing import fitted


def on_captions(starter: CohesionPredictor, data: Path, cache: Path) -> None:
    texts, truth = captions(data, "valid", cache)
    for name, scores in {
        "The starter's context branch": starter.regressions["context"].predict(texts),
        "The mean of the training captions": captions(data, "train", cache)[1].mean(),
    }.items():
        errors = (scores - truth) ** 2
        margin = 1.96 * errors.std() / np.sqrt(len(errors))
        print(f"{name}, on {len(errors)} captions: mse {errors.mean():.3f} ± {margin:.3f}")


def outcomes(model: CohesionPredictor, photos: pd.DataFrame) -> pd.DataFrame:
    found = model.predict(photos["features"].tolist()).set_axis(photos.index)
    return found.assign(truth=photos["cohesion"], participant_id=photos["unit"])


def report(name: str, found: pd.DataFrame, column: str) -> None:
    score = with_intervals(found.assign(prediction=found[column]), TASK.metrics)
    cells = (f"{metric} {shown(score[metric])}" for metric in ("mse", "rank_correlation"))
    print(f"  {name:<20}{len(found):>4} photos", *cells, flush=True)


def on_photos(starter: CohesionPredictor, photos: pd.DataFrame) -> None:
    train, test = photos[~photos["is_held_out"]], photos[photos["is_held_out"]]
    found = outcomes(starter, test)
    print("The starter")
    for name, own in {"all": found, **dict(iter(found.groupby(test["source"])))}.items():
        report(name, own, "prediction")
        report(f"{name}, the mean", own, "mean")

    examples = (Example(row.unit, row.features, row.cohesion) for row in train.itertuples())
    model = fitted(TASK, examples, find_configuration(TASK)[1])
    complete = outcomes(model, test).dropna()
    print(f"`egolake train cohesion` on {len(train)} photos; those that have every branch")
    print("  weights", dict(zip(model.regressions, model.grid_weights.round(2), strict=True)))
    for name in COMPARED:
        report(name, complete, name)
    report("the starter", found.loc[complete.index], "prediction")


def main(data: Path, lake: Lake, cache: Path) -> None:
    starter = load_starter("cohesion")
    on_captions(starter, data, cache)
    on_photos(starter, labelled_photos(data, lake))


if __name__ == "__main__":
    main(*arguments(__doc__))
