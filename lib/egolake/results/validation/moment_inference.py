"""Agreement and corrected means from a stratified sample of moments.

For one answer, the model divides all time into two strata: where it gives that answer, and where
it does not. Their sizes are known exactly. The sample estimates the share of each stratum to which
a coder gives the answer, and every figure follows from those two shares (post-stratification).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from egolake.core.statistics import FEWEST_PARTICIPANTS, kappa
from egolake.results.validation.intervals import propagated, t_quantile
from egolake.training.agreement import Figure, Figures, time_scores

_RANGES = {
    "kappa": (-1, 1),
    **dict.fromkeys(["precision", "recall", "f1"], (0, 1)),
    "coder_minutes": (0, np.inf),
    "bias_minutes": (-np.inf, np.inf),
}


class CodedMoments(NamedTuple):
    """The coded moments of a sample, as arrays of equal length."""

    participant: np.ndarray
    """Whole numbers from 0, which index the participants' totals."""
    weight: np.ndarray
    """The minutes that the moment stands for, divided by its inclusion probability."""
    model: np.ndarray
    coder: np.ndarray

    def of_answer(self, answer: str) -> "CodedMoments":
        """With booleans for whether each rater gave that answer."""
        return self._replace(model=self.model == answer, coder=self.coder == answer)

    def where(self, is_kept: np.ndarray) -> "CodedMoments":
        return CodedMoments(*(column[is_kept] for column in self))

    @property
    def n_participants(self) -> int:
        return len(np.unique(self.participant))


def corrected_mean(
    sample: CodedMoments, minutes: np.ndarray, per: np.ndarray, growth: float = 1
) -> Figure:
    """The mean over participants of an answer's minutes `per` hour or day, as coders would give it.

    `minutes` has a row for each participant: the time with the model's answer, and without it.
    The interval allows for the sample of moments, and for the sample of participants.
    `growth` forecasts it for a sample that many times as large.
    """
    if not len(sample.weight):
        return Figure(np.nan)
    sample = sample._replace(weight=sample.weight / per[sample.participant])
    rates, n = minutes / per[:, None], len(per)
    sizes = rates.mean(axis=0)
    shares, influences = _stratum_shares(sample, n, growth)
    value, low, high = propagated(lambda *shares: sizes @ shares, shares)
    if sample.n_participants < FEWEST_PARTICIPANTS:
        return Figure(value)
    predicted = (rates @ [share.value for share in shares] - value) / n
    # Where the model does better on sociable people, they differ more than it predicts.
    variance = (predicted @ predicted + 2 * predicted @ (sizes @ influences)) * n / (n - 1)
    margin = t_quantile(n - 1) * np.sqrt(max(variance, 0))
    below, above = np.hypot([value - low, high - value], margin).tolist()
    return Figure(value, value - below, value + above)


def answer_agreement(sample: CodedMoments, minutes: np.ndarray, n_days: int) -> Figures:
    """As `time_agreement`, without the figures that need whole days."""
    found, other = minutes.sum(axis=0)
    shares, _ = _stratum_shares(sample, len(minutes))

    def scores(right: np.ndarray, missed: np.ndarray) -> dict[str, np.ndarray]:
        model, coder = np.full(len(right), found), found * right + other * missed
        total = {"all": model + other, "model": model, "coder": coder, "both": found * right}
        daily = {"coder_minutes": coder / n_days, "bias_minutes": (model - coder) / n_days}
        return time_scores(total) | daily

    figures = {
        name: _clipped(propagated(lambda *shares, name=name: scores(*shares)[name], shares), *ends)
        for name, ends in _RANGES.items()
    }
    if not sample.model.any():  # No coded moment shows how often the model's yes is right.
        figures |= dict.fromkeys(["kappa", "precision", "recall", "f1"], Figure(np.nan))
    return _if_enough(sample, figures | {"model_minutes": Figure(float(found / n_days))})


def overall_agreement(sample: CodedMoments) -> Figures:
    """As `class_agreement`. The interval of kappa takes the agreement by chance as known."""
    accuracy, _ = _share(sample, sample.coder == sample.model, sample.participant.max() + 1)
    answers, codes = np.unique(np.append(sample.coder, sample.model), return_inverse=True)
    weights = sample.weight / sample.weight.sum()
    coder, model = (np.bincount(said, weights, len(answers)) for said in codes.reshape(2, -1))
    found = kappa(accuracy, coder, model) if np.count_nonzero(coder) > 1 else [np.nan]
    return _if_enough(sample, {"kappa": _clipped(found, -1, 1), "accuracy": accuracy})


def _clipped(figure: ArrayLike, lowest: float, highest: float) -> Figure:
    return Figure(*np.clip(figure, lowest, highest).tolist())


def _if_enough(sample: CodedMoments, figures: Figures) -> Figures:
    if sample.n_participants >= FEWEST_PARTICIPANTS:
        return figures
    return {name: Figure(figure.value) for name, figure in figures.items()}


def _stratum_shares(
    sample: CodedMoments, n_participants: int, growth: float = 1
) -> tuple[list[Figure], np.ndarray]:
    """The coders' share of yes where the model says yes, and where it says no.

    In a stratum with no coded moment the model is taken to be right, with an interval from 0 to 1.
    """
    shares, influences = [], np.zeros((2, n_participants))
    for row, says_yes in enumerate((True, False)):
        own, share = sample.where(sample.model == says_yes), Figure(float(says_yes), 0, 1)
        if len(own.weight):
            share, influences[row] = _share(own, own.coder, n_participants, growth)
        shares.append(share)
    return shares, influences


def _share(
    sample: CodedMoments, is_yes: np.ndarray, n_participants: int, growth: float = 1
) -> tuple[Figure, np.ndarray]:
    """A weighted share, and each participant's influence on it.

    The interval is Korn and Graubard's (1998): Clopper and Pearson's, with the effective sample
    size that is left after unequal weights and after errors that cluster within participants.
    """
    weights = sample.weight / sample.weight.sum()
    value = float(np.clip(weights @ is_yes, 0, 1))
    influence = np.bincount(sample.participant, weights * (is_yes - value), n_participants)
    n = max(sample.n_participants, 2)
    size, variance = 1 / (weights @ weights), influence @ influence * n / (n - 1)
    if variance > 1e-12:
        size = min(size, value * (1 - value) / variance)
    size *= growth * (t_quantile(max(len(weights) - 1, 1)) / t_quantile(n - 1)) ** 2
    yes, no = size * value, size * (1 - value)
    low = special.betaincinv(yes, no + 1, 0.025) if yes > 1e-9 else 0
    high = special.betaincinv(yes + 1, no, 0.975) if no > 1e-9 else 1
    return Figure(value, float(low), float(high)), influence
