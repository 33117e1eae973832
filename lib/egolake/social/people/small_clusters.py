"""Gives a friend their odd photos: a face from below or mid-laugh can look like a stranger's."""

import numpy as np

from egolake.core.runs import groups_of

MOST_FACES = 4
"""Someone with no more faces than this in the whole study may be another's odd photos."""
AROUND_SECONDS = 30 * 60
LENIENCE = 1.5


def merge_small_clusters(
    cluster_of: np.ndarray,
    set_of: np.ndarray,
    embeddings: np.ndarray,
    frames: np.ndarray,
    seconds: np.ndarray,
    threshold: float,
) -> np.ndarray:
    """Each face's cluster, for faces in order of time.

    A rarely seen face-set joins the one person who is seen both before and after it, when nobody
    else is around, it is alone in its photos, and the two are at least somewhat alike.
    """
    is_small = np.bincount(cluster_of)[cluster_of] <= MOST_FACES
    is_alone = np.bincount(frames)[frames] == 1
    regular, small = np.flatnonzero(~is_small), np.flatnonzero(is_small)
    times, adopted = seconds[regular], cluster_of.copy()
    for own in (small[group] for group in groups_of(set_of[small])):
        start, end = seconds[own[[0, -1]]]
        first, after = np.searchsorted(times, [start - AROUND_SECONDS, end + AROUND_SECONDS])
        around = regular[first:after]
        if not is_alone[own].all() or len(set(cluster_of[around])) != 1:
            continue
        distance = 1 - embeddings[own].mean(axis=0) @ embeddings[around].mean(axis=0)
        if times[first] < start and end < times[after - 1] and distance <= LENIENCE * threshold:
            adopted[own] = cluster_of[around[0]]
    return adopted
