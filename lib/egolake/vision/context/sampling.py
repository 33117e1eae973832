"""Which photos to embed, and how the rest borrow from them. Times are sorted seconds."""

import numpy as np
from scipy.special import softmax

from egolake.core.runs import unit_rows

SHORTEST_WAIT, LONGEST_WAIT = 110, 480
"""Seconds from one embedded photo to the next: in a wholly new scene, and in the same one."""
NEW_SCENE = 0.6
"""The cosine distance between scene features from which a scene is wholly new."""
REACH_SECONDS, LIKENESS = 240, 0.1
"""An embedded photo counts 1/e as much when it is this far away, or this much less alike."""
NEIGHBOURS = 3


def choose(seconds: np.ndarray, scenes: np.ndarray, has_faces: np.ndarray) -> np.ndarray:
    """Positions of the photos to embed. The wait is shorter the more the scene has changed.

    It is shortest for the first face in a while, which may be on a screen or in a mirror.
    """
    scenes = unit_rows(scenes)
    chosen = [0] if len(seconds) else []
    for position in range(1, len(seconds)):
        change = 1 - (scenes[chosen[-NEIGHBOURS:]] @ scenes[position]).max()
        wait = np.interp(change, [0, NEW_SCENE], [LONGEST_WAIT, SHORTEST_WAIT])
        if has_faces[position] and not has_faces[chosen[-NEIGHBOURS:]].any():
            wait = SHORTEST_WAIT / 4
        if seconds[position] - seconds[chosen[-1]] >= wait:
            chosen.append(position)
    return np.array(chosen, int)


def spread(
    values: np.ndarray, chosen: np.ndarray, seconds: np.ndarray, scenes: np.ndarray
) -> np.ndarray:
    """For every photo, the mean of the chosen photos' rows that are near and look alike."""
    scenes = unit_rows(scenes)
    after = np.searchsorted(chosen, np.arange(len(seconds)))
    near = after[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS)
    exists, near = (near >= 0) & (near < len(chosen)), near.clip(0, len(chosen) - 1)
    alike = np.column_stack([(scenes * scenes[chosen[each]]).sum(axis=1) for each in near.T])
    apart = np.abs(seconds[:, None] - seconds[chosen[near]])
    weights = softmax(np.where(exists, alike / LIKENESS - apart / REACH_SECONDS, -np.inf), axis=1)
    mixed = np.zeros((len(seconds), values.shape[1]), values.dtype)
    for weight, each in zip(weights.T, near.T, strict=True):
        mixed += weight[:, None] * values[each]
    return mixed
