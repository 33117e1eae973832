"""The day as a time-use diary: one row for each bout of one activity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.core.step import Frames, Step, Work

LONGEST_BREAK_MINUTES = 15
"""An activity that resumes within this time can be the same episode."""
LONGEST_INTERRUPTION_MINUTES = 3
"""Of that time, this much may be seen to go on other activities."""
MEALS = ("eating", "drinking")
"""Groups of activities that drinking and talking do not interrupt."""
TALKING = ("socialising", "socializing", "talking")
READS = {
    "moments": (
        "photo_id",
        "taken_at",
        "utc_offset_minutes",
        "minutes",
        "interaction_id",
        "social_context",
    ),
    "activities": ("photo_id", "activity", "activity_group"),
    "answers": ("photo_id", "question", "answer"),
}


@dataclass(frozen=True)
class Bout:
    """Consecutive moments that count as one activity. Times are in seconds."""

    activity: str
    group: str | None
    first: int
    """The position of its first moment."""
    start: float
    end: float
    minutes: float

    def interrupts(self, other: "Bout") -> bool:
        is_table_talk = self.group == "drinking" or self.activity in TALKING
        return not (other.group in MEALS and is_table_talk)


def run(work: Work) -> Frames:
    tables = work.tables
    places = tables["answers"].query("question == 'place'").set_index("photo_id")["answer"]
    moments = tables["moments"].merge(tables["activities"], on="photo_id")
    return {"episodes": episodes(moments.assign(place=moments["photo_id"].map(places)))}


def episodes(moments: pd.DataFrame) -> pd.DataFrame:
    """From one day's moments, each with its `activity`, `activity_group` and `place`."""
    if moments.empty:
        return pd.DataFrame()
    moments = moments.sort_values(["taken_at", "photo_id"], ignore_index=True)
    bouts: list[Bout] = []
    for bout in _unbroken_bouts(moments):
        _add(bouts, bout)
    number = np.searchsorted([bout.first for bout in bouts], moments.index, "right") - 1
    moments = moments.assign(
        episode=number,
        until=moments["taken_at"] + pd.to_timedelta(moments["minutes"], "min").dt.round("us"),
        social_minutes=moments["minutes"] * moments["interaction_id"].notna(),
    )
    rows = moments.groupby("episode").agg(
        started_at=("taken_at", "first"),
        ended_at=("until", "last"),
        utc_offset_minutes=("utc_offset_minutes", "first"),
        minutes=("minutes", "sum"),
        social_minutes=("social_minutes", "sum"),
    )
    return rows.assign(
        activity=[bout.activity for bout in bouts],
        activity_group=[bout.group for bout in bouts],
        **{name: _longest(moments, name) for name in ("place", "social_context", "interaction_id")},
    )


def _unbroken_bouts(moments: pd.DataFrame) -> list[Bout]:
    starts, minutes = seconds_of(moments["taken_at"]), moments["minutes"].to_numpy()
    ends, activities = starts + 60 * minutes, moments["activity"]
    after_break = starts - np.append(-np.inf, ends[:-1]) > 60 * LONGEST_BREAK_MINUTES
    # Of photos with one time, only the last has any length. They must not start two episodes.
    at_time = activities.groupby(starts).transform("last")
    firsts = np.flatnonzero((at_time != at_time.shift()) | after_break)
    lasts = np.append(firsts[1:], len(moments)) - 1
    groups = dict(zip(activities, moments["activity_group"], strict=True))
    return [
        Bout(at_time[first], groups[at_time[first]], int(first), starts[first], ends[last], total)
        for first, last, total in zip(firsts, lasts, np.add.reduceat(minutes, firsts), strict=True)
    ]


def _add(bouts: list[Bout], new: Bout) -> None:
    """Joins it to an earlier bout that it resumes, with all that lies between, or appends it."""
    between = interrupting = 0.0
    for position in reversed(range(len(bouts))):
        old = bouts[position]
        is_recent = new.start - old.end <= 60 * LONGEST_BREAK_MINUTES
        if not is_recent or interrupting > LONGEST_INTERRUPTION_MINUTES:
            break
        if old.activity == new.activity and between < old.minutes + new.minutes:
            minutes = old.minutes + between + new.minutes
            del bouts[position:]
            return _add(
                bouts, Bout(old.activity, old.group, old.first, old.start, new.end, minutes)
            )
        between += old.minutes
        interrupting += old.minutes * old.interrupts(new)
    return bouts.append(new)


def _longest(moments: pd.DataFrame, column: str) -> pd.Series:
    """For each episode, the value with the most minutes. Missing values do not compete."""
    minutes = moments.groupby(["episode", column], as_index=False)["minutes"].sum()
    ranked = minutes.sort_values("minutes", ascending=False, kind="stable")
    return ranked.drop_duplicates("episode").set_index("episode")[column]


STEP = Step(
    name="episodes",
    version=1,
    grain="day",
    reads=READS,
    writes=("episodes",),
    run=run,
    # Like the lifestyle step, it runs only where a model or a coder names activities.
    model="activity",
    label_kinds=("activity",),
)
