"""Keeps labels on their photos when a time zone or a clock is corrected."""

from collections.abc import Collection

import pandas as pd

from egolake.lake.store import Lake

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


def follow_photos(lake: Lake, participant_ids: Collection[str] | None = None) -> int:
    """Moves labels as far as their photos have moved, and returns how many it moved.

    Only the labels of `participant_ids` are read, if they are given.
    """
    count = 0
    read_files = lake.readers("files", ["photo_id", "taken_at"])
    for participant_id, read_labels in lake.readers("labels").items():
        is_wanted = participant_ids is None or participant_id in participant_ids
        if not is_wanted or participant_id not in read_files:
            continue
        files = read_files[participant_id]().dropna()
        times = files.drop_duplicates("photo_id").set_index("photo_id")["taken_at"]
        if len(moved := _moved(read_labels(), times)):
            lake.update("labels", "label_id", moved["label_id"].tolist(), moved)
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
