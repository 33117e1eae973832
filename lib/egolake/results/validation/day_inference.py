"""Means corrected from whole coded days: prediction-powered inference over participants.

This is PPI++ (Angelopoulos, Duchi and Zrnic 2023) with a participant as the unit, so that a
person's days are not treated as independent. It departs from the paper in three ways. The model's
weight may exceed 1, since a model that misses minutes is best scaled up. The variance is the
jackknife's, with a t interval, since a study codes tens of people and not thousands. And the
interval allows for a rare, large error that the coded days happen to lack.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.validation.intervals import t_quantile
from egolake.training.agreement import Figure, burst_size, is_rare

LARGEST_WEIGHT = 2
"""The most that the model's figures are scaled by."""
ASSUMED_ERROR = 0.5
"""Until it is measured, the error's standard deviation as a share of that of the model's days."""
UNSEEN_BURSTS = 1.5
"""The number of unseen large errors, on the coded days, that the interval allows for."""


class CodedDays(NamedTuple):
    """Every valid day of a group of participants, as arrays of equal length."""

    participant: np.ndarray
    model: np.ndarray
    """The day's total by the model."""
    coder: np.ndarray
    """The coder's total on the sample's coded days, and NaN on the others."""
    per: np.ndarray
    """What the totals are divided by, such as usable hours."""

    @classmethod
    def of(cls, days: pd.DataFrame) -> "CodedDays":
        totals = days[["model", "coder", "per"]].to_numpy(float).T
        return cls(pd.factorize(days["participant_id"])[0], *totals)

    @property
    def is_coded(self) -> np.ndarray:
        return ~np.isnan(self.coder)

    @property
    def is_rare(self) -> bool:
        """Judged on all the model's days, so that it does not depend on which days were drawn."""
        totals = self.model if self.model.any() else self.coder[self.is_coded]
        return is_rare(totals, self.is_coded.sum())

    def participant_figures(self) -> np.ndarray:
        """Three rows: each participant's figure by the model on all days, by the model on the coded
        days, and by the coder. The last two are NaN for someone with no coded day.

        They share the first's denominator, so that they are unbiased even from a single day.
        """

        def mean(totals: np.ndarray, is_used: np.ndarray) -> np.ndarray:
            counts = np.bincount(self.participant, is_used)
            sums = np.bincount(self.participant, np.where(is_used, totals, 0))
            return sums / np.where(counts, counts, np.nan)

        every, coded = np.ones(len(self.model), bool), self.is_coded
        means = mean(self.model, every), mean(self.model, coded), mean(self.coder, coded)
        return np.array(means) / mean(self.per, every)


def corrected_mean(days: CodedDays) -> Figure:
    """There is no interval with few coded participants or a rare answer, and no value with none."""
    model, drawn, coder = days.participant_figures()
    is_coded = ~np.isnan(coder)
    n, n_coded = len(model), int(is_coded.sum())
    if not n_coded:
        return Figure(np.nan)
    if days.is_rare and model.any():
        # A ratio, shrunk towards 1 by one bout. A difference could take the mean to 0 or below.
        bout = _burst(days)
        ratio = (coder[is_coded].sum() + bout) / (drawn[is_coded].sum() + bout)
        return Figure(float(model.mean() * ratio))
    if n_coded < FEWEST_PARTICIPANTS or days.is_rare:
        return Figure(float(model.mean() + (coder - drawn)[is_coded].mean()))
    x, y = np.nan_to_num(drawn), np.nan_to_num(coder)
    terms = np.stack([np.ones(n), model, is_coded, x, y, x * x, x * y], axis=1)
    sums = terms.sum(axis=0)
    # The first value uses everyone. The jackknife's others each leave out one participant.
    values, weights = _from_sums(*np.vstack([sums, sums - terms]).T)
    variance = (n - 1) * values[1:].var()
    of_error = min(variance, (y - weights[0] * x)[is_coded].var(ddof=2) / n_coded)
    margin = _margin(of_error, variance - of_error, n_coded, n)
    margin = np.hypot(margin, _unseen_margin(days, days.is_coded.sum()))
    return Figure(*(values[0] + np.array([0, -margin, margin])).tolist())


