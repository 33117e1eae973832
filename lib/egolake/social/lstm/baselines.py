"""The methods that the papers compare their LSTMs with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from egolake.social.lstm.augmentation import INTERACTION_CM, INTERACTION_YAW
from egolake.social.lstm.classifier import decisions
from egolake.social.lstm.encoders import O_SPACE_RADIUS_CM
from egolake.training.crf import viterbi
from egolake.training.examples import Example
from egolake.training.predictor import Baseline, Series

VOTE_SPREAD_CM = 30.0
ROWS_PER_SERIES = 4


def hough_votes(distance_cm: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """ego-HVFF: for each frame, the share of a person's votes that meet one of the wearer's.

    Each votes for an o-space centre 75 cm ahead. The person's heading is uncertain by 30° either
    way; the wearer's head is unseen, so their votes cover the half circle in front of them.
    """
    headings = np.radians(yaw[:, None] + np.linspace(-INTERACTION_YAW, INTERACTION_YAW, 13))
    across = O_SPACE_RADIUS_CM * np.sin(headings)
    ahead = distance_cm[:, None] - O_SPACE_RADIUS_CM * np.cos(headings)
    nearest = np.clip(np.arctan2(across, ahead), -np.pi / 2, np.pi / 2)
    miss = np.hypot(
        across - O_SPACE_RADIUS_CM * np.sin(nearest), ahead - O_SPACE_RADIUS_CM * np.cos(nearest)
    )
    return (miss <= VOTE_SPREAD_CM).mean(axis=1)


def window_statistics(series: Series) -> np.ndarray:
    """One row, with the mean, standard deviation and quartiles of distance and absolute yaw."""
    steps = np.hstack([series["distance_cm"], np.abs(series["yaw"])])
    steps = steps[~np.isnan(steps).any(axis=1)]
    quartiles = np.quantile(steps, [0.25, 0.5, 0.75], axis=0)
    return np.concatenate([steps.mean(axis=0), steps.std(axis=0), *quartiles])[None]


@dataclass(frozen=True)
class HiddenMarkovSvm:
    """A structural SVM over a chain of two states (Altun et al. 2003).

    Every step of a training series carries the series' label.
    """

    emission: np.ndarray
    """By state: a weight for each feature, then a bias."""
    transition: np.ndarray

    @classmethod
    def fit(
        cls, series: Sequence[np.ndarray], labels: Sequence[int], updates: int = 3000
    ) -> "HiddenMarkovSvm":
        """Averaged subgradient descent on the hinge loss, with Hamming loss as the margin."""
        shape = (2, series[0].shape[1] + 1)
        model, mean = cls(np.zeros(shape), np.zeros((2, 2))), cls(np.zeros(shape), np.zeros((2, 2)))
        picks = np.random.default_rng(0).integers(len(series), size=updates)
        for update, pick in enumerate(picks, 1):
            steps, truth = _with_bias(series[pick]), np.full(len(series[pick]), labels[pick])
            margins = np.arange(2) != truth[:, None]
            best = viterbi(steps @ model.emission.T + margins, model.transition)
            rate = 1 / np.sqrt(update)
            for weights in (model.emission, model.transition):
                weights *= 1 - 1e-3 * rate
            for path, sign in ((truth, rate / len(steps)), (best, -rate / len(steps))):
                np.add.at(model.emission, path, sign * steps)
                np.add.at(model.transition, (path[:-1], path[1:]), sign)
            mean.emission[:] += (model.emission - mean.emission) / update
            mean.transition[:] += (model.transition - mean.transition) / update
        return mean

    def score(self, steps: np.ndarray) -> float:
        """Over a half when most steps decode as state 1; the margin only breaks ties."""
        emissions = _with_bias(steps) @ self.emission.T
        votes = viterbi(emissions, self.transition).sum()
        return float((votes + expit(np.diff(emissions).mean())) / (len(steps) + 1))


def _with_bias(steps: np.ndarray) -> np.ndarray:
    return np.column_stack([steps, np.ones(len(steps))])


Features = Callable[[Series], np.ndarray]
"""Gives one or more rows of features for a series."""


def constant(label: int) -> Baseline:
    return Baseline(lambda series: label, decisions)


def within_reach() -> Baseline:
    """Within 150 cm for half of the frames."""

    def probability(series: Series) -> float:
        return expit((INTERACTION_CM[1] - median_distance(series).item()) / 50)

    return Baseline(probability, decisions)


def ego_hvff() -> Baseline:
    """An F-formation in half of the frames."""

    def share(series: Series) -> float:
        seen = ~np.isnan(series["distance_cm"])
        return (hough_votes(series["distance_cm"][seen], series["yaw"][seen]) >= 0.5).mean()

    return Baseline(share, decisions)


def hm_svm(features: Features, examples: Iterable[Example]) -> Baseline:
    series, labels = zip(*((features(e.features), e.label) for e in examples), strict=True)
    model = HiddenMarkovSvm.fit(series, labels)
    return Baseline(lambda one: model.score(features(one)), decisions)


def logistic(features: Features, examples: Iterable[Example]) -> Baseline:
    """Learns from a few rows of each series, with its label. A series gets its rows' mean."""
    from sklearn.linear_model import LogisticRegression

    rows, labels = [], []
    for example in examples:
        own = features(example.features)
        rows.append(own[:: -(-len(own) // ROWS_PER_SERIES)].copy())
        labels += [example.label] * len(rows[-1])
    stacked = np.concatenate(rows)
    mean, scale = stacked.mean(axis=0), stacked.std(axis=0).clip(1e-3)
    model = LogisticRegression(C=min(1, 10 / len(mean)), max_iter=1000)
    model.fit((stacked - mean) / scale, labels)
    weights, bias = model.coef_[0] / scale, model.intercept_[0]
    return Baseline(lambda one: expit((features(one) - mean) @ weights + bias).mean(), decisions)


def median_distance(series: Series) -> np.ndarray:
    """As one row of one feature. It is 0 for a series with no face."""
    distances = series.get("distance_cm", np.full(1, np.nan))
    return np.full((1, 1), np.nanmedian(distances) if np.isfinite(distances).any() else 0)
