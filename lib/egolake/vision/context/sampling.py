"""Chooses the photos to embed, and interpolates the others' embeddings. Times are in seconds."""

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
"""One candidate in this many is always embedded. The others are skipped where that is safe."""
SAME_SUBJECT = 0.7
"""The cosine between two embeddings from which they show one kind of thing, such as streets."""
UNLIKE_BOTH = 0.1
"""A scene is new if it differs from both neighbours this much more than they do from each other."""
LONGEST_SKIP_SECONDS, LONGEST_GAP_SECONDS = 600, 180
"""No candidate is skipped between embeddings further apart, or across a longer gap in photos."""
DECAY_SECONDS, DECAY_SIMILARITY = 240, 0.1
"""An embedded photo's weight falls to 1/e at this distance in time, or in scene similarity."""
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

    It bisects: if the candidates between two embedded ones may show something else, the middle one
    is embedded too.
    """
    scenes = unit_rows(scenes)
    chosen = _candidates(seconds, scenes, has_faces)
    found: dict[int, np.ndarray] = {}

    def may_differ(run: list[int]) -> bool:
        first, *inner, last = run
        similarity = (scenes[run, None] * scenes[[first, last]]).sum(axis=2)
        return bool(inner) and (
            found[first] @ found[last] < SAME_SUBJECT
            or similarity[0, 1] - similarity.max(axis=1).min() > UNLIKE_BOTH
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
        bisected = [(run, (len(run) - 1) // 2) for run in runs if may_differ(run)]
        wanted = [run[middle] for run, middle in bisected]
        runs = [half for run, middle in bisected for half in (run[: middle + 1], run[middle:])]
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


def interpolate(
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
        logits = alike / DECAY_SIMILARITY - apart / DECAY_SECONDS
        weights = softmax(logits, axis=1).astype(np.float32)
        mixed[own] = unit_rows(np.einsum("ik,kf->if", weights, embeddings[near]))
    return mixed