def expected_widths(days: CodedDays) -> pd.Series:
    """The expected width of the corrected mean's interval, by the number of days coded.

    Up to the number coded now, it is the present width.
    """
    model, drawn, coder = days.participant_figures()
    n, is_coded = len(model), ~np.isnan(coder)
    if n < FEWEST_PARTICIPANTS:
        return pd.Series(dtype=float)
    if is_coded.sum() >= FEWEST_PARTICIPANTS:
        x, y = drawn[is_coded], coder[is_coded]
        weight = float(_weight(np.cov(x, y)[0, 1], x.var(ddof=1), (x * x).mean()))
        covariance = np.cov(y - weight * x, model[is_coded])[0, 1]
        of_model = weight**2 * model.var(ddof=1) + 2 * weight * covariance
        within, between = _error_variances(days, weight)
    else:
        of_model = model.var(ddof=1)
        within, between = ASSUMED_ERROR**2 * (days.model / days.per).var(ddof=1), 0
    counts = np.arange(FEWEST_PARTICIPANTS, len(days.model) + 1)
    n_coded = np.minimum(counts, n)
    margins = _margin(between / n_coded + within / counts, max(of_model, 0) / n, n_coded, n)
    widths = pd.Series(2 * np.hypot(margins, _unseen_margin(days, counts)), counts)
    _, low, high = corrected_mean(days)
    return widths.where(counts > days.is_coded.sum(), high - low)


def _burst(days: CodedDays) -> float:
    """The size of one rare, large error in a day's total, in the unit of the mean."""
    coded = [days.coder[days.is_coded]] if days.is_coded.any() else []
    return burst_size(days.model, *coded) / days.per.mean()


def _unseen_margin(days: CodedDays, n_coded_days: np.ndarray) -> np.ndarray:
    """The part of the interval that allows for such errors on the days that are not coded."""
    uncoded_share = 1 - n_coded_days / len(days.model)
    return UNSEEN_BURSTS * _burst(days) / n_coded_days * uncoded_share


def _error_variances(days: CodedDays, weight: float) -> tuple[float, float]:
    """Within and between participants. It is all within, until several have a second coded day."""
    errors = pd.Series((days.coder - weight * days.model) / days.per)[days.is_coded]
    own = errors.groupby(days.participant[days.is_coded])
    repeats = len(errors) - own.ngroups
    total = errors.var(ddof=2)
    if repeats < FEWEST_PARTICIPANTS:
        return total, 0
    within = min(total, ((errors - own.transform("mean")) ** 2).sum() / repeats)
    return within, total - within


def _from_sums(
    n: np.ndarray, model: np.ndarray, n_coded: np.ndarray, *coded: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The estimate and the model's weight. On the coded days x is the model and y the coder."""
    x, y, xx, xy = (total / n_coded for total in coded)
    weight = _weight(xy - x * y, xx - x * x, xx)
    return y + weight * (model / n - x), weight


def _weight(covariance: np.ndarray, variance: np.ndarray, square: np.ndarray) -> np.ndarray:
    """The weight that makes the interval narrowest, or 1 where the model's figures do not vary."""
    varies = variance > 1e-9 * np.maximum(square, 1)
    return np.where(varies, covariance / np.where(varies, variance, 1), 1).clip(0, LARGEST_WEIGHT)


def _margin(
    of_error: float | np.ndarray, of_model: float, n_coded: int | np.ndarray, n: int
) -> np.ndarray:
    """Half a t interval for the sum of two variances, with Satterthwaite's degrees of freedom."""
    variance = of_error + of_model
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = np.square(variance) / (of_error**2 / (n_coded - 2) + of_model**2 / (n - 1))
    return t_quantile(np.minimum(freedom, n - 1)) * np.sqrt(variance)
