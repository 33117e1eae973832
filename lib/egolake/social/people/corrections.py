"""Coders' corrections, which name points in photos, applied to whatever faces are there now."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.core.runs import groups_of

STATUSES = ("person", "not_a_person", "wearer")


@dataclass(frozen=True)
class Correction:
    kind: str
    faces: np.ndarray
    """Positions of the faces that it names."""
    sides: np.ndarray
    """Faces on different sides are different people. A mark is for side 0."""
    id: str = ""

    def opposed(self, labels: np.ndarray) -> list[tuple[list[int], list[int]]]:
        """The labels of its faces, for each pair of sides."""
        sides = [np.unique(labels[self.faces[side]]).tolist() for side in groups_of(self.sides)]
        return list(combinations(sides, 2))


def locate(corrections: pd.DataFrame, faces: pd.DataFrame) -> list[Correction]:
    """The corrections, oldest first. A point with no face under it waits for one."""
    if corrections.empty:
        return []
    hits = faces_under(corrections, faces[["photo_id", *BOX]].assign(face=np.arange(len(faces))))
    return [
        Correction(kind, rows["face"].to_numpy(), rows["side"].to_numpy(), name)
        for (_, name, kind), rows in hits.groupby(["entered_at", "correction_id", "kind"])
    ]


def divide_sets(
    set_of: np.ndarray, embeddings: np.ndarray, corrections: list[Correction]
) -> np.ndarray:
    """Each face's set, after cutting the sets that a correction's sides run through.

    Faces that it does not name follow the named face that they are most like.
    """
    set_of = set_of.copy()
    for split in corrections:
        for named in groups_of(set_of[split.faces]):
            anchors, sides = split.faces[named], split.sides[named]
            if np.ptp(sides):
                faces = np.flatnonzero(set_of == set_of[anchors[0]])
                side_of = sides[(embeddings[faces] @ embeddings[anchors].T).argmax(axis=1)]
                side_of[np.searchsorted(faces, anchors)] = sides
                for side in np.unique(side_of)[1:]:
                    set_of[faces[side_of == side]] = set_of.max() + 1
    return set_of


def apply_merges(
    cluster_of: np.ndarray, frames: np.ndarray, corrections: list[Correction]
) -> np.ndarray:
    """Each face's cluster after the merges. A later split, or a shared photo, prevents one.

    The larger cluster keeps its label.
    """
    cluster_of = cluster_of.copy()
    for position, merge in enumerate(corrections):
        if merge.kind != "merge":
            continue
        sizes = np.bincount(cluster_of)
        joined: list[int] = []
        for gone in sorted(np.unique(cluster_of[merge.faces]), key=lambda label: -sizes[label]):
            for kept in joined:
                if _may_join(kept, gone, cluster_of, frames, corrections[position + 1 :]):
                    cluster_of[cluster_of == gone] = kept
                    break
            else:
                joined.append(gone)
    return cluster_of


def _may_join(
    one: int, other: int, cluster_of: np.ndarray, frames: np.ndarray, later: list[Correction]
) -> bool:
    share_photo = np.isin(frames[cluster_of == one], frames[cluster_of == other]).any()
    return not share_photo and not _are_parted(one, other, cluster_of, later)


def _are_parted(one: int, other: int, cluster_of: np.ndarray, later: list[Correction]) -> bool:
    return any(
        (one in these and other in those) or (other in these and one in those)
        for correction in later
        for these, those in correction.opposed(cluster_of)
    )


def marked_statuses(cluster_of: np.ndarray, corrections: list[Correction]) -> dict[int, str]:
    """The latest status that a coder gave to each cluster that has one."""
    return {
        label: correction.kind
        for correction in corrections
        if correction.kind in STATUSES
        for label in cluster_of[correction.faces[correction.sides == 0]].tolist()
    }


def clusters_after_corrections(
    person_faces: pd.DataFrame, corrections: list[Correction]
) -> np.ndarray:
    """Each face's cluster once the corrections are applied to the people that the lake has.

    It needs no clustering, so what is split off stands alone, where a run may find it company.
    """
    cluster_of = pd.factorize(person_faces["person_id"])[0]
    tracks = pd.factorize(person_faces["track_id"])[0]
    for correction in corrections:
        for named in groups_of(cluster_of[correction.faces]):
            anchors, sides = correction.faces[named], correction.sides[named]
            if np.ptp(sides):
                side_of_track = np.full(len(tracks), np.bincount(sides).argmax())
                side_of_track[tracks[anchors]] = sides
                side_of = side_of_track[tracks]
                side_of[anchors] = sides
                is_own = cluster_of == cluster_of[anchors[0]]
                cluster_of[is_own] = cluster_of.max() + 1 + side_of[is_own]
    return apply_merges(cluster_of, pd.factorize(person_faces["photo_id"])[0], corrections)


def unapplied(corrections: pd.DataFrame, person_faces: pd.DataFrame) -> pd.DataFrame:
    """One wearer's corrections that have no effect, with the `reason`.

    One that a later correction overrules is not among them.
    """
    located = locate(corrections, person_faces)
    cluster_of = clusters_after_corrections(person_faces, located)
    rows = corrections.drop_duplicates("correction_id").set_index("correction_id")
    reasons = pd.Series("its faces are no longer found", rows.index, object)
    for position, correction in enumerate(located):
        if 0 in correction.sides and (correction.kind != "split" or np.ptp(correction.sides)):
            reasons[correction.id] = None
        if correction.kind == "merge":
            pairs = list(combinations(np.unique(cluster_of[correction.faces]), 2))
            later = located[position + 1 :]
            if pairs and not any(_are_parted(*pair, cluster_of, later) for pair in pairs):
                reasons[correction.id] = "they are seen together in a photo"
    return rows[["kind", "entered_at"]].assign(reason=reasons).dropna().reset_index()
