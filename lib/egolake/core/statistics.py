"""Cohen's kappa, and 95% intervals from a bootstrap over participants."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

FEWEST_PARTICIPANTS = 5
"""With fewer, a bootstrap interval covers the true value far less often than it claims."""


def kappa(agreed: ArrayLike, first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Cohen's kappa, from counts or minutes. NaN if both raters gave one same answer throughout.

    `agreed` is the total on which the raters agree. `first` and `second` hold each rater's total
    for each answer, along the last axis. Any axes before that are kept.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    total = first.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        by_chance = (first * second).sum(axis=-1) / total**2
        value = (np.asarray(agreed) / total - by_chance) / (1 - by_chance)
    # Sums of minutes that should be equal differ by a rounding error.
    return np.where(by_chance < 1 - 1e-12, value, np.nan)


def bootstrap_weights(n_participants: int, resamples: int = 2000) -> np.ndarray:
    """[resample, participant]: how often each is drawn. It has no rows for too few participants."""
    if n_participants < FEWEST_PARTICIPANTS:
        return np.zeros((0, n_participants), int)
    chances = np.full(n_participants, 1 / n_participants)
    return np.random.default_rng(0).multinomial(n_participants, chances, resamples)


def bootstrap_intervals(scores: pd.DataFrame, n_participants: int) -> pd.DataFrame:
    """The `low` and `high` end for each column of scores, which have a row for each resample.

    Plain percentiles are too narrow in small samples. These are expanded percentiles, which widen
    the interval as Student's t does. The ends are NaN for too few participants.
    """
    if (n := n_participants) < FEWEST_PARTICIPANTS:
        return pd.DataFrame(np.nan, ["low", "high"], scores.columns)
    tail = special.ndtr(special.stdtrit(n - 1, 0.025) * np.sqrt(n / (n - 1)))
    return scores.quantile([tail, 1 - tail]).set_axis(["low", "high"])
