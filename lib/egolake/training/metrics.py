"""Classification metrics, and their confidence intervals over participants."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from egolake.core.statistics import bootstrap_intervals, bootstrap_weights, kappa

Metrics = dict[str, float]


def binary_metrics(truth: np.ndarray, prediction: np.ndarray, score: np.ndarray) -> Metrics:
    """NaN where a metric is undefined, such as precision with nothing predicted."""
    truth, prediction = truth.astype(bool), prediction.astype(bool)
    n, positives, predicted = len(truth), truth.sum(), prediction.sum()
    negatives, hits = n - positives, (truth & prediction).sum()
    agreed = (truth == prediction).sum()
    recall = _ratio(hits, positives)
    ranked_above = pd.Series(score).rank().to_numpy()[truth].sum() - positives * (positives + 1) / 2
    return {
        "precision": _ratio(hits, predicted),
        "recall": recall,
        "f1": _ratio(2 * hits, positives + predicted),
        "accuracy": float(agreed / n),
        "balanced_accuracy": (recall + _ratio(negatives - (predicted - hits), negatives)) / 2,
        "auc": _ratio(ranked_above, positives * negatives),
        "kappa": float(kappa(agreed, [positives, negatives], [predicted, n - predicted])),
    }


def participant_intervals(
    outcomes: pd.DataFrame, measure: Callable[[pd.DataFrame], Metrics], resamples: int = 500
) -> dict[str, tuple[float, float]]:
    """95% intervals from resampling whole participants. There are none for too few of them."""
    groups = list(outcomes.groupby("participant_id").indices.values())

    def resampled(weights: np.ndarray) -> Metrics:
        drawn = np.repeat(np.arange(len(groups)), weights)
        return measure(outcomes.take(np.concatenate([groups[at] for at in drawn])))

    weights = bootstrap_weights(len(groups), resamples)
    distinct, repeats = np.unique(weights, axis=0, return_counts=True)
    scores = pd.DataFrame(map(resampled, distinct))
    bounds = bootstrap_intervals(scores.loc[scores.index.repeat(repeats)], len(groups))
    return {name: (float(low), float(high)) for name, (low, high) in bounds.dropna(axis=1).items()}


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
    return {
        "accuracy": float(hits.sum() / len(actual)),
        "precision": float(np.mean(hits / given.clip(1))),
        "recall": float(np.mean(hits / support.clip(1))),
        "f1": float(np.mean(2 * hits / (support + given))),
        "kappa": float(kappa(hits.sum(), support, given)),
    }
