"""A day's photos, each named by a coder or else by a model."""

import pandas as pd

from egolake.core.step import Frames
from egolake.lifestyle.stretches import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Scorer

READS = {
    "photos": ("photo_id", "taken_at", "utc_offset_minutes", "is_usable"),
    **FEATURE_COLUMNS,
    "surroundings": ("photo_id", "is_worn"),
    "labels": ("kind", "value", "started_at", "ended_at", "entered_at"),
}


def named_photos(
    tables: Frames, labels: pd.DataFrame, model: Scorer | None, max_gap_minutes: float
) -> pd.DataFrame:
    """In order, with `name`, `model_name` and `source`. Only a coder names an unworn camera's."""
    photos = usable_in_order(tables["photos"])
    coded, own = label_at(photos["taken_at"], labels), None
    if model is not None and len(photos):
        found = stretches(photos["taken_at"], day_features(photos, tables), max_gap_minutes)
        own = model.predict([series for _, series in found])["prediction"].to_numpy()
    worn = photos["photo_id"].isin(tables["surroundings"].query("is_worn")["photo_id"])
    photos = photos.assign(
        name=coded.where(coded.notna() | ~worn, own),
        model_name=own,
        source=coded.notna().map({True: "label", False: "model"}),
    )
    return photos.dropna(subset="name").reset_index(drop=True)
