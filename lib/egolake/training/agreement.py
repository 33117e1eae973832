"""How well a rater agrees with coders, over observed time and in minutes a day.

Each function takes a row for each coded moment: `participant_id`, `day`, the `minutes` that it
stands for, the `coder`'s answer and the `model`'s. Every figure is a function of sums over
participants, so that resampling them is one product of matrices.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from egolake.core.statistics import bootstrap_intervals, bootstrap_weights, kappa

FEWEST_DAYS = 3
DAY = ["participant_id", "day"]


class Figure(NamedTuple):
    """NaN where it is undefined, and an interval of NaN where there are too few participants."""

    value: float
    ci_low: float
    ci_high: float


Figures = dict[str, Figure]


def time_agreement(moments: pd.DataFrame) -> Figures:
    """For booleans: kappa, precision, recall, f1, and `daily_agreement` in minutes."""
    coder, model = moments["coder"].astype(bool), moments["model"].astype(bool)
    parts = pd.DataFrame({"all": True, "coder": coder, "model": model, "both": coder & model})
    days = parts.mul(moments["minutes"], axis=0).groupby([moments[key] for key in DAY]).sum()

    def scores(total: pd.DataFrame) -> dict[str, pd.Series]:
        either = total["coder"] + total["model"]
        agreed = total["all"] - either + 2 * total["both"]
        raters = (
            np.column_stack([total[side], total["all"] - total[side]])
            for side in ("coder", "model")
        )
        return {
            "kappa": pd.Series(kappa(agreed, *raters)),
            "precision": _share(total["both"], total["model"]),
            "recall": _share(total["both"], total["coder"]),
            "f1": _share(2 * total["both"], either),
        }

    return _resampled(days, scores) | daily_agreement(days, "minutes")


def daily_agreement(days: pd.DataFrame, unit: str) -> Figures:
    """Bland and Altman's figures, from `model` and `coder` totals by participant and day."""
    error = days["model"] - days["coder"]
    parts = days[["model", "coder"]].assign(n=1, error=error, size=error.abs(), square=error**2)

    def scores(total: pd.DataFrame) -> dict[str, pd.Series]:
        n = total["n"]
        bias = total["error"] / n
        variance = (total["square"] - n * bias**2).clip(lower=0) / (n - 1).where(n >= FEWEST_DAYS)
        return {
            f"model_{unit}": total["model"] / n,
            f"coder_{unit}": total["coder"] / n,
            f"bias_{unit}": bias,
            f"absolute_error_{unit}": total["size"] / n,
            f"lower_limit_{unit}": bias - 1.96 * variance**0.5,
            f"upper_limit_{unit}": bias + 1.96 * variance**0.5,
        }

    return _resampled(parts, scores)


def class_agreement(moments: pd.DataFrame) -> Figures:
    """For one answer of several: kappa and accuracy."""
    wearers = moments["participant_id"]
    answers = sorted({*moments["coder"], *moments["model"]})
    sides = {
        side: moments["minutes"]
        .groupby([wearers, moments[side]])
        .sum()
        .unstack(fill_value=0)
        .reindex(columns=answers, fill_value=0)
        for side in ("coder", "model")
    }
    same = moments["minutes"].where(moments["coder"] == moments["model"], 0).groupby(wearers).sum()

    def scores(total: pd.DataFrame) -> dict[str, pd.Series]:
        agreed = total["same"].sum(axis=1)
        # Against a coder who gave one answer throughout, kappa is 0 however good the model.
        has_choice = (total["coder"] > 0).sum(axis=1) > 1
        return {
            "kappa": pd.Series(kappa(agreed, total["coder"], total["model"])).where(has_choice),
            "accuracy": agreed / total["coder"].sum(axis=1),
        }

    return _resampled(pd.concat({**sides, "same": same.to_frame()}, axis=1), scores)


def count_agreement(moments: pd.DataFrame, unit: str) -> Figures:
    """For a number that holds at each moment, such as a head count."""
    error = moments["model"].astype(float) - moments["coder"].astype(float)
    parts = pd.DataFrame({"all": 1, "same": error == 0, "error": error, "size": error.abs()})

    def scores(total: pd.DataFrame) -> dict[str, pd.Series]:
        return {
            "accuracy": total["same"] / total["all"],
            f"bias_{unit}": total["error"] / total["all"],
            f"absolute_error_{unit}": total["size"] / total["all"],
        }

    weighted = parts.astype(float).mul(moments["minutes"], axis=0)
    return _resampled(weighted.set_index(moments["participant_id"]), scores)


def _resampled(
    parts: pd.DataFrame, scores: Callable[[pd.DataFrame], dict[str, pd.Series]]
) -> Figures:
    """The scores of the summed parts, with 95% intervals from drawing whole participants."""
    sums = parts.groupby(level="participant_id").sum()
    weights = np.vstack([np.ones(len(sums)), bootstrap_weights(len(sums))])
    found = pd.DataFrame(scores(pd.DataFrame(weights @ sums.to_numpy(float), columns=sums.columns)))
    ends = bootstrap_intervals(found.iloc[1:], len(sums))
    return {name: Figure(float(found[name][0]), *map(float, ends[name])) for name in found}


def _share(part: pd.Series, whole: pd.Series) -> pd.Series:
    # Sums of minutes that should cancel leave a rounding error.
    return part / whole.where(whole > 1e-9)
