"""Hunger, thirst and fatigue over a day that is only partly observed. Times are sorted seconds."""

import numpy as np
from scipy.special import expit


def stretch_numbers(seconds: np.ndarray, max_gap: float) -> np.ndarray:
    """For each photo, the number of its unbroken stretch, from 0."""
    return np.cumsum(np.diff(seconds, prepend=seconds[:1]) > max_gap)


def observed_seconds(seconds: np.ndarray, max_gap: float) -> np.ndarray:
    """The time that each photo stands for: half the way to each neighbour in its stretch."""
    before = np.diff(seconds, prepend=seconds[:1])
    after = np.diff(seconds, append=seconds[-1:])
    return (before * (before <= max_gap) + after * (after <= max_gap)) / 2


def fluent(
    seconds: np.ndarray, relieving: np.ndarray, onset_hours: float, hidden_gap: float
) -> np.ndarray:
    """sigmoid(hours since the last relief - onset), and 0 during a relief.

    Nothing is known of the time before the first photo or inside a gap longer than `hidden_gap`,
    so either may have ended with a relief, and the clock starts again after it.
    """
    restarts = relieving | (np.diff(seconds, prepend=-np.inf) > hidden_gap)
    restarts[:1] = True
    since = np.maximum.accumulate(np.where(restarts, seconds, -np.inf))
    return np.where(relieving, 0.0, expit((seconds - since) / 3600 - onset_hours))
