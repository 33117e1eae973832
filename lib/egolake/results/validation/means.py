"""Cohort and group means, corrected from the sampled days that are coded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.results.validation.agreement import interactions_a_day
from egolake.results.validation.answers import INTERACTION, Answers
from egolake.results.validation.inference import Estimate, corrected_mean, participant_figures
from egolake.results.validation.sampling import LEAST_CODED, is_among, random_part, size_of
from egolake.training.agreement import DAY

MEANS = ["study_column", "study_group", "measure", "n", "n_coded", "n_coded_days", "model_mean"]
MEANS += ["mean", "ci_low", "ci_high"]
DIFFERENCES = ["study_column", "measure", "study_group", "reference_group", "n", "n_reference"]
DIFFERENCES += ["model_difference", "difference", "ci_low", "ci_high"]
_HIGHEST = {"minutes_per_hour": 60}


@dataclass(frozen=True)
class Sample:
    """For one subject."""

    days: pd.DataFrame
    """The valid days in their random order, with the coded `share` of their time, `is_drawn`,
    `is_coded`, `is_used`, and `is_due` for those that came in too late to be drawn."""
    rows: pd.DataFrame
    """The coder's and the model's answers."""

    @classmethod
    def of(cls, days: pd.DataFrame, drawn: pd.DataFrame, rows: pd.DataFrame) -> "Sample":
        minutes = _by_day(rows.groupby(DAY)["minutes"].sum(), days)
        share = (minutes / (60 * days["usable_hours"])).clip(upper=1)
        is_drawn = is_among(days, drawn)
        is_coded = is_drawn & (share >= LEAST_CODED)
        states = {"is_drawn": is_drawn, "is_coded": is_coded, "is_used": random_part(is_coded)}
        is_due = ~is_drawn & (np.arange(len(days)) < size_of(drawn))
        return cls(days.assign(share=share, is_due=is_due, **states), rows)

    def minutes(self, answer: str, totals: pd.DataFrame) -> pd.DataFrame:
        """Days as `inference` takes them, given the model's minutes by day and answer."""
        rows, model = self.rows, totals.reindex(columns=[answer])[answer]
        errors = rows["minutes"] * (1.0 * (rows["coder"] == answer) - (rows["model"] == answer))
        return self._with(model, errors.groupby([rows[key] for key in DAY]).sum())

    def interactions(self, model: pd.Series) -> pd.DataFrame:
        counts = interactions_a_day(self.rows)
        return self._with(model, counts["coder"] - counts["model"])

    def _with(self, model: pd.Series, errors: pd.Series) -> pd.DataFrame:
        days, totals = self.days, _by_day(model, self.days)
        # The little of a day that was not coded is taken to have the same error as the rest.
        coder = totals + _by_day(errors, days) / days["share"].where(days["is_used"])
        return days.assign(model=totals, coder=coder, per=1.0)


def measures(samples: dict[str, Sample], answers: Answers) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each measure that the coded sample can correct, with its days."""
    subjects = [name for name, sample in samples.items() if sample.days["is_used"].any()]
    if not subjects:
        return
    counts = []
    minutes: dict[str, list[pd.Series]] = {subject: [] for subject in subjects}
    for moments, model in answers.of_model():
        days = [moments[key] for key in DAY]
        counts.append(model[INTERACTION].groupby(days).nunique())
        for subject, parts in minutes.items():
            parts.append(moments["minutes"].groupby([*days, model[subject]]).sum())
    for subject, parts in minutes.items():
        sample, totals = samples[subject], pd.concat(parts).unstack()
        if subject == "interacting":
            days = sample.minutes("yes", totals)
            yield "minutes_per_hour", days.assign(per=days["usable_hours"])
            yield "minutes_per_day", days
            yield "interactions_per_day", sample.interactions(pd.concat(counts))
        else:
            for answer in sorted({*totals, *sample.rows["coder"]}):
                yield f"{subject}={answer}", sample.minutes(answer, totals)


def corrected(
    measured: dict[str, pd.DataFrame], groups: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means of the cohort and of each group, and the differences between groups."""
    means, differences = [], []
    for measure, days in measured.items():
        people = participant_figures(days).join(days.groupby("participant_id")["is_used"].sum())
        highest = _HIGHEST.get(measure, np.inf)
        means.append((None, None, measure, *_Group.of(people).row(highest)))
        for column, values in groups.reindex(people.index).items():
            found = {
                None if pd.isna(name) else name: _Group.of(own)
                for name, own in people.groupby(values, dropna=False)
            }
            means += [(column, name, measure, *own.row(highest)) for name, own in found.items()]
            differences += [
                (column, measure, later, earlier, *found[later].against(found[earlier], highest))
                for earlier, later in combinations(filter(None, found), 2)
            ]
    return pd.DataFrame(means, columns=MEANS), pd.DataFrame(differences, columns=DIFFERENCES)


@dataclass(frozen=True)
class _Group:
    n: int
    n_coded: int
    n_coded_days: int
    model_mean: float
    estimate: Estimate

    @classmethod
    def of(cls, people: pd.DataFrame) -> "_Group":
        counts = len(people), people["coder"].count(), people["is_used"].sum()
        return cls(*counts, people["model"].mean(), corrected_mean(people))

    def row(self, highest: float) -> tuple[float, ...]:
        figure = self.estimate.figure(0, highest)
        return self.n, self.n_coded, self.n_coded_days, self.model_mean, *figure

    def against(self, other: "_Group", highest: float) -> tuple[float, ...]:
        figure = self.estimate.minus(other.estimate).figure(-highest, highest)
        return self.n, other.n, self.model_mean - other.model_mean, *figure


def _by_day(values: pd.Series, days: pd.DataFrame) -> pd.Series:
    found = values.astype(float).reindex(pd.MultiIndex.from_frame(days[DAY])).fillna(0)
    return found.set_axis(days.index)
