"""Resampling photos to equal time steps, or ticks, so that models work at any photo rate."""

from dataclasses import dataclass

import numpy as np

from egolake.training.predictor import Series

TICK_SECONDS = 30
SECONDS = "seconds"
"""The input that holds each photo's time since the first of its stretch."""


@dataclass(frozen=True)
class Ticks:
    """The equal time steps of one stretch, and how its photos map onto them."""

    of_photo: np.ndarray
    """Each photo's tick."""
    nearest_photo: np.ndarray
    """Each tick's nearest photo."""

    @classmethod
    def of(cls, stretch: Series, tick_seconds: float | None = TICK_SECONDS) -> "Ticks":
        """Without times or `tick_seconds`, each photo is a tick."""
        photos = np.arange(len(next(iter(stretch.values()))))
        if SECONDS not in stretch or not tick_seconds:
            return cls(photos, photos)
        times = (stretch[SECONDS][:, 0] - stretch[SECONDS][0, 0]) / tick_seconds
        of_photo = times.round().astype(int)
        halfway = (times[1:] + times[:-1]) / 2
        return cls(of_photo, halfway.searchsorted(np.arange(of_photo[-1] + 1)))

    def __len__(self) -> int:
        return len(self.nearest_photo)

    def labels(self, names: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
        """For each tick, the position in the sorted `classes` of its nearest photo's name."""
        return np.searchsorted(classes, names[self.nearest_photo])

    def means(self, rows: np.ndarray) -> np.ndarray:
        """The mean row of each tick's photos. A tick with none takes the nearest photo's row."""
        means = rows[self.nearest_photo]
        ticks, firsts, counts = np.unique(self.of_photo, return_index=True, return_counts=True)
        means[ticks] = np.add.reduceat(rows, firsts) / counts[:, None]
        return means
