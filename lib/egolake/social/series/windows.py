"""Cuts a time series into the windows that the LSTMs read."""

import math

import numpy as np

MOVE_RATIO = 2
"""A ratio of distances that means someone came over or walked off."""


def sighted_windows(is_seen: np.ndarray, size: int) -> list[np.ndarray]:
    """Windows of at most `size` steps that start and end on a sighting, and hold each once.

    The series is divided evenly, so that its last window is not much shorter than the others.
    """
    even = np.array_split(np.arange(len(is_seen)), math.ceil(len(is_seen) / size))
    sightings = (window[is_seen[window]] for window in even)
    return [np.arange(seen[0], seen[-1] + 1) for seen in sightings if len(seen)]


def track_windows(distances: np.ndarray, size: int) -> list[np.ndarray]:
    """A track's windows, which also end where the person moves. Distances are NaN if occluded."""
    seen = np.flatnonzero(~np.isnan(distances))
    moves = np.abs(np.diff(np.log(distances[seen]))) >= math.log(MOVE_RATIO)
    return [
        stay[0] + window
        for stay in np.split(seen, np.flatnonzero(moves) + 1)
        for window in sighted_windows(~np.isnan(distances[stay[0] : stay[-1] + 1]), size)
    ]
