"""Tells a camera that lies somewhere from one on a wearer who sits still, and so breathes."""

from collections.abc import Callable

import numpy as np
from PIL import Image
from scipy.ndimage import median_filter

from egolake.core.runs import split_at_gaps

LOOK_SECONDS, LYING_LOOKS = 180, 7
"""One photo is looked at this often. A camera lies when so many looks in a row are still."""
SAME_SCENE = 0.12
"""Cosine distance between scene features above which the view has moved for certain."""
STILL = 0.05
"""The `movement` that a sensor's noise explains."""
SIZE = 128, 96


def is_worn(
    seconds: np.ndarray, scenes: np.ndarray, moved: Callable[[int, int], float]
) -> np.ndarray:
    """For a day's photos in order. `moved` gives the movement between two, from their pictures.

    Scene features are made to ignore a small shift, so they only say where to look closer.
    """
    _, looks, look_of = np.unique(seconds // LOOK_SECONDS, return_index=True, return_inverse=True)
    changes = 1 - (scenes[looks[:-1]] * scenes[looks[1:]]).sum(axis=1)
    movements = np.full(len(changes), np.inf)
    for run in _long_runs(changes < SAME_SCENE):
        movements[run] = [moved(*looks[at : at + 2].tolist()) for at in run.tolist()]
    worn = np.ones(len(looks), bool)
    for run in _long_runs(movements < STILL):
        worn[run[0] : run[-1] + 2] = False
    return worn[look_of]


def movement(one: Image.Image, other: Image.Image) -> float:
    """How much the most changed twentieth of the view differs, as a share of its brightness."""
    first, second = (
        np.asarray(picture.convert("F").resize(SIZE, Image.Resampling.BOX))
        for picture in (one, other)
    )
    # The exposure drifts, and a dim picture's noise is no larger than a bright one's.
    difference = first - second * first.mean() / second.mean()
    return float(np.quantile(np.abs(difference), 0.95) / max(first.mean(), 100))


def _long_runs(is_still: np.ndarray) -> list[np.ndarray]:
    """Someone who walks by, or a light that is switched on, does not end one."""
    still = np.flatnonzero(median_filter(is_still, 5, mode="constant") | is_still)
    return [still[run] for run in split_at_gaps(still, 1) if len(run) >= LYING_LOOKS]
