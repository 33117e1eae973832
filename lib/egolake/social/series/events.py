"""Cuts a day into events, at gaps in time and where the scene changes."""

import heapq
from collections.abc import Callable

import numpy as np

from egolake.core.runs import split_at_gaps, stacked_unit_rows

PHOTO_SECONDS = 30
"""Photos closer in time than this share one photo's weight, so a faster camera cuts no more."""
NOISE = 3
"""Ward's cost of a real change, in variances of a photo. A cut in pure noise costs about 1."""
MIN_WEIGHT = 3
"""A segment of fewer photos is a brief look elsewhere, and joins a neighbour."""

Cost = Callable[[np.ndarray, float, np.ndarray, float], float]
"""The cost of joining two segments, given the mean scene and the weight of each."""


def segment(
    seconds: np.ndarray, features: np.ndarray, gap_seconds: float, change: float
) -> list[np.ndarray]:
    """Positions of each event's photos, for photos in order of time.

    Ward's criterion finds steady segments, but cuts a long one at any drift. So neighbours are
    then joined, up to `change` times the mean cosine distance between two photos of the day.
    """
    scenes = stacked_unit_rows(features)
    weights = np.clip(np.diff(seconds, append=np.inf), 1, PHOTO_SECONDS) / PHOTO_SECONDS
    centre = (weights / weights.sum()).astype(scenes.dtype) @ scenes
    # For vectors of length one, this is also the mean cosine distance between two photos.
    variance = max(1 - float(centre @ centre), 0.01)
    events = []
    for run in split_at_gaps(seconds, gap_seconds):
        means, mass = scenes[run[0] : run[-1] + 1], weights[run].tolist()
        starts = _join(means, mass, _ward, NOISE * variance)
        kept = _join(means[starts], [mass[start] for start in starts], _angle, change * variance)
        events += np.split(run, starts[kept][1:])
    return events


def _ward(one: np.ndarray, weight: float, other: np.ndarray, other_weight: float) -> float:
    step = one - other
    return float(step @ step) * weight * other_weight / (weight + other_weight)


def _angle(one: np.ndarray, weight: float, other: np.ndarray, other_weight: float) -> float:
    lengths = max(float(np.linalg.norm(one) * np.linalg.norm(other)), 1e-12)
    distance = 1 - float(one @ other) / lengths
    return distance - 2 if min(weight, other_weight) < MIN_WEIGHT else distance


def _join(means: np.ndarray, mass: list[float], cost: Cost, limit: float) -> np.ndarray:
    """Joins neighbours in place, cheapest first. Returns the starts of the segments that remain."""
    count = len(means)
    following, preceding = list(range(1, count + 1)), list(range(-1, count - 1))

    def candidate(left: int) -> tuple[float, int, int, int]:
        right = following[left]
        price = cost(means[left], mass[left], means[right], mass[right])
        return price, left, right, following[right]

    heap = sorted(candidate(left) for left in range(count - 1))
    while heap and heap[0][0] <= limit:
        _, left, right, end = heapq.heappop(heap)
        if following[left] != right or following[right] != end:
            continue
        mass[left] += mass[right]
        means[left] += (means[right] - means[left]) * (mass[right] / mass[left])
        following[left], following[right] = end, 0
        if end < count:
            preceding[end] = left
            heapq.heappush(heap, candidate(left))
        if left:
            heapq.heappush(heap, candidate(preceding[left]))
    return np.flatnonzero(following)
