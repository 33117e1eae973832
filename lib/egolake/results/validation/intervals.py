"""Arithmetic on 95% intervals that need not be symmetric."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from egolake.training.agreement import Figure


def t_quantile(degrees_of_freedom: ArrayLike) -> np.ndarray:
    """The number of standard errors on each side of a 95% interval."""
    return special.stdtrit(degrees_of_freedom, 0.975)


def propagated(function: Callable[..., np.ndarray], inputs: Sequence[Figure]) -> Figure:
    """A function of independent estimates, with its interval.

    Each input in turn is moved to the ends of its own interval, and the changes on each side add
    in quadrature. This is the method of variance estimates recovery (MOVER; Zou and Donner 2008).
    """
    points = np.tile([[each.value] for each in inputs], 1 + 2 * len(inputs)).astype(float)
    for row, each in enumerate(inputs):
        points[row, 1 + 2 * row : 3 + 2 * row] = each[1:]
    value, *moved = function(*points)
    changes = np.reshape(moved, (-1, 2)) - value
    below = np.linalg.norm(changes.min(axis=1).clip(max=0))
    above = np.linalg.norm(changes.max(axis=1).clip(min=0))
    return Figure(float(value), float(value - below), float(value + above))


def difference(first: Figure, second: Figure) -> Figure:
    """The first minus the second, for separate groups of people."""
    return propagated(np.subtract, [first, second])
