"""Non-wear detection. A camera that is put down sees no movement; a wearer's breathing moves it."""

from collections.abc import Callable

import numpy as np
from PIL import Image
from scipy.ndimage import median_filter

from egolake.core.runs import split_at_gaps, unit_rows

CHECK_SECONDS, STATIC_CHECKS = 180, 7
"""One photo is checked this often. Non-wear is this many static checks in a row."""
SAME_SCENE = 0.12
"""Cosine distance between scene features above which the view has moved for certain."""
STILL = 0.05
"""The `movement` that a sensor's noise explains."""
SIZE = 128, 96


def is_worn(
    seconds: np.ndarray, scenes: np.ndarray, moved: Callable[[int, int], float]
) -> np.ndarray:
    """Marks a day's worn photos, which are in order. `moved` gives the `movement` between two.

    Scene features ignore a small shift, so they only say where the pictures must be compared.
    """
    _, checked, check_of = np.unique(
        seconds // CHECK_SECONDS, return_index=True, return_inverse=True
    )
    views = unit_rows(np.stack(scenes[checked].tolist()))
    changes = 1 - (views[:-1] * views[1:]).sum(axis=1)
    movements = np.full(len(changes), np.inf)
    for run in _long_runs(changes < SAME_SCENE):
        movements[run] = [moved(*checked[at : at + 2].tolist()) for at in run.tolist()]
    worn = np.ones(len(checked), bool)
    for run in _long_runs(movements < STILL):
        worn[run[0] : run[-1] + 2] = False
    return worn[check_of]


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
    """The long runs of static checks. A brief change, such as a passer-by, does not end one."""
    still = np.flatnonzero(median_filter(is_still, 5, mode="constant") | is_still)
    return [still[run] for run in split_at_gaps(still, 1) if len(run) >= STATIC_CHECKS]
