"""Keeps people's ids from run to run, although every run clusters afresh."""

from collections.abc import Collection, Mapping

import pandas as pd

from egolake.core.boxes import BOX, corners, overlap

MIN_OVERLAP = 0.3
"""Intersection over union at which two detectors' boxes are the same face."""

Merged = dict[str, tuple[str, str]]
"""For an id retired by a merge: a face of that person, and a face of the person they joined."""
IdMatches = list[tuple[int, str]]
"""Pairs of a cluster and an id that it could take, the best first."""


def carry_over_ids(
    participant_id: str,
    faces: pd.DataFrame,
    previous: pd.DataFrame,
    issued: Collection[str],
    merged: Merged,
) -> dict[int, str]:
    """An id for each `cluster` of `faces`: that of the `previous` person it shares most faces with.

    Someone who was `merged` into another person and is separated again gets their id back.
    Other clusters get numbers above all ids ever `issued`, in the order in which they appear.
    """
    pairs = _pairs_by_shared_faces(faces, previous)
    separated, others = _retired_ids(faces, dict(reversed(pairs)), merged)
    ids: dict[int, str] = {}
    taken = set()
    for cluster, person_id in [*separated, *pairs, *others]:
        if cluster not in ids and person_id not in taken:
            ids[cluster] = person_id
            taken.add(person_id)
    number = max((int(person_id.rpartition("-P")[2]) for person_id in issued), default=0)
    for cluster in faces["cluster"].unique():
        if cluster not in ids:
            number += 1
            ids[cluster] = f"{participant_id}-P{number:03d}"
    return ids


def renamed_faces(previous: pd.DataFrame, faces: pd.DataFrame) -> pd.DataFrame:
    """The new `photo_id` and `face_id`, by old face id, of faces whose photo has a new id.

    A manifest or a new file name can change a photo's id, but its faces keep exactly their boxes.
    Two boxes can also be equal by chance, so at least half of a person's lost faces must be found.
    """
    lost, new = (
        ours[~ours["photo_id"].isin(theirs["photo_id"])].drop_duplicates(BOX, keep=False)
        for ours, theirs in ((previous, faces), (faces, previous))
    )
    pairs = lost[["person_id", "face_id", *BOX]].merge(
        new[["photo_id", "face_id", *BOX]], "left", on=BOX, suffixes=("_was", "")
    )
    is_found = pairs["face_id"].notna()
    is_found &= is_found.groupby(pairs["person_id"]).transform("mean") >= 0.5
    return pairs[is_found].set_index("face_id_was")[["photo_id", "face_id"]]


def newly_merged(person_faces: pd.DataFrame, previous: pd.DataFrame) -> Merged:
    """The `previous` people whose faces now have another person's id."""
    gone = set(previous["person_id"].unique()) - set(person_faces["person_id"].unique())
    if not gone:
        return {}
    now = person_faces.set_index("face_id")["person_id"]
    kept = previous[previous["face_id"].isin(now.index)].sort_values(["width", "face_id"])
    largest = dict(zip(kept["person_id"], kept["face_id"], strict=True))
    return {
        person_id: (largest[person_id], largest[now[largest[person_id]]])
        for person_id in gone & largest.keys()
        if now[largest[person_id]] in largest
    }


def _retired_ids(
    faces: pd.DataFrame, previous_id: Mapping[int, str], merged: Merged
) -> tuple[IdMatches, IdMatches]:
    """The retired ids whose cluster has just separated from the one it joined, and the others."""
    named = faces[faces["face_id"].isin([face_id for both in merged.values() for face_id in both])]
    cluster_of = dict(zip(named["face_id"], named["cluster"], strict=True))
    separated: IdMatches = []
    others: IdMatches = []
    for person_id, both in merged.items():
        own, joined = (cluster_of.get(face_id, -1) for face_id in both)
        if own >= 0:
            were_one = joined in previous_id and previous_id.get(own) == previous_id[joined]
            (separated if were_one and own != joined else others).append((own, person_id))
    return separated, others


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
