"""A day's photos, each named by a coder or else by a model."""

from functools import cached_property

import pandas as pd

from egolake.core.step import Frames
from egolake.lifestyle.stretches import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Scorer, Series

READS = {
    "photos": ("photo_id", "taken_at", "utc_offset_minutes", "is_usable"),
    **FEATURE_COLUMNS,
    "surroundings": ("photo_id", "is_worn"),
    "labels": ("kind", "value", "started_at", "ended_at", "entered_at"),
}


class Day:
    """One day's usable photos, to be classified by labels and a model."""

    def __init__(self, tables: Frames, max_gap_minutes: float) -> None:
        self._tables, self._max_gap = tables, max_gap_minutes
        self._photos = usable_in_order(tables["photos"])

    def named(self, labels: pd.DataFrame, model: Scorer | None) -> pd.DataFrame:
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
