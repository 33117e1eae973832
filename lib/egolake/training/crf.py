"""A linear-chain conditional random field: Viterbi decoding, and initial transition scores."""

from collections.abc import Iterable, Sequence

import numpy as np


def viterbi(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Viterbi decoding of [steps, classes] scores; `transitions[i, j]` scores i followed by j."""
    steps, classes = emissions.shape
    path = np.zeros(steps, int)
    if not steps:
        return path
    came_from = np.zeros((steps, classes), int)
    best = emissions[0].astype(float)
    for step in range(1, steps):
        scores = best[:, None] + transitions
        came_from[step] = scores.argmax(axis=0)
        best = scores.max(axis=0) + emissions[step]
    path[-1] = best.argmax()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


def log_conditionals(
    pairs: Iterable[Sequence[np.ndarray] | np.ndarray], classes: int, prior_photos: float
) -> np.ndarray:
    """log P(second | first) from pairs of arrays of class numbers, smoothed towards a prior.

    The prior keeps the overall share of pairs on the diagonal, and spreads the rest as the
    off-diagonal counts are spread. A uniform prior would make a rare class seem never to last.
    """
    counts, is_same = np.zeros((classes, classes)), np.eye(classes)
    for first, second in pairs:
        np.add.at(counts, (first, second), 1)
    same = (counts.trace() + 1) / (counts.sum() + 2)
    others = (1 - is_same) * (counts.sum(axis=0) - counts.diagonal() + 1)
    prior = same * is_same + (1 - same) * others / others.sum(axis=1, keepdims=True)
    smoothed = counts + prior_photos * prior
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
