"""Fits a camera's curve from a face's height in the photo to its distance."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial


@dataclass(frozen=True)
class Calibration:
    """Distance as a quadratic of face height, valid where it was measured and is decreasing."""

    polynomial: Polynomial
    power: int
    """1 for the paper's polynomial of the height, -1 for a polynomial of its inverse."""
    lowest_px: float
    highest_px: float

    def distance_cm(self, height_px: float) -> float:
        """Outside the valid heights, it extrapolates as for a pinhole camera."""
        nearest = min(max(height_px, self.lowest_px), self.highest_px)
        return float(self.polynomial(nearest**self.power)) * nearest / height_px


def calibrate(heights_px: np.ndarray, distances_cm: np.ndarray) -> Calibration:
    """Fits the paper's parabola, or one of the inverse height where that is closer to the data.

    From 30 to 250 cm, a parabola of the height misses a true pinhole camera by up to a third.
    """
    heights, distances = np.asarray(heights_px, float), np.asarray(distances_cm, float)
    if (heights <= 0).any() or (distances <= 0).any():
        raise ValueError("heights and distances must be above zero")
    if min(len(set(heights)), len(set(distances))) < 3:
        raise ValueError("it needs at least three different distances and face heights")

    def error(fit: Calibration) -> float:
        return float(
            np.square([fit.distance_cm(height) for height in heights] / distances - 1).sum()
        )

    fits = [fit for power in (1, -1) if (fit := _fit(heights, distances, power))]
    if not fits or np.corrcoef(heights, distances)[0, 1] >= 0:
        raise ValueError("faces must get smaller as the distance grows")
    return min(fits, key=error)


def _fit(heights: np.ndarray, distances: np.ndarray, power: int) -> Calibration | None:
    polynomial = Polynomial.fit(heights**power, distances, 2, w=1 / distances)
    grid = np.linspace(heights.min(), heights.max(), 1000)
    falls = (polynomial.deriv()(grid**power) * power < 0) & (polynomial(grid**power) > 0)
    if not falls.any():
        return None
    return Calibration(polynomial, power, grid[falls].min(), grid[falls].max())
