"""Keeps people's ids from night to night, although every night clusters afresh."""

from collections.abc import Collection, Mapping

import pandas as pd

from egolake.core.boxes import BOX, corners, overlap

MIN_OVERLAP = 0.3
"""Intersection over union at which two detectors' boxes are the same face."""

Absorbed = Mapping[str, tuple[str, str]]
"""By retired id, one of that person's faces, and one of the person whom they became part of."""
IdMatches = list[tuple[int, str]]


def carry_over_ids(
    participant_id: str,
    faces: pd.DataFrame,
    previous: pd.DataFrame,
    issued: Collection[str],
    absorbed: Absorbed | None = None,
) -> dict[int, str]:
    """An id for each `cluster` of `faces`: that of the `previous` person it shares most faces with.

    Someone who was `absorbed` into another person and comes apart again gets their id back.
    Other clusters get numbers above all ids ever `issued`, in the order in which they appear.
    """
    pairs = _pairs_by_shared_faces(faces, previous)
    parted, holders = _id_matches(faces, dict(reversed(pairs)), absorbed) if absorbed else ([], [])
    ids: dict[int, str] = {}
    taken = set()
    for cluster, person_id in [*parted, *pairs, *holders]:
        if cluster not in ids and person_id not in taken:
            ids[cluster] = person_id
            taken.add(person_id)
    number = max((int(person_id.rpartition("-P")[2]) for person_id in issued), default=0)
    for cluster in faces["cluster"].unique():
        if cluster not in ids:
            number += 1
            ids[cluster] = f"{participant_id}-P{number:03d}"
    return ids


def newly_absorbed(person_faces: pd.DataFrame, previous: pd.DataFrame) -> Absorbed:
    """The `previous` people whose faces now go by another's id."""
    if person_faces.empty or previous.empty:
        return {}
    now = person_faces.set_index("face_id")["person_id"]
    kept = previous[previous["face_id"].isin(now.index)].sort_values(["width", "face_id"])
    clearest = dict(zip(kept["person_id"], kept["face_id"], strict=True))
    return {
        person_id: (clearest[person_id], clearest[now[clearest[person_id]]])
        for person_id in clearest.keys() - set(now)
        if now[clearest[person_id]] in clearest
    }


def _id_matches(
    faces: pd.DataFrame, was: dict[int, str], absorbed: Absorbed
) -> tuple[IdMatches, IdMatches]:
    """The retired ids whose clusters have just come apart from the other's, and all the rest."""
    cluster_of = dict(zip(faces["face_id"], faces["cluster"], strict=True))
    parted: IdMatches = []
    holders: IdMatches = []
    for person_id, both in absorbed.items():
        own, other = (cluster_of.get(face_id, -1) for face_id in both)
        if own >= 0:
            has_parted = own != other and other in was and was.get(own) == was[other]
            (parted if has_parted else holders).append((own, person_id))
    return parted, holders


def _pairs_by_shared_faces(faces: pd.DataFrame, previous: pd.DataFrame) -> IdMatches:
    if previous.empty:
        return []
    pairs = faces[["photo_id", *BOX, "cluster"]].merge(
        previous[["photo_id", *BOX, "person_id"]], on="photo_id", suffixes=("", "_was")
    )
    now, was = (pairs[[side + end for side in BOX]].to_numpy(float) for end in ("", "_was"))
    is_same = overlap(corners(now), corners(was)) >= MIN_OVERLAP
    counts = pairs[is_same].groupby(["cluster", "person_id"]).size()
    return list(counts.sort_values(ascending=False, kind="stable").index)
