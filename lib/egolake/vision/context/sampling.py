"""Which photos to embed, and how the others borrow their embeddings. Times are sorted seconds."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from egolake.core.runs import groups_of, unit_rows

SHORTEST_WAIT, LONGEST_WAIT = 110, 480
"""Seconds from one candidate to the next: in a wholly new scene, and in the same one."""
NEW_SCENE = 0.6
"""The cosine distance between scene features from which a scene is wholly new."""
STRIDE = 4
"""One candidate in this many is always embedded. The others are embedded only where in doubt."""
SAME_SUBJECT = 0.7
"""The cosine between two embeddings from which they show one kind of thing, such as streets."""
UNLIKE_BOTH = 0.1
"""A scene is new if it differs from both neighbours this much more than they do from each other."""
LONGEST_SKIP_SECONDS, LONGEST_GAP_SECONDS = 600, 180
"""No candidate is skipped between embeddings further apart, or across a longer gap in photos."""
REACH_SECONDS, LIKENESS = 240, 0.1
"""An embedded photo counts 1/e as much when it is this far away, or this much less alike."""
NEIGHBOURS = 3


def sample(
    seconds: np.ndarray,
    scenes: np.ndarray,
    has_faces: np.ndarray,
    embed: Callable[[list[int]], Sequence[np.ndarray]],
    part: int = 0,
    parts: int = 1,
) -> dict[int, np.ndarray]:
    """Embeddings of some of a day's photos, by position. The parts together give the whole sample.

    Between two embedded candidates, the middle one is embedded too as long as there is doubt.
    """
    scenes = unit_rows(scenes)
    chosen = _candidates(seconds, scenes, has_faces)
    found: dict[int, np.ndarray] = {}

    def is_in_doubt(run: list[int]) -> bool:
        first, *inner, last = run
        likeness = (scenes[run, None] * scenes[[first, last]]).sum(axis=2)
        return bool(inner) and (
            found[first] @ found[last] < SAME_SUBJECT
            or likeness[0, 1] - likeness.max(axis=1).min() > UNLIKE_BOTH
            or (has_faces[inner].any() and not has_faces[[first, last]].all())
            or seconds[last] - seconds[first] > LONGEST_SKIP_SECONDS
            or np.diff(seconds[first : last + 1]).max() > LONGEST_GAP_SECONDS
        )

    ends = sorted({*range(0, len(chosen), STRIDE), len(chosen) - 1})
    start, stop = (len(ends) * each // parts for each in (part, part + 1))
    if start == stop:
        return {}
    # The next part's first photo is needed to judge this part's last run.
    wanted = [chosen[at] for at in ends[start : stop + 1]]
    runs = [chosen[first : last + 1] for first, last in pairwise(ends[start : stop + 1])]
    while wanted:
        found.update(zip(wanted, embed(wanted), strict=True))
        doubted = [(run, (len(run) - 1) // 2) for run in runs if is_in_doubt(run)]
        wanted = [run[middle] for run, middle in doubted]
        runs = [half for run, middle in doubted for half in (run[: middle + 1], run[middle:])]
    if stop < len(ends):
        del found[chosen[ends[stop]]]
    return found


def _candidates(seconds: np.ndarray, scenes: np.ndarray, has_faces: np.ndarray) -> list[int]:
    """The photos that may be embedded. The more the scene has changed, the shorter the wait.

    It is shortest for the first face in a while, which may be on a screen or in a mirror.
    """
    chosen = [0]
    for position in range(1, len(seconds)):
        change = 1 - (scenes[chosen[-NEIGHBOURS:]] @ scenes[position]).max()
        wait = np.interp(change, [0, NEW_SCENE], [LONGEST_WAIT, SHORTEST_WAIT])
        if has_faces[position] and not has_faces[chosen[-NEIGHBOURS:]].any():
            wait = SHORTEST_WAIT / 4
        if seconds[position] - seconds[chosen[-1]] >= wait:
            chosen.append(position)
    return chosen


def spread(
    embeddings: np.ndarray, chosen: np.ndarray, seconds: np.ndarray, scenes: Sequence[np.ndarray]
) -> np.ndarray:
    """For every photo, the mean of the embedded photos that are near and look alike.

    It takes the photos between two embedded ones at a time, so a fast camera needs little memory.
    """
    mixed = np.empty((len(seconds), embeddings.shape[1]), np.float32)
    known = unit_rows(np.stack([scenes[at] for at in chosen]))
    following = np.searchsorted(chosen, np.arange(len(seconds)))
    for own in groups_of(following):
        near = slice(max(following[own[0]] - NEIGHBOURS, 0), following[own[0]] + NEIGHBOURS)
        # Unlike a matrix product, einsum gives the same digits on any number of threads.
        alike = np.einsum("if,kf->ik", unit_rows(np.stack([scenes[at] for at in own])), known[near])
        apart = np.abs(seconds[own, None] - seconds[chosen[near]])
        weights = softmax(alike / LIKENESS - apart / REACH_SECONDS, axis=1).astype(np.float32)
        mixed[own] = unit_rows(np.einsum("ik,kf->if", weights, embeddings[near]))
    return mixed
