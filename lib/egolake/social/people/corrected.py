"""What corrections do to the people whom the lake has now, without waiting for the next run."""

from itertools import combinations

import numpy as np
import pandas as pd

from egolake.social.people.corrections import Correction, apply_merges, are_split, locate
from egolake.social.people.person_faces import individuals, is_identified, track_groups

MOSTLY_JOINED = 0.9
"""A merge has had its effect if this share of its faces are together. The rest may be errors."""


def clusters_after_corrections(
    person_faces: pd.DataFrame, corrections: list[Correction]
) -> np.ndarray:
    """Each face's cluster once the corrections are applied to the people that the lake has.

    This does not cluster again, so faces that are split off stay by themselves until the next
    run. An unidentified face set is a cluster of its own.
    """
    cluster_of = pd.factorize(individuals(person_faces))[0]
    groups = track_groups(person_faces)
    for correction in corrections:
        for anchors, sides in correction.conflicts(cluster_of):
            side_of_group = np.full(len(groups), np.bincount(sides).argmax())
            side_of_group[groups[anchors]] = sides
            side_of = side_of_group[groups]
            side_of[anchors] = sides
            is_own = cluster_of == cluster_of[anchors[0]]
            cluster_of[is_own] = cluster_of.max() + 1 + side_of[is_own]
    photo_of = pd.factorize(person_faces["photo_id"])[0]
    return apply_merges(cluster_of, photo_of, corrections, is_identified(person_faces))


def unapplied(corrections: pd.DataFrame, person_faces: pd.DataFrame) -> pd.DataFrame:
    """One wearer's corrections that have no effect, with the `reason`.

    A correction that a later one overrules is not listed.
    """
    located = locate(corrections, person_faces)
    cluster_of = clusters_after_corrections(person_faces, located)
    is_known = is_identified(person_faces)
    rows = corrections.drop_duplicates("correction_id").set_index("correction_id")
    reasons = pd.Series("its faces are no longer found", rows.index, object)
    for position, correction in enumerate(located):
        if 0 in correction.sides and (correction.kind != "split" or np.ptp(correction.sides)):
            reasons[correction.id] = None
        if correction.kind == "relationship" and not is_known[correction.faces].any():
            reasons[correction.id] = "its faces can no longer be identified"
        if correction.kind == "merge":
            pairs = list(combinations(correction.affected_clusters(cluster_of), 2))
            sizes = np.bincount(cluster_of[correction.tracked_faces])
            later = located[position + 1 :]
            is_overruled = any(are_split(*pair, cluster_of, later) for pair in pairs)
            if pairs and sizes.max() / sizes.sum() < MOSTLY_JOINED and not is_overruled:
                reasons[correction.id] = "they are seen together in a photo"
    return rows[["kind", "entered_at"]].assign(reason=reasons).dropna().reset_index()
