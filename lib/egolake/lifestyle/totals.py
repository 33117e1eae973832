"""Adds up each day's observed minutes, so that the views need not read every photo."""

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.episodes import READS

CONTEXTS = ("accompanied", "among_others", "alone")
"""The social contexts besides `interacting`, whose time is `social_minutes`."""
MINUTES = ["minutes", "social_minutes", *(f"{context}_minutes" for context in CONTEXTS)]
_HOUR = 3600 * 10**6


def run(work: Work) -> Frames:
    return totals(work.tables)


def totals(tables: Frames) -> dict[str, pd.DataFrame]:
    """For one participant, on any number of days."""
    moments = tables["moments"]
    if moments.empty:
        return {name: pd.DataFrame() for name in STEP.writes}
    activities = tables["activities"].rename(columns={"activity": "answer"})
    answers = pd.concat([activities.assign(question="activity"), tables["answers"]])
    answered = _by_context(moments).merge(answers, on="photo_id")
    keys = ["day", "question", "answer"]
    groups = answered.dropna(subset="activity_group").groupby(keys)["activity_group"].max()
    return {
        "daily_totals": _sums(answered, keys).join(groups, on=keys),
        "hourly_totals": _sums(_by_context(_cut_at_hours(moments)), ["day", "hour"]),
    }


def _by_context(moments: pd.DataFrame) -> pd.DataFrame:
    minutes, context = moments["minutes"], moments["social_context"]
    return moments.assign(
        social_minutes=minutes * moments["interaction_id"].notna(),
        **{
            f"{name}_minutes": (minutes * (context == name)).where(context.notna())
            for name in CONTEXTS
        },
    )


def _sums(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return rows.groupby(keys, as_index=False)[MINUTES].sum(min_count=1)


def _cut_at_hours(moments: pd.DataFrame) -> pd.DataFrame:
    """One row for each photo and each hour of the wearer's clock that its time falls in."""
    utc = moments["taken_at"].dt.as_unit("us").astype("int64").to_numpy()
    start = utc + moments["utc_offset_minutes"].to_numpy("int64") * 60 * 10**6
    end = start + np.round(moments["minutes"].to_numpy() * 6e7).astype("int64")
    n_hours = np.where(end > start, (end - 1) // _HOUR - start // _HOUR + 1, 0)
    row = np.repeat(np.arange(len(moments)), n_hours)
    hour = start[row] // _HOUR + np.arange(len(row)) - (n_hours.cumsum() - n_hours)[row]
    length = np.minimum(end[row], (hour + 1) * _HOUR) - np.maximum(start[row], hour * _HOUR)
    return moments.iloc[row].assign(hour=hour % 24, minutes=length / 6e7)


STEP = Step(
    name="totals",
    version=1,
    grain="day",
    reads=READS | {"moments": ("day", *READS["moments"])},
    writes=("daily_totals", "hourly_totals"),
    run=run,
)
