"""Applies coders' corrections, which name points in photos, to the faces that are there now."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.core.runs import groups_of
from egolake.social.people.person_faces import track_groups

STATUSES = ("person", "not_a_person", "wearer")
MIN_SHARE_OF_CLUSTER, MIN_SHARE_OF_CORRECTION = 0.5, 0.25
"""A merge or a status applies to a cluster if its faces there make up either of these shares."""


@dataclass(frozen=True)
class Correction:
    """One correction, with the faces that its points fall on."""

    kind: str
    faces: np.ndarray
    """Positions of those faces."""
    sides: np.ndarray
    """Faces on different sides are different people. A status applies to side 0."""
    tracked_faces: np.ndarray
    """Positions of all the faces in the tracks of side 0, of which it names only a few."""
    is_earlier: np.ndarray
    """Marks the faces up to its last day, which were probably there when it was entered."""
    id: str
    value: str | None
    """For a relationship: which one, or None to remove it."""

    @property
    def subject(self) -> np.ndarray:
        """The faces of the person whom the correction is about, which are those on side 0."""
        return self.faces[self.sides == 0]

    def affected_clusters(self, cluster_of: np.ndarray) -> np.ndarray:
        """The clusters that the correction applies to.

        The person whom the coder saw may have held a few faces of someone else. When a later
        clustering gives those to their owner, the correction must not follow them there.
        """
        labels, counts = np.unique(cluster_of[self.tracked_faces], return_counts=True)
        sizes = np.bincount(cluster_of[self.is_earlier])[labels]
        needed = np.minimum(MIN_SHARE_OF_CLUSTER * sizes, MIN_SHARE_OF_CORRECTION * counts.sum())
        return labels[counts >= needed]

    def conflicts(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Its faces and their sides, for each label that has faces on more than one side."""
        for named in groups_of(labels[self.faces]):
            if np.ptp(self.sides[named]):
                yield self.faces[named], self.sides[named]

    def labels_by_sides(self, labels: np.ndarray) -> list[tuple[list[int], list[int]]]:
        """For each pair of sides, the labels of the faces on either."""
        sides = [np.unique(labels[self.faces[side]]).tolist() for side in groups_of(self.sides)]
        return list(combinations(sides, 2))


def locate(corrections: pd.DataFrame, faces: pd.DataFrame) -> list[Correction]:
    """The corrections, oldest first. A point that is not on any face is ignored."""
    if corrections.empty:
        return []
    hits = faces_under(corrections, faces[["photo_id", *BOX]].assign(face=np.arange(len(faces))))
    groups, days = track_groups(faces), pd.factorize(faces["day"], sort=True)[0]
    located = []
    for (_, name, kind), own in hits.groupby(["entered_at", "correction_id", "kind"]):
        named, sides = own["face"].to_numpy(), own["side"].to_numpy()
        tracked_faces = np.flatnonzero(np.isin(groups, groups[named[sides == 0]]))
        tracked_faces = np.setdiff1d(tracked_faces, named[sides > 0])
        is_earlier, value = days <= days[named].max(), own["value"].iat[0]
        located.append(Correction(kind, named, sides, tracked_faces, is_earlier, name, value))
    return located


def divide_sets(
    set_of: np.ndarray, embeddings: np.ndarray, tracks: np.ndarray, corrections: list[Correction]
) -> np.ndarray:
    """Each face's set, after dividing the sets that have faces on two sides of a correction.

    A face that the correction does not name goes with the named face that it is most like, in
    its own track if that has one. An untracked face has the track -1.
    """
    set_of = set_of.copy()
    for correction in corrections:
        for anchors, sides in correction.conflicts(set_of):
            faces = np.flatnonzero(set_of == set_of[anchors[0]])
            shares_track = (tracks[faces, None] == tracks[anchors]) & (tracks[anchors] >= 0)
            similarity = embeddings[faces] @ embeddings[anchors].T + 2 * shares_track
            side_of = sides[similarity.argmax(axis=1)]
            side_of[np.searchsorted(faces, anchors)] = sides
            for side in np.unique(side_of)[1:]:
                set_of[faces[side_of == side]] = set_of.max() + 1
    return set_of


def confirmed_faces(corrections: list[Correction]) -> np.ndarray:
    """The faces that a coder has said belong to a person, recognisable or not."""
    named = [each.subject for each in corrections if each.kind in ("merge", "person")]
    return np.concatenate([np.empty(0, int), *named])


def apply_merges(
    cluster_of: np.ndarray,
    photo_of: np.ndarray,
    corrections: list[Correction],
    is_recognised: np.ndarray,
) -> np.ndarray:
    """Each face's cluster after the merges. A later split, or a shared photo, prevents one.

    The larger cluster keeps its label. Marking someone as a person also merges their
    unrecognised face sets into the largest cluster, or each would become a person of its own.
    """
    cluster_of = cluster_of.copy()
    for position, correction in enumerate(corrections):
        if correction.kind not in ("merge", "person"):
            continue
        sizes, later = np.bincount(cluster_of), corrections[position + 1 :]
        fixed = set(np.unique(cluster_of[is_recognised])) if correction.kind == "person" else set()
        named = correction.affected_clusters(cluster_of)
        joined: list[int] = []
        for gone in sorted(named, key=lambda label: (label not in fixed, -sizes[label])):
            for kept in () if gone in fixed else joined:
                if _may_join(kept, gone, cluster_of, photo_of, later):
                    cluster_of[cluster_of == gone] = kept
                    break
            else:
                joined.append(gone)
    return cluster_of


def _may_join(
    one: int, other: int, cluster_of: np.ndarray, photo_of: np.ndarray, later: list[Correction]
) -> bool:
    share_photo = np.isin(photo_of[cluster_of == one], photo_of[cluster_of == other]).any()
    return not share_photo and not are_split(one, other, cluster_of, later)


def are_split(one: int, other: int, cluster_of: np.ndarray, later: list[Correction]) -> bool:
    """Whether one of those corrections says that the two clusters are different people."""
    return any(
        (one in these and other in those) or (other in these and one in those)
        for correction in later
        for these, those in correction.labels_by_sides(cluster_of)
    )


def marked_statuses(cluster_of: np.ndarray, corrections: list[Correction]) -> dict[int, str]:
    """The latest status that a coder gave to each cluster that has one."""
    return {
        label: correction.kind
        for correction in corrections
        if correction.kind in STATUSES
        for label in correction.affected_clusters(cluster_of).tolist()
    }


def outcomes(
    cluster_of: np.ndarray, is_moved: np.ndarray, corrections: list[Correction]
) -> np.ndarray:
    """For each face of a person whom a correction is about: `moved` or `kept`. Otherwise None.

    `is_moved` marks the faces that merges and marks changed. The splits are added here.
    """
    is_checked, is_moved = np.zeros(len(cluster_of), bool), is_moved.copy()
    for correction in corrections:
        is_checked[correction.subject] = True
        if correction.kind == "split":
            is_moved[correction.faces[correction.sides > 0]] = True
    is_checked = np.isin(cluster_of, cluster_of[is_checked])
    return np.select([is_moved, is_checked], ["moved", "kept"], np.array(None))


def relationships(
    cluster_of: np.ndarray, is_known: np.ndarray, corrections: list[Correction]
) -> dict[int, str | None]:
    """The latest relationship of each cluster that has one.

    It goes to the cluster with most of the named faces, so a face taken out does not carry it.
    """
    return {
        int(np.bincount(cluster_of[named]).argmax()): correction.value
        for correction in corrections
        if correction.kind == "relationship"
        and len(named := correction.faces[is_known[correction.faces]])
    }
