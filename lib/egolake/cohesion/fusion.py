"""Combining the cohesion branches' predictions: [photos, branches], NaN where a branch has none."""

from itertools import product

import numpy as np

FINE_STEPS, COARSE_STEPS = 60, 24
"""For up to three branches, and for four. Either grid holds the plain average."""


def fuse(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of the branches that a photo has; their plain mean if none has weight."""
    present = ~np.isnan(predictions)
    shares = present * weights
    shares = np.where(shares.any(axis=1, keepdims=True), shares, present)
    return (np.nan_to_num(predictions) * shares).sum(axis=1) / shares.sum(axis=1)


def grid_search(predictions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The weights, not negative and summing to 1, with the least squared error."""
    total = FINE_STEPS if predictions.shape[1] <= 3 else COARSE_STEPS
    grid = [
        np.array([*steps, total - sum(steps)]) / total
        for steps in product(range(total + 1), repeat=predictions.shape[1] - 1)
        if sum(steps) <= total
    ]
    return min(grid, key=lambda weights: np.mean((fuse(predictions, weights) - truth) ** 2))
