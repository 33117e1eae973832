"""The two papers' kinds of data augmentation."""

from collections.abc import Mapping

import numpy as np

INTERACTION_CM = (10.0, 150.0)
INTERACTION_YAW = 30.0
FARTHEST_CM = 400.0
RESAMPLED_LENGTHS = (10, 40)


def eigenvector_noise(
    steps: np.ndarray, covariance: np.ndarray, sigma: float, random: np.random.Generator
) -> np.ndarray:
    """Adds each eigenvector, times its eigenvalue and a Gaussian draw, to each step.

    The covariance describes the leading columns; those after them (expressions) are left alone.
    """
    values, vectors = np.linalg.eigh(covariance)
    draws = random.normal(0, sigma, (len(steps), len(values)))
    noisy = steps.copy()
    noisy[:, : len(values)] += (draws * values) @ vectors.T
    return noisy


def resample_track(
    series: Mapping[str, np.ndarray],
    is_interacting: bool,
    random: np.random.Generator,
    agreeing: float = 0.2,
    disagreeing: float = 0.1,
) -> dict[str, np.ndarray]:
    """A track of 10 to 40 of the original's sightings, some replaced by invented values.

    Values that agree with the label are within 150 cm and 30° for an interacting person and
    outside both for any other. The paper gives no shares.
    """
    length = random.integers(*RESAMPLED_LENGTHS, endpoint=True)
    seen = np.flatnonzero(~np.isnan(series["distance_cm"][:, 0]))
    picked = np.sort(random.choice(seen, length))
    track = {name: values[picked] for name, values in series.items()}
    draw = random.random(length)
    agrees, disagrees = draw < agreeing, draw > 1 - disagreeing
    inside, outside = (agrees, disagrees) if is_interacting else (disagrees, agrees)
    side = random.choice([-1, 1], length)
    for where, distances, turns in (
        (inside, INTERACTION_CM, (0.0, INTERACTION_YAW)),
        (outside, (INTERACTION_CM[1], FARTHEST_CM), (INTERACTION_YAW, 90.0)),
    ):
        track["distance_cm"][where, 0] = random.uniform(*distances, where.sum())
        track["yaw"][where, 0] = side[where] * random.uniform(*turns, where.sum())
    return track
