"""Means corrected for a model's error: prediction-powered inference over participants.

This is PPI++ (Angelopoulos, Duchi and Zrnic 2023) with a participant as the unit, so that a
person's days are not taken for independent. It departs from the paper in two ways. The model's
weight may pass 1, since a model that misses minutes is best scaled up. The variance is the
jackknife's, with a t interval, since a study codes tens of people and not thousands.

`days` has a row for each valid day: `participant_id`, the `model`'s total, the `coder`'s on the
days drawn at random and NaN on the rest, and what they are `per`, such as usable hours.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.training.agreement import Figure

HEAVIEST = 2
"""The most that the model's figures are scaled by; a rare activity could otherwise explode."""
ASSUMED_ERROR = 0.5
"""Until it is measured, the error's standard deviation as a share of that of the model's days."""


class Estimate(NamedTuple):
    value: float
    variance: float = np.nan
    freedom: float = np.nan

    def minus(self, other: "Estimate") -> "Estimate":
        """For separate groups of people, as Welch does."""
        freedom = _freedom((self.variance, self.freedom), (other.variance, other.freedom))
        return Estimate(self.value - other.value, self.variance + other.variance, float(freedom))

    def figure(self, lowest: float = -np.inf, highest: float = np.inf) -> Figure:
        margin = _margin(self.variance, self.freedom)
        ends = np.clip([self.value, self.value - margin, self.value + margin], lowest, highest)
        return Figure(*ends.tolist())


def participant_figures(days: pd.DataFrame) -> pd.DataFrame:
    """Each one's figure by the `model` on all days, by it on the `drawn` days, and by the `coder`.

    The last two share the first's denominator, so that they are unbiased from a single day.
    """
    columns = days.assign(drawn=days["model"].where(days["coder"].notna()))
    means = columns.groupby("participant_id")[["model", "drawn", "coder", "per"]].mean()
    return means.div(means.pop("per"), axis=0)


def corrected_mean(people: pd.DataFrame) -> Estimate:
    """Of `participant_figures`. With few coded there is no interval, and with none no estimate."""
    model, drawn, coder = people[["model", "drawn", "coder"]].to_numpy(float).T
    is_coded = ~np.isnan(coder)
    n, n_coded = len(people), int(is_coded.sum())
    if n_coded < FEWEST_PARTICIPANTS:
        return Estimate(model.mean() + (coder - drawn)[is_coded].mean() if n_coded else np.nan)
    x, y = np.nan_to_num(drawn), np.nan_to_num(coder)
    terms = np.stack([np.ones(n), model, is_coded, x, y, x * x, x * y], axis=1)
    sums = terms.sum(axis=0)
    values, weights = _from_sums(*np.vstack([sums, sums - terms]).T)
    variance = (n - 1) * values[1:].var()
    of_error = min(variance, (y - weights[0] * x)[is_coded].var(ddof=2) / n_coded)
    freedom = _freedom((of_error, n_coded - 2), (variance - of_error, n - 1))
    return Estimate(float(values[0]), float(variance), min(float(freedom), n - 1))


def expected_widths(days: pd.DataFrame) -> pd.Series:
    """How wide the corrected mean's 95% interval should be, by the number of days coded.

    Up to the number coded now, it is the width that it has.
    """
    people = participant_figures(days)
    coded = people.dropna()
    n = len(people)
    if len(coded) >= FEWEST_PARTICIPANTS:
        x, y = coded["drawn"], coded["coder"]
        weight = float(_weight(x.cov(y), x.var(), (x * x).mean()))
        errors = y - weight * x
        of_model = weight**2 * people["model"].var() + 2 * weight * errors.cov(coded["model"])
        within, between = _parts_of_error(days.dropna(subset="coder"), weight)
    else:
        of_model = people["model"].var()
        within, between = ASSUMED_ERROR**2 * (days["model"] / days["per"]).var(), 0
    counts = np.arange(FEWEST_PARTICIPANTS, len(days) + 1 if n >= FEWEST_PARTICIPANTS else 0)
    n_coded = np.minimum(counts, n)
    of_error, of_model = between / n_coded + within / counts, max(of_model, 0) / n
    freedom = np.minimum(_freedom((of_error, n_coded - 2), (of_model, n - 1)), n - 1)
    widths = pd.Series(2 * _margin(of_error + of_model, freedom), counts)
    _, low, high = corrected_mean(people).figure()
    return widths.where(counts > days["coder"].count(), high - low)


def _parts_of_error(coded: pd.DataFrame, weight: float) -> tuple[float, float]:
    """Its variance within and between participants; all within, until some have a second day."""
    errors = (coded["coder"] - weight * coded["model"]) / coded["per"]
    own = errors.groupby(coded["participant_id"])
    spare = len(errors) - own.ngroups
    total = errors.var(ddof=2)
    if spare < FEWEST_PARTICIPANTS:
        return total, 0
    within = min(total, ((errors - own.transform("mean")) ** 2).sum() / spare)
    return within, total - within


def _from_sums(
    n: np.ndarray, model: np.ndarray, n_coded: np.ndarray, *coded: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    x, y, xx, xy = (total / n_coded for total in coded)
    weight = _weight(xy - x * y, xx - x * x, xx)
    return y + weight * (model / n - x), weight


def _weight(covariance: np.ndarray, variance: np.ndarray, square: np.ndarray) -> np.ndarray:
    """The one that makes the interval narrowest; 1 where the model's figures do not vary."""
    varies = variance > 1e-9 * np.maximum(square, 1)
    return np.where(varies, covariance / np.where(varies, variance, 1), 1).clip(0, HEAVIEST)


def _freedom(*parts: tuple[float | np.ndarray, float | np.ndarray]) -> np.ndarray:
    """Satterthwaite's, for a sum of variances that each have their own."""
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = sum(np.square(variance) / freedom for variance, freedom in parts)
        return np.square(sum(variance for variance, _ in parts)) / spread


def _margin(variance: float | np.ndarray, freedom: float | np.ndarray) -> np.ndarray:
    return stats.t.ppf(0.975, freedom) * np.sqrt(variance)
