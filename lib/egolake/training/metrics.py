"""Classification metrics, and their confidence intervals over participants.

Each function takes a row for each example, with its `truth` and the model's `prediction`.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from egolake.core.statistics import bootstrap_weights, kappa
from egolake.training.agreement import Figures, bootstrap_figures, share, time_scores

Metrics = dict[str, float]
RESAMPLES = 500


def binary_metrics(predictions: pd.DataFrame) -> Metrics:
    """Also reads `probability`. NaN where undefined, such as precision with nothing predicted."""
    truth, predicted = (predictions[name].to_numpy(bool) for name in ("truth", "prediction"))
    totals = {"all": np.size(truth), "coder": truth.sum(), "model": predicted.sum()}
    scores = time_scores(totals | {"both": (truth & predicted).sum()})
    positives, negatives = truth.sum(), (~truth).sum()
    ranks = predictions["probability"].rank().to_numpy()
    found = {
        **{name: scores[name] for name in ("precision", "recall", "f1")},
        "accuracy": np.mean(truth == predicted),
        "balanced_accuracy": (scores["recall"] + share((~truth & ~predicted).sum(), negatives)) / 2,
        "auc": share(ranks[truth].sum() - positives * (positives + 1) / 2, positives * negatives),
        "kappa": scores["kappa"],
    }
    return {name: float(value) for name, value in found.items()}


def multiclass_metrics(predictions: pd.DataFrame) -> Metrics:
    """Precision, recall and F1 are macro means over the classes that either side names.

    As scikit-learn's with `zero_division=0`, and quick enough for hundreds of resamples.
    """
    codes, classes = pd.factorize(np.concatenate([predictions["truth"], predictions["prediction"]]))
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


def with_intervals(
    predictions: pd.DataFrame, measure: Callable[[pd.DataFrame], Metrics]
) -> Figures:
    """The metrics, with 95% intervals from resampling whole participants."""
    groups = list(predictions.groupby("participant_id").indices.values())

    def resampled(weights: np.ndarray) -> Metrics:
        drawn = np.repeat(np.arange(len(groups)), weights)
        return measure(predictions.take(np.concatenate([groups[at] for at in drawn])))

    # With few participants, many resamples are the same.
    weights = bootstrap_weights(len(groups), RESAMPLES)
    distinct, repeats = np.unique(weights, axis=0, return_counts=True)
    scores = pd.DataFrame([measure(predictions), *map(resampled, distinct)])
    columns = {name: np.repeat(scores[name].to_numpy(), [1, *repeats]) for name in scores}
    return bootstrap_figures([columns], len(groups))
