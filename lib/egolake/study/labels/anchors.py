"""Keeps labels on their photos when a time zone or a clock is corrected."""

import pandas as pd

from egolake.lake.store import Lake
from egolake.study.labels.rows import label_id

_EDGES = {"first": "started_at", "last": "ended_at"}


def anchored(labels: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """One participant's labels, each of which covers a photo, with its first and its last."""
    photos = photos.sort_values(["taken_at", "photo_id"])
    first = photos.iloc[photos["taken_at"].searchsorted(labels["started_at"])]
    last = photos.iloc[photos["taken_at"].searchsorted(labels["ended_at"], "right") - 1]
    return labels.assign(
        first_photo_id=first["photo_id"].array,
        first_photo_at=first["taken_at"].array,
        last_photo_id=last["photo_id"].array,
        last_photo_at=last["taken_at"].array,
    )


def follow_photos(lake: Lake) -> int:
    """Moves labels as far as their photos have moved, and returns how many it moved."""
    count = 0
    readers = lake.readers("files", ["photo_id", "taken_at"])
    for participant_id, labels in lake.read("labels").groupby("participant_id"):
        if participant_id not in readers:
            continue
        files = readers[participant_id]().dropna()
        times = files.drop_duplicates("photo_id").set_index("photo_id")["taken_at"]
        moved = _moved(labels, times)
        if len(moved):
            # A file imported again now says the same as its moved labels, and must add nothing.
            ids = pd.Series(map(label_id, moved.to_dict("records")), moved.index)
            is_free = ~ids.isin(labels["label_id"]) & ~ids.duplicated()
            renamed = moved.assign(label_id=ids.where(is_free, moved["label_id"]))
            lake.update("labels", "label_id", moved["label_id"].tolist(), renamed)
            count += len(moved)
    return count


def _moved(labels: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    first, last = (
        times.reindex(labels[f"{edge}_photo_id"]).set_axis(labels.index)
        - labels[f"{edge}_photo_at"]
        for edge in _EDGES
    )
    # An edge whose photo is deleted goes with the other, and so does one that would overtake it.
    first = first.fillna(last).fillna(pd.Timedelta(0))
    last = last.where(labels["ended_at"] + last >= labels["started_at"] + first, first)
    moved = labels.copy()
    for (edge, column), shift in zip(_EDGES.items(), (first, last), strict=True):
        moved[column] += shift
        moved[f"{edge}_photo_at"] += shift
    return moved[(first != pd.Timedelta(0)) | (last != pd.Timedelta(0))]
