"""How well a rater agrees with coders, over observed time and in minutes a day.

Each function takes a row for each coded moment: `participant_id`, `day`, the `minutes` that it
stands for, the `coder`'s answer and the `model`'s. Every figure is a function of sums over
participants, so that a bootstrap over them is one matrix product.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from egolake.core.statistics import bootstrap_intervals, bootstrap_weights, kappa

FEWEST_DAYS = 3
"""The number of days that limits of agreement need."""
RARE_SHARE, FEWEST_OCCURRENCES = 0.35, 7
"""An answer is rare if it is on under this share of the days, and on fewer coded days than this."""
TAIL_FACTOR = 1.5
"""Limits of agreement depend on the largest errors, so they assume a burst this much larger."""
DAY = ["participant_id", "day"]


class Figure(NamedTuple):
    """A value and its 95% interval. Either is NaN where the data cannot give it."""

    value: float
    ci_low: float = np.nan
    ci_high: float = np.nan


Figures = dict[str, Figure]
Sums = Mapping[str, np.ndarray]


def daily_minutes(moments: pd.DataFrame) -> pd.DataFrame:
    """For booleans: each day's minutes, in the four columns that `time_scores` takes."""
    coder, model = moments["coder"].astype(bool), moments["model"].astype(bool)
    parts = pd.DataFrame({"all": True, "coder": coder, "model": model, "both": coder & model})
    return parts.mul(moments["minutes"], axis=0).groupby([moments[key] for key in DAY]).sum()


def time_agreement(moments: pd.DataFrame) -> Figures:
    """For booleans: kappa, precision, recall, f1, and `daily_agreement` in minutes."""
    return daily_agreement(daily_minutes(moments), "minutes")


def time_scores(total: Sums) -> dict[str, np.ndarray]:
    """From `all` the time, and the time to which the `coder`, the `model` and `both` said yes."""
    either = total["coder"] + total["model"]
    agreed = total["all"] - either + 2 * total["both"]
    raters = (np.stack([total[s], total["all"] - total[s]], axis=-1) for s in ("coder", "model"))
    return {
        "kappa": kappa(agreed, *raters),
        "precision": share(total["both"], total["model"]),
        "recall": share(total["both"], total["coder"]),
        "f1": share(2 * total["both"], either),
    }


def daily_agreement(days: pd.DataFrame, unit: str) -> Figures:
    """Bland and Altman's figures, from `model` and `coder` totals by participant and day.

    With the columns `all` and `both`, it adds the `time_scores`.
    """
    parts = {name: column.to_numpy(float) for name, column in days.items()}
    error = parts["model"] - parts["coder"]
    parts |= {"n": np.ones(len(days)), "size": np.abs(error), "square": error**2}

    def scores(total: Sums) -> dict[str, np.ndarray]:
        n = total["n"]
        bias = (total["model"] - total["coder"]) / n
        degrees_of_freedom = np.where(n >= FEWEST_DAYS, n - 1, np.nan)
        margin = 1.96 * np.sqrt((total["square"] - n * bias**2).clip(0) / degrees_of_freedom)
        return (time_scores(total) if "both" in total else {}) | {
            f"model_{unit}": total["model"] / n,
            f"coder_{unit}": total["coder"] / n,
            f"bias_{unit}": bias,
            f"absolute_error_{unit}": total["size"] / n,
            f"lower_limit_{unit}": bias - margin,
            f"upper_limit_{unit}": bias + margin,
        }

    burst = burst_size(parts["model"], parts["coder"])
    wrong = {"size": burst, "square": (TAIL_FACTOR * burst) ** 2}
    unseen = [wrong | {"model": burst}, wrong | {"coder": burst}]
    if "both" in parts:
        unseen.append({"model": burst, "coder": burst, "both": burst})
    figures = _resampled(days.index.get_level_values(0), parts, scores, unseen)
    if is_rare(np.maximum(parts["model"], parts["coder"]), len(days)):
        figures |= {name: Figure(figures[name].value) for name in figures if "_limit_" in name}
    return figures


def is_rare(daily_totals: np.ndarray, n_coded_days: int) -> bool:
    """Whether an answer is on too few of that many days to show how its error varies.

    Days count by Kish's formula, in which a few long bouts outweigh many scattered minutes.
    """
    frequency = daily_totals.mean() ** 2 / max(np.square(daily_totals).mean(), 1e-12)
    return bool(frequency < RARE_SHARE and frequency * n_coded_days < FEWEST_OCCURRENCES)


def burst_size(*daily_totals: np.ndarray) -> float:
    """The assumed size of a burst, which is a rare but large error in a day's total.

    It is the root mean square of the deviations, each weighted by its square. That is 1.7 standard
    deviations for normal totals, and about one whole bout for something that most days lack.
    """
    squares = [np.square(totals - totals.mean()) for totals in daily_totals]
    return max(float(np.sqrt((each**2).sum() / max(each.sum(), 1e-12))) for each in squares)


