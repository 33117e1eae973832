"""Whether the wearer is moving, from how much the scene differs in the neighbouring photos."""

import numpy as np

from egolake.core.runs import unit_rows

LAGS_SECONDS = (-120, -90, -60, -30, 30, 60, 90, 120)
"""A photo is compared with those taken about this much later, whatever the camera's rate."""
NEAREST_SECONDS, FURTHEST_SECONDS = 15, 150
NEUTRAL_DISTANCE = 0.6
"""The mean cosine distance of scene features that is as likely when walking as when not."""


def movement(seconds: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """For each photo, the mean distance to its neighbours less the neutral one; 0 without any."""
    scenes, halfway = unit_rows(scenes), (seconds[1:] + seconds[:-1]) / 2
    total, count = np.zeros(len(seconds)), np.zeros(len(seconds))
    for lag in LAGS_SECONDS:
        other = halfway.searchsorted(seconds + lag)
        apart = np.abs(seconds[other] - seconds)
        counts = (apart >= NEAREST_SECONDS) & (apart <= FURTHEST_SECONDS)
        total += counts * (1 - (scenes * scenes[other]).sum(axis=1) - NEUTRAL_DISTANCE)
        count += counts
    return (total / count.clip(1)).astype(np.float32)
