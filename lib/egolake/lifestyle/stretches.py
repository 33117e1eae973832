"""A day's usable photos, cut at gaps into the series that models read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of, split_at_gaps
from egolake.core.step import Frames
from egolake.lifestyle.movement import movement
from egolake.lifestyle.phrase_model import CONTEXT, MOVEMENT
from egolake.lifestyle.ticks import SECONDS
from egolake.training.predictor import Series
from egolake.vision.context.step import photo_contexts

FEATURE_COLUMNS = {"scenes": ("photo_id", "features"), "contexts": ("photo_id", "embedding")}


def usable_in_order(photos: pd.DataFrame) -> pd.DataFrame:
    usable = photos[photos["is_usable"].astype(bool)].drop(columns="is_usable")
    return usable.sort_values(["taken_at", "photo_id"], ignore_index=True)


def day_features(photos: pd.DataFrame, tables: Frames) -> Series:
    """A row for each of a day's usable photos, of each kind of feature that the lake has."""
    features = {
        name: np.stack(tables[table].set_index("photo_id")["features"][photos["photo_id"]].tolist())
        for name, table in (("scene", "scenes"), ("objects", "objects"))
        if len(tables.get(table, ()))
    }
    contexts = photo_contexts(photos, tables["scenes"], tables["contexts"])
    if contexts is None:
        return features
    moving = movement(seconds_of(photos["taken_at"]), features["scene"])
    return {CONTEXT: contexts, **features, MOVEMENT: moving[:, None]}


def stretches(
    times: pd.Series, features: Series, max_gap_minutes: float
) -> Iterator[tuple[np.ndarray, Series]]:
    """For each unbroken stretch, its photos' positions, and their features and times."""
    seconds = seconds_of(times)
    for rows in split_at_gaps(seconds, max_gap_minutes * 60):
        own = {name: values[rows] for name, values in features.items()}
        yield rows, own | {SECONDS: (seconds[rows] - seconds[rows[0]])[:, None]}
