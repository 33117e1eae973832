"""Combining the cohesion branches' predictions: [photos, branches], NaN where a branch has none."""

from itertools import product

import numpy as np

GRID_STEPS = 60
"""A multiple of 2 and 3, so that the grid holds the plain average as well as each branch alone."""


def fuse(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of the branches that a photo has; their plain mean if none has weight."""
    present = ~np.isnan(predictions)
    shares = present * weights
    shares = np.where(shares.any(axis=1, keepdims=True), shares, present)
    return (np.nan_to_num(predictions) * shares).sum(axis=1) / shares.sum(axis=1)


def grid_search(predictions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The weights, not negative and summing to 1, with the least squared error."""
    grid = [
        np.array([*steps, GRID_STEPS - sum(steps)]) / GRID_STEPS
        for steps in product(range(GRID_STEPS + 1), repeat=predictions.shape[1] - 1)
        if sum(steps) <= GRID_STEPS
    ]
    return min(grid, key=lambda weights: np.mean((fuse(predictions, weights) - truth) ** 2))


def balanced_rows(levels: np.ndarray, drop: float, seed: int) -> np.ndarray:
    """Positions of the rows that stay when a share of the commonest level is dropped."""
    values, counts = np.unique(levels, return_counts=True)
    commonest = np.flatnonzero(levels == values[counts.argmax()])
    dropped = np.random.default_rng(seed).choice(commonest, int(drop * len(commonest)), False)
    return np.delete(np.arange(len(levels)), dropped)
