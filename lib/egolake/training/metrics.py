"""Scores of a two-class decision, and their intervals over participants."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import rankdata

Metrics = dict[str, float]


def binary_metrics(truth: np.ndarray, prediction: np.ndarray, score: np.ndarray) -> Metrics:
    """NaN where a metric is undefined, such as precision with nothing predicted."""
    truth, prediction = truth.astype(bool), prediction.astype(bool)
    n, positives, predicted = len(truth), truth.sum(), prediction.sum()
    negatives, hits = n - positives, (truth & prediction).sum()
    accuracy = (truth == prediction).mean()
    chance = (positives * predicted + negatives * (n - predicted)) / n**2
    recall = _ratio(hits, positives)
    ranked_above = rankdata(score)[truth].sum() - positives * (positives + 1) / 2
    return {
        "precision": _ratio(hits, predicted),
        "recall": recall,
        "f1": _ratio(2 * hits, positives + predicted),
        "accuracy": float(accuracy),
        "balanced_accuracy": (recall + _ratio(negatives - (predicted - hits), negatives)) / 2,
        "auc": _ratio(ranked_above, positives * negatives),
        "kappa": _ratio(accuracy - chance, 1 - chance),
    }


def participant_intervals(
    outcomes: pd.DataFrame, measure: Callable[[pd.DataFrame], Metrics], resamples: int = 500
) -> dict[str, tuple[float, float]]:
    """95% percentile intervals from drawing whole participants; none for a single participant."""
    groups = list(outcomes.groupby("participant_id").indices.values())
    if len(groups) < 2:
        return {}
    draws = np.random.default_rng(0).integers(len(groups), size=(resamples, len(groups)))
    distinct, repeats = np.unique(np.sort(draws), axis=0, return_counts=True)
    scores = pd.DataFrame(
        measure(outcomes.take(np.concatenate([groups[i] for i in draw]))) for draw in distinct
    )
    bounds = scores.loc[scores.index.repeat(repeats)].quantile([0.025, 0.975]).dropna(axis=1)
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")


def multiclass_metrics(truth: np.ndarray, prediction: np.ndarray) -> Metrics:
    """Precision, recall and F1 are macro means over the classes that either side names.

    As scikit-learn's with `zero_division=0`, and quick enough for hundreds of resamples.
    """
    codes, classes = pd.factorize(np.concatenate([truth, prediction]))
    actual, chosen = codes.reshape(2, -1)
    hits, support, given = (
        np.bincount(each, minlength=len(classes))
        for each in (actual[actual == chosen], actual, chosen)
    )
    accuracy, chance = hits.sum() / len(actual), support @ given / len(actual) ** 2
    return {
        "accuracy": float(accuracy),
        "precision": float(np.mean(hits / given.clip(1))),
        "recall": float(np.mean(hits / support.clip(1))),
        "f1": float(np.mean(2 * hits / (support + given))),
        "kappa": float((accuracy - chance) / (1 - chance)) if chance < 1 else float("nan"),
    }
