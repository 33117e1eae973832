"""A day's usable photos, as the series that models read, and classified by labels and a model."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of, split_at_gaps
from egolake.core.step import Frames
from egolake.lifestyle.movement import movement
from egolake.lifestyle.phrase_model import CONTEXT, MOVEMENT
from egolake.lifestyle.ticks import SECONDS
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Scorer, Series
from egolake.vision.context.step import photo_contexts

FEATURE_COLUMNS = {"scenes": ("photo_id", "features"), "contexts": ("photo_id", "embedding")}
READS = {
    "photos": ("photo_id", "taken_at", "utc_offset_minutes", "is_usable"),
    **FEATURE_COLUMNS,
    "surroundings": ("photo_id", "is_worn"),
    "labels": ("kind", "value", "started_at", "ended_at", "entered_at"),
}


class DayClassifier:
    """Classifies one day's usable photos by labels and a model."""

    def __init__(self, tables: Frames, max_gap_minutes: float) -> None:
        self._tables, self._max_gap = tables, max_gap_minutes
        self._photos = usable_in_order(tables["photos"])

    def classify(self, labels: pd.DataFrame, model: Scorer | None) -> pd.DataFrame:
        """The photos in order, with `name`, `model_name`, `source` and the model's other columns.

        A label overrides the model. Photos of non-wear are left out unless they have a label.
        """
        photos = self._photos
        coded, own = label_at(photos["taken_at"], labels), None
        if model is not None and len(photos):
            found = model.predict(self._series).set_axis(photos.index)
            own, photos = found.pop("prediction").to_numpy(), photos.join(found)
        worn = photos["photo_id"].isin(self._tables["surroundings"].query("is_worn")["photo_id"])
        photos = photos.assign(
            name=coded.where(coded.notna() | ~worn, own),
            model_name=own,
            source=coded.notna().map({True: "label", False: "model"}),
        )
        return photos.dropna(subset="name").reset_index(drop=True)

    @cached_property
    def _series(self) -> list[Series]:
        features = day_features(self._photos, self._tables)
        return [each for _, each in stretches(self._photos["taken_at"], features, self._max_gap)]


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
    """For each run of photos with no long gap: their positions, and their features and times."""
    seconds = seconds_of(times)
    for rows in split_at_gaps(seconds, max_gap_minutes * 60):
        own = {name: values[rows] for name, values in features.items()}
        yield rows, own | {SECONDS: (seconds[rows] - seconds[rows[0]])[:, None]}
