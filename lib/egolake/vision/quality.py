"""Detects black photos and a covered lens, and brightens photos that are only dim."""

import numpy as np
from PIL import Image

GRID = 48
"""Averaging down to this many cells a side removes sensor noise and the weave of cloth."""
BLACK, DARK, WELL_LIT, FLAT, EDGE = 16, 60, 160, 12, 6
"""Grey levels out of 255."""
MAX_GAIN = 4
LIT_SKIN = 1.8
"""Red over the other channels, when light comes through a finger."""


def coarse_grid(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize((GRID, GRID), Image.Resampling.BOX), np.float32)


def brightened(image: Image.Image, grid: np.ndarray) -> Image.Image:
    """The detector misses a fifth of the faces in a dim photo, and almost none once it is lit."""
    gain = min(WELL_LIT / max(grid.max(), 1), MAX_GAIN)
    return image.point(lambda level: level * gain) if gain > 1 else image


def unusable_reason(grid: np.ndarray) -> str | None:
    """`black`, `covered` or None. Sky and ceilings are usable: the camera is being worn."""
    grey = grid @ np.array([0.299, 0.587, 0.114], np.float32)
    if grey.max() < BLACK:
        return "black"
    # Second differences see edges, and not the smooth shading of something out of focus.
    edges = np.maximum(abs(np.diff(grey, 2, 0))[:, 1:-1], abs(np.diff(grey, 2, 1))[1:-1])
    if (edges > EDGE).mean() > 0.02:
        return None
    darkest, brightest = np.percentile(grey, [1, 99])
    red, green, blue = grid.mean((0, 1))
    is_covered = brightest < DARK or brightest - darkest < FLAT or red > LIT_SKIN * max(green, blue)
    return "covered" if is_covered else None
