"""Each face-set's nearest others: the part of clustering that can be shared among tasks."""

from typing import NamedTuple

import numpy as np

COUNT = 32
BLOCK_CELLS = 4_000_000


class Neighbours(NamedTuple):
    nearest: np.ndarray
    """Positions of the nearest sets, a row for each set."""
    beyond: np.ndarray
    """For each set, a distance that no set outside its row comes under."""


def find_neighbours(means: np.ndarray, rows: np.ndarray) -> Neighbours:
    """The neighbours of the sets at `rows`, among more than `COUNT` sets."""
    nearest, beyond = np.empty((len(rows), COUNT), np.int32), np.empty(len(rows))
    size = max(1, BLOCK_CELLS // len(means))
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        similarity = means[block] @ means.T
        similarity[np.arange(len(block)), block] = -np.inf
        best = np.argpartition(similarity, -COUNT - 1, axis=1)[:, -COUNT - 1 :]
        nearest[start : start + size] = best[:, 1:]
        beyond[start : start + size] = 1 - similarity[np.arange(len(block)), best[:, 0]]
    return Neighbours(nearest, beyond)