def class_agreement(moments: pd.DataFrame) -> Figures:
    """For one answer of several: kappa and accuracy."""
    codes, answers = pd.factorize(np.concatenate([moments["coder"], moments["model"]]))
    coder, model = codes.reshape(2, -1)
    people, names = pd.factorize(moments["participant_id"])
    minutes, shape = moments["minutes"].to_numpy(float), (len(names), len(answers))
    parts = {
        side: np.bincount(people * shape[1] + said, minutes, shape[0] * shape[1]).reshape(shape)
        for side, said in (("coder", coder), ("model", model))
    }
    parts["same"] = np.bincount(people, minutes * (coder == model))

    def scores(total: Sums) -> dict[str, np.ndarray]:
        # Against a coder who gave one answer throughout, kappa is 0 however good the model.
        has_choice = (total["coder"] > 0).sum(axis=1) > 1
        value = kappa(total["same"], total["coder"], total["model"])
        return {
            "kappa": np.where(has_choice, value, np.nan),
            "accuracy": total["same"] / total["coder"].sum(axis=1),
        }

    return _resampled(names, parts, scores)


def count_agreement(moments: pd.DataFrame, unit: str, is_whole: bool = True) -> Figures:
    """For a number that holds at each moment, such as a head count."""
    error = moments["model"].to_numpy(float) - moments["coder"].to_numpy(float)
    minutes = moments["minutes"].to_numpy(float)
    parts = {"all": 1, "same": error == 0, "error": error, "size": np.abs(error)}
    parts["near"] = np.abs(error) <= 1

    def scores(total: Sums) -> dict[str, np.ndarray]:
        exact = {
            "accuracy": total["same"] / total["all"],
            "accuracy_within_one": total["near"] / total["all"],
        }
        return (exact if is_whole else {}) | {
            f"bias_{unit}": total["error"] / total["all"],
            f"absolute_error_{unit}": total["size"] / total["all"],
        }

    weighted = {name: minutes * part for name, part in parts.items()}
    return _resampled(moments["participant_id"], weighted, scores)


def _resampled(
    participant_ids: ArrayLike,
    parts: Sums,
    scores: Callable[[Sums], dict[str, np.ndarray]],
    unseen: Sequence[Mapping[str, float]] = (),
) -> Figures:
    """The scores of the summed parts, with 95% intervals from a bootstrap over participants.

    A bootstrap knows only the events in its sample, and a small sample often lacks the rare, large
    ones. So the interval also spans the bootstraps to which one `unseen` event is added, with a
    random weight. Clopper and Pearson's interval does the same for a proportion.
    """
    people, names = pd.factorize(participant_ids)
    weights, unseen_weights = _weights(len(names))
    totals = {}
    for name, part in parts.items():
        sums = np.zeros((len(names), *part.shape[1:]))
        np.add.at(sums, people, part)
        totals[name] = weights @ sums
    found = [
        scores(totals | {name: totals[name] + unseen_weights * event[name] for name in event})
        for event in ({}, *unseen)
    ]
    return bootstrap_figures(found, len(names))


def bootstrap_figures(found: Sequence[Mapping[str, np.ndarray]], n_participants: int) -> Figures:
    """From one or more bootstraps. A figure's interval spans its intervals in all of them.

    In each, a score's first value is that of the sample, and the rest are the resamples'.
    """
    resamples = np.column_stack([score[1:] for each in found for score in each.values()])
    ends = bootstrap_intervals(pd.DataFrame(resamples), n_participants).to_numpy()
    lows, highs = ends.reshape(2, len(found), -1)
    figures = {}
    for (name, score), low, high in zip(found[0].items(), lows.min(0), highs.max(0), strict=True):
        # If every resample gives the same value, the bootstrap says nothing of its uncertainty.
        has_interval = high - low > 1e-9 and not np.isnan(score[0])
        figures[name] = Figure(*map(float, (score[0], low, high) if has_interval else score[:1]))
    return figures


@lru_cache(maxsize=8)
def _weights(n_participants: int) -> tuple[np.ndarray, np.ndarray]:
    """Bootstrap weights for the participants and for an unseen event. Row 0 is the sample."""
    resamples = bootstrap_weights(n_participants)
    unseen = np.random.default_rng(0).exponential(size=len(resamples))
    return np.vstack([np.ones(n_participants), resamples]), np.append(0, unseen)


def share(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """NaN where the whole is zero, or only the rounding error of minutes that should cancel."""
    return part / np.where(whole > 1e-9, whole, np.nan)
