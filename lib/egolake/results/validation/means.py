"""Cohort and group means, corrected for the models' error from the coded sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.validation import day_inference, moment_inference
from egolake.results.validation.agreement import minutes_with_and_without
from egolake.results.validation.answers import ModelTotals
from egolake.results.validation.evidence import Basis, Evidence
from egolake.results.validation.groups import members_of
from egolake.results.validation.intervals import clipped, difference
from egolake.results.validation.moment_sample import MomentSample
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
RARE = "the answer is too rare for this many days; sample moments for it"
OUTGROWN = "many days have come in since the moments were drawn"
_HIGHEST = {"minutes_per_hour": 60}


@dataclass(frozen=True)
class GroupMean:
    """The corrected mean of one measure in one group of participants."""

    n: int
    n_coded: int
    n_coded_days: int
    n_coded_moments: int
    model_mean: float
    figure: Figure
    obstacle: str | None = None
    """Why there can be no interval, however many participants are coded."""

    @property
    def no_interval_reason(self) -> str | None:
        if not np.isnan(self.figure.ci_low):
            return None
        if not self.n_coded:
            return "nothing is coded"
        if self.n_coded < FEWEST_PARTICIPANTS:
            return f"fewer than {FEWEST_PARTICIPANTS} participants are coded"
        return self.obstacle or "the coded days do not vary"


@dataclass(frozen=True)
class Measure:
    """A figure that each participant has, and whose mean a coded sample can correct."""

    name: str
    participant_ids: pd.Index
    mean_of: Callable[[pd.Index], GroupMean]


def measures(evidence: Evidence, totals: ModelTotals) -> Iterator[Measure]:
    """Those of a subject with minutes, whose basis is a sample."""
    name, days = evidence.subject.name, evidence.days.days
    minutes, everyone = totals.minutes[name], pd.Index(days["participant_id"].unique())

    def of_minutes(measure: str, answer: str, per: pd.Series | float = 1.0) -> Measure:
        if evidence.basis == Basis.DAYS:
            own = evidence.days.minutes(answer, minutes).assign(per=per)
            return Measure(measure, everyone, partial(_from_days, own))
        own = minutes_with_and_without(answer, minutes, days)
        own["per"] = days.assign(per=per).groupby("participant_id")["per"].sum()
        return Measure(measure, everyone, partial(_from_moments, evidence.moments, answer, own))

    if name != INTERACTING:
        rows = evidence.days.rows if evidence.basis == Basis.DAYS else evidence.moments.rows
        for answer in sorted({*minutes, *rows["coder"]}):
            yield of_minutes(f"{name}={answer}", answer)
        return
    yield of_minutes("minutes_per_hour", "yes", days["usable_hours"])
    yield of_minutes("minutes_per_day", "yes")
    if evidence.days.count("used"):
        counts = evidence.days.interactions(totals.n_interactions)
        yield Measure("interactions_per_day", everyone, partial(_from_days, counts))


def corrected(measured: list[Measure], groups: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means of the cohort and of each group, and the differences between groups."""
    means, differences = [], []
    for measure in measured:
        name, highest = measure.name, _HIGHEST.get(measure.name, np.inf)
        means.append((None, None, name, *_row(measure.mean_of(measure.participant_ids), highest)))
        for column, values in groups.reindex(measure.participant_ids).items():
            found = {group: measure.mean_of(own) for group, own in members_of(values).items()}
            means += [(column, group, name, *_row(own, highest)) for group, own in found.items()]
            differences += [
                (column, name, later, earlier, *_against(found[later], found[earlier], highest))
                for earlier, later in combinations(filter(None, found), 2)
            ]
    return pd.DataFrame(means, columns=MEANS), pd.DataFrame(differences, columns=DIFFERENCES)


def _from_days(days: pd.DataFrame, participant_ids: pd.Index) -> GroupMean:
    own = day_inference.CodedDays.of(days[days["participant_id"].isin(participant_ids)])
    model, _, coder = own.participant_figures()
    counts = len(model), int((~np.isnan(coder)).sum()), int(own.is_coded.sum()), 0
    obstacle = RARE if own.is_coded.any() and own.is_rare else None
    return GroupMean(*counts, model.mean(), day_inference.corrected_mean(own), obstacle)


def _from_moments(
    sample: MomentSample, answer: str, people: pd.DataFrame, participant_ids: pd.Index
) -> GroupMean:
    own, people = sample.of_participants(participant_ids), people.loc[participant_ids]
    minutes, per = people[["with", "without"]].to_numpy(), people["per"].to_numpy()
    figure = moment_inference.corrected_mean(own.of_answer(answer), minutes, per)
    if sample.is_outgrown:
        figure = Figure(figure.value)
    counts = len(people), own.n_participants, 0, len(own.weight)
    return GroupMean(*counts, (minutes[:, 0] / per).mean(), figure, OUTGROWN)


def _row(mean: GroupMean, highest: float) -> tuple[object, ...]:
    counts = mean.n, mean.n_coded, mean.n_coded_days, mean.n_coded_moments
    return *counts, mean.model_mean, *clipped(mean.figure, 0, highest), mean.no_interval_reason


def _against(mean: GroupMean, reference: GroupMean, highest: float) -> tuple[object, ...]:
    figure = clipped(difference(mean.figure, reference.figure), -highest, highest)
    reason = mean.no_interval_reason or reference.no_interval_reason
    return mean.n, reference.n, mean.model_mean - reference.model_mean, *figure, reason
