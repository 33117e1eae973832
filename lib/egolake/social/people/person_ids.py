"""Keeps people's ids from night to night, although every night clusters afresh."""

from collections.abc import Collection

import pandas as pd

from egolake.core.boxes import BOX, corners, overlap

MIN_OVERLAP = 0.3
"""Intersection over union at which two detectors' boxes are the same face."""


def carry_ids(
    participant_id: str, faces: pd.DataFrame, previous: pd.DataFrame, issued: Collection[str]
) -> dict[int, str]:
    """An id for each `cluster` of `faces`: that of the `previous` person it shares most faces with.

    Other clusters get numbers above all ids ever `issued`, in the order in which they appear.
    """
    ids: dict[int, str] = {}
    taken = set()
    for cluster, person_id in _pairs_by_shared_faces(faces, previous):
        if cluster not in ids and person_id not in taken:
            ids[cluster] = person_id
            taken.add(person_id)
    number = max((int(person_id.rpartition("-P")[2]) for person_id in issued), default=0)
    for cluster in faces["cluster"].unique():
        if cluster not in ids:
            number += 1
            ids[cluster] = f"{participant_id}-P{number:03d}"
    return ids


def _pairs_by_shared_faces(faces: pd.DataFrame, previous: pd.DataFrame) -> list[tuple[int, str]]:
    if previous.empty:
        return []
    pairs = faces[["photo_id", *BOX, "cluster"]].merge(
        previous[["photo_id", *BOX, "person_id"]], on="photo_id", suffixes=("", "_was")
    )
    now, was = (pairs[[side + end for side in BOX]].to_numpy(float) for end in ("", "_was"))
    is_same = overlap(corners(now), corners(was)) >= MIN_OVERLAP
    counts = pairs[is_same].groupby(["cluster", "person_id"]).size()
    return list(counts.sort_values(ascending=False, kind="stable").index)
