"""Whole days drawn at random for coders.

A seed puts the study's valid days in one random order: a day of each participant, then a second
of each, and so on. A sample is the first days of that order, so it can grow and stay random.
"""

from dataclasses import dataclass

import pandas as pd

from egolake.core.digest import digest
from egolake.lake.store import Lake
from egolake.results.validation.sampling import (
    SampleCounts,
    by_day,
    chosen_seed,
    is_among,
    random_part,
)
from egolake.training.agreement import DAY

USUAL_DAYS, MOST_DAYS = 20, 10**6
LEAST_CODED = 0.8
"""The share of a day's time, and of a sample's days, that must be coded for it to count."""


@dataclass(frozen=True)
class DaySample:
    """The sample of days, as far as it is coded for one subject."""

    days: pd.DataFrame
    """All valid days in their random order. Those that are used have their `coded_share`."""
    rows: pd.DataFrame
    """The coder's and the model's answers at each coded moment of the days that are used."""
    counts: SampleCounts

    @classmethod
    def of(cls, days: pd.DataFrame, drawn: pd.DataFrame, rows: pd.DataFrame) -> "DaySample":
        if len(drawn):
            days = in_random_order(days, chosen_seed(drawn, None))
        minutes = by_day(rows.groupby(DAY)["minutes"].sum(), days)
        share = (minutes / (60 * days["usable_hours"])).clip(upper=1)
        is_drawn = is_among(days, drawn)
        is_coded = is_drawn & (share >= LEAST_CODED)
        is_used = random_part(is_coded, LEAST_CODED)
        has_changed = not is_drawn.head(_size_of(drawn)).all()
        counts = SampleCounts(
            int(is_drawn.sum()), int(is_coded.sum()), int(is_used.sum()), has_changed
        )
        used = rows[is_among(rows, days[is_used])]
        return cls(days.assign(coded_share=share.where(is_used)), used, counts)

    def minutes(self, answer: str, totals: pd.DataFrame) -> pd.DataFrame:
        """The days with an answer's minutes by `model` and `coder`, given the model's totals."""
        rows, model = self.rows, totals.reindex(columns=[answer])[answer]
        errors = rows["minutes"] * (1.0 * (rows["coder"] == answer) - (rows["model"] == answer))
        return self._with_totals(model, errors.groupby([rows[key] for key in DAY]).sum())

    def interactions(self, totals: pd.DataFrame) -> pd.DataFrame:
        """The same for the number of interactions."""
        counts = interactions_a_day(self.rows)
        return self._with_totals(totals.iloc[:, 0], counts["coder"] - counts["model"])

    def _with_totals(self, model: pd.Series, errors: pd.Series) -> pd.DataFrame:
        days, totals = self.days, by_day(model, self.days)
        # The small part of a day that was not coded is taken to have the same error as the rest.
        coder = totals + by_day(errors, days) / days["coded_share"]
        return days.assign(model=totals, coder=coder, per=1.0)


def interactions_a_day(rows: pd.DataFrame) -> pd.DataFrame:
    """The `coder`'s and the `model`'s number of interactions that touch the coded time."""
    counts = rows.groupby(DAY)[["coder_interaction", "model_interaction_id"]].nunique()
    return counts.set_axis(["coder", "model"], axis=1)


def in_random_order(days: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Adding or removing a participant leaves the others' days in the same order."""
    ids = days["participant_id"]
    random = pd.Series(
        [digest(seed, *key) for key in zip(ids, days["day"], strict=True)], days.index
    )
    places = pd.DataFrame(
        {
            "round": random.sort_values().groupby(ids).cumcount(),
            "participant": ids.map({each: digest(seed, each) for each in ids.unique()}),
        }
    )
    return days.loc[places.sort_values(["round", "participant"]).index]


def draw_days(lake: Lake, days: pd.DataFrame, size: int | None, seed: int | None) -> pd.DataFrame:
    """Makes the first `size` of these days part of the sample, and returns those that are new."""
    drawn = lake.read("sampled_days")
    seed = chosen_seed(drawn, seed)
    size = min(size or _size_of(drawn) or USUAL_DAYS, MOST_DAYS)
    first = in_random_order(days, seed)[DAY].head(size)
    new = first[~is_among(first, drawn)]
    times = pd.date_range(pd.Timestamp.now("UTC").floor("us"), periods=len(new), freq="us")
    lake.add("sampled_days", new.assign(seed=seed, size=size, entered_at=times))
    return new


def _size_of(drawn: pd.DataFrame) -> int:
    return int(max(drawn["size"].dropna(), default=0))
