"""Cohort and group means, corrected for the models' error from the coded sample."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.groups import by_group
from egolake.results.validation import day_inference, moment_inference
from egolake.results.validation.answers import N_INTERACTIONS
from egolake.results.validation.evidence import Basis, Evidence
from egolake.results.validation.intervals import difference
from egolake.results.validation.moment_sample import MomentSample
from egolake.results.validation.sampling import TOO_FEW_CODED
from egolake.results.validation.subjects import INTERACTING
from egolake.training.agreement import Figure

MEANS = [
    *("study_column", "study_group", "measure", "n", "n_coded", "n_coded_days", "n_coded_moments"),
    *("model_mean", "mean", "ci_low", "ci_high", "no_interval_reason"),
]
DIFFERENCES = [
    *("study_column", "measure", "study_group", "reference_group", "n", "n_reference"),
    *("model_difference", "difference", "ci_low", "ci_high", "no_interval_reason"),
]
Row = dict[str, Any]
"""Some of those columns, and the `figure`, which is not yet clipped to what is possible."""


def corrected(
    evidence: Sequence[Evidence], totals: Mapping[str, pd.DataFrame], groups: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means of the cohort and of each group, and the differences between groups."""
    means, differences = [], []
    for each in evidence:
        for measure, days, mean_of in _measures(each, totals):
            found = [
                {"measure": measure, "study_column": column, "study_group": group} | mean_of(own)
                for column, group, own in [(None, None, days), *by_group(days, groups)]
            ]
            means += [_clipped(row, "mean") for row in found]
            differences += [
                _clipped(_difference(later, earlier), "difference")
                for earlier, later in combinations([row for row in found if row["study_group"]], 2)
                if earlier["study_column"] == later["study_column"]
            ]
    return pd.DataFrame(means, columns=MEANS), pd.DataFrame(differences, columns=DIFFERENCES)


def _measures(
    evidence: Evidence, totals: Mapping[str, pd.DataFrame]
) -> Iterator[tuple[str, pd.DataFrame, Callable[[pd.DataFrame], Row]]]:
    """Each measure's name, the valid days, and the function that gives its mean on some of them."""
    name, days = evidence.subject.name, evidence.days.days
    answers = sorted({*totals[name], *evidence.rows(evidence.basis)["coder"]})
    measures = [(f"{name}={answer}", answer, 1.0) for answer in answers]
    if name == INTERACTING:
        measures = [("minutes_per_hour", "yes", days.usable_hours), ("minutes_per_day", "yes", 1.0)]
    for measure, answer, per in measures:
        if evidence.basis == Basis.DAYS:
            yield measure, evidence.days.minutes(answer, totals[name]).assign(per=per), _from_days
        else:
            mean_of = partial(_from_moments, evidence.moments, answer, totals[name])
            yield measure, days.assign(per=per), mean_of
    if name == INTERACTING and evidence.days.counts.n_used:
        yield "interactions_per_day", evidence.days.interactions(totals[N_INTERACTIONS]), _from_days


def _from_days(days: pd.DataFrame) -> Row:
    sample = day_inference.CodedDays.of(days)
    model, _, coder = sample.participant_figures()
    cause = "the coded days do not vary"
    if sample.is_coded.any() and sample.is_rare:
        cause = "the answer is too rare for this many days; sample moments for it"
    row = _mean(model, np.isfinite(coder).sum(), day_inference.corrected_mean(sample), cause)
    return row | {"n_coded_days": sample.is_coded.sum(), "n_coded_moments": 0}


def _from_moments(
    moments: MomentSample, answer: str, totals: pd.DataFrame, days: pd.DataFrame
) -> Row:
    sample, minutes = moments.of_answer(answer, totals, days)
    per = days.groupby("participant_id")["per"].sum().to_numpy()
    figure = moment_inference.corrected_mean(sample, minutes, per)
    if moments.counts.needs_new_draw:
        figure = Figure(figure.value)
    cause = "many days have come in since the moments were drawn"
    row = _mean(minutes[:, 0] / per, sample.n_participants, figure, cause)
    return row | {"n_coded_days": 0, "n_coded_moments": len(sample.weight)}


def _mean(model: np.ndarray, n_coded: int, figure: Figure, cause: str) -> Row:
    """`model` has each participant's figure.

    `cause` is the reason to give if there is no interval although enough participants are coded.
    """
    if n_coded < FEWEST_PARTICIPANTS:
        cause = TOO_FEW_CODED if n_coded else "nothing is coded"
    row = {"n": len(model), "n_coded": n_coded, "model_mean": model.mean(), "figure": figure}
    return row | {"no_interval_reason": cause if np.isnan(figure.ci_low) else None}


def _difference(row: Row, reference: Row) -> Row:
    return row | {
        "reference_group": reference["study_group"],
        "n_reference": reference["n"],
        "model_difference": row["model_mean"] - reference["model_mean"],
        "figure": difference(row["figure"], reference["figure"]),
        "no_interval_reason": row["no_interval_reason"] or reference["no_interval_reason"],
    }


def _clipped(row: Row, column: str) -> Row:
    highest = 60 if row["measure"] == "minutes_per_hour" else np.inf
    figure = np.clip(row["figure"], 0 if column == "mean" else -highest, highest)
    return row | dict(zip((column, "ci_low", "ci_high"), figure, strict=True))
