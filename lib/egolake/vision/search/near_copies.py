"""Keeps one photo of each scene."""

import numpy as np

SAME_VIEW = 0.87
"""From this cosine up, two photos of one day are near-copies however far apart they were taken.
On real days, under 1% of the pairs that are over an hour apart are this alike."""
SAME_SCENE, SCENE_SECONDS = 0.8, 1200
"""Two photos are also near-copies from this cosine, if they are this close in time."""


def best_of_each_scene(
    scores: np.ndarray, embeddings: np.ndarray, seconds: np.ndarray, limit: int, floor: float
) -> list[int]:
    """Non-maximum suppression in one day: the positions of its best photos above the floor."""
    left = np.flatnonzero(scores > floor)
    left = left[np.lexsort((seconds[left], -scores[left]))]
    kept: list[int] = []
    while len(left) and len(kept) < limit:
        best, left = left[0], left[1:]
        kept.append(best)
        is_near = np.abs(seconds[left] - seconds[best]) <= SCENE_SECONDS
        left = left[embeddings[left] @ embeddings[best] < np.where(is_near, SAME_SCENE, SAME_VIEW)]
    return kept
