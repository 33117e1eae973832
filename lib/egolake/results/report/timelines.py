"""One participant's days, hour by hour: the temporal map and the lifestyle curves."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import pandas as pd

from egolake.core.words import counted
from egolake.results.report.charts import Row, Rows, Scale, clock_scale
from egolake.results.wording import day_name, number, span, utc_offset

FEELINGS = ("hunger", "thirst", "fatigue")
LANE_PX, MAX_LANES, MARGIN_PX = 10, 8, 10


@dataclass(frozen=True)
class Block:
    """A span of a day, in hours since its midnight."""

    start: float
    end: float
    name: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Mark:
    """One person's line in the temporal map."""

    person_id: str | None
    """None for company in which no face was found."""
    category: str
    span: Block
    lane_px: float


@dataclass(frozen=True)
class Clocks:
    """Each day is drawn on the clock that held at its start, so that time never runs back."""

    offsets: dict[date, int]
    vary: bool

    @classmethod
    def of(cls, periods: pd.DataFrame, interactions: pd.DataFrame) -> "Clocks":
        first = periods.sort_values("started_at").drop_duplicates("day")
        seen = {*periods["utc_offset_minutes"], *interactions["utc_offset_minutes"]}
        return cls(dict(zip(first["day"], first["utc_offset_minutes"], strict=True)), len(seen) > 1)

    def hours(self, rows: pd.DataFrame, column: str) -> pd.Series:
        """Since the midnight that opens each row's day."""
        own = rows.groupby("day")["utc_offset_minutes"].transform("first")
        return _hours(rows, column, rows["day"].map(self.offsets).astype(float).fillna(own))

    def notes(self, day: date) -> list[str]:
        return [utc_offset(self.offsets[day])] if self.vary and day in self.offsets else []


def temporal_map(
    days: pd.DataFrame,
    periods: pd.DataFrame,
    interactions: pd.DataFrame,
    encounters: pd.DataFrame,
    clocks: Clocks,
) -> Rows:
    observed, marks = defaultdict(list), defaultdict(list)
    starts, ends = clocks.hours(periods, "started_at"), clocks.hours(periods, "ended_at")
    for day, start, end in zip(periods["day"], starts, ends, strict=True):
        observed[day].append(Block(start, end))
    for day, mark in _marks(interactions, encounters, clocks):
        marks[day].append(mark)
    short = set(days["day"][~days["is_valid"]])
    worn = sorted({*days["day"], *observed, *marks})
    rows = []
    for before, day in zip(worn[:1] + worn, worn, strict=False):
        if (n_missing := (day - before).days - 1) > 0:
            label = day_name(day - timedelta(1)) if n_missing == 1 else counted(n_missing, "day")
            rows.append(Row(label, 2 * MARGIN_PX + 10, {"observed": [], "marks": []}))
        height = 2 * max((mark.lane_px for mark in marks[day]), default=0) + 2 * MARGIN_PX + 10
        notes = [*clocks.notes(day), *(["short day"] if day in short else [])]
        content = {"observed": observed[day], "marks": marks[day]}
        rows.append(Row(day_name(day), max(height, 16 + 13 * len(notes)), content, notes))
    reach = (starts.min() - 0.25, ends.max() + 0.25) if len(periods) else (8, 20)
    return Rows(clock_scale(*reach), rows)


def listed_spans(
    spans: pd.DataFrame, encounters: pd.DataFrame, clocks: Clocks
) -> list[dict[str, Any]]:
    """Interactions or episodes in order, each with its local times and the people met in it."""
    people = encounters.sort_values("started_at").groupby("interaction_id")["person_id"].agg(list)
    rows = spans.sort_values("started_at")
    offsets = rows["utc_offset_minutes"]
    rows = rows.assign(
        start=_hours(rows, "started_at", offsets), end=_hours(rows, "ended_at", offsets)
    )
    return [
        row
        | {
            "time": f"{_clock(row['start'])}\N{EN DASH}{_clock(row['end'])}",
            "date": _date(row["day"], row["start"]),
            "zone": utc_offset(row["utc_offset_minutes"]) if clocks.vary else "",
            "people": people.get(row["interaction_id"], []),
        }
        for row in rows.to_dict("records")
    ]


def diary(
    episodes: pd.DataFrame, encounters: pd.DataFrame, clocks: Clocks, most_days: int
) -> dict[str, Any]:
    """The episodes of the latest days, by day."""
    days = episodes["day"].drop_duplicates().sort_values()
    shown = defaultdict(list)
    for row in listed_spans(
        episodes[episodes["day"].isin(days.tail(most_days))], encounters, clocks
    ):
        shown[row["day"]].append(row)
    return {"days": shown, "n_days": len(days)}


def lifestyle_days(summaries: pd.DataFrame, activities: pd.DataFrame, clocks: Clocks) -> Rows:
    photos = activities[activities["day"].isin(summaries["day"])].dropna(subset="stretch")
    photos = photos.sort_values("taken_at")
    photos = photos.assign(hour=clocks.hours(photos, "taken_at"))
    scale = clock_scale(*((photos["hour"].min(), photos["hour"].max()) if len(photos) else (8, 20)))
    rows = []
    for day in summaries.itertuples():
        stretches = [own for _, own in photos[photos["day"] == day.day].groupby("stretch")]
        content = {
            "activities": [block for own in stretches for block in _activity_spans(own)],
            "curves": {name: [_points(own, name, scale) for own in stretches] for name in FEELINGS},
        }
        notes = [
            *clocks.notes(day.day),
            f"score {number(day.lifestyle_score, 2)}",
            f"({span(day.lifestyle_score_low, day.lifestyle_score_high, 2)})",
            f"coverage {day.lifestyle_coverage:.0%}",
        ]
        rows.append(Row(day_name(day.day), 76, content, notes))
    return Rows(scale, rows)


def unmapped_activities(lifestyle_days: pd.DataFrame) -> list[str]:
    listed = lifestyle_days["unmapped_activities"].dropna()
    return sorted({name for names in listed for name in names.split(", ")})


def _marks(
    interactions: pd.DataFrame, encounters: pd.DataFrame, clocks: Clocks
) -> Iterator[tuple[date, Mark]]:
    shared = interactions[["interaction_id", "category", "utc_offset_minutes"]]
    faceless = interactions[~interactions["interaction_id"].isin(encounters["interaction_id"])]
    for met in (encounters.merge(shared), faceless.assign(person_id=None)):
        together = met.groupby("interaction_id")["interaction_id"]
        size = together.transform("size")
        lanes = (together.cumcount() - (size - 1) / 2) * LANE_PX * (MAX_LANES / size).clip(upper=1)
        starts, ends = clocks.hours(met, "started_at"), clocks.hours(met, "ended_at")
        for row, start, end, lane in zip(met.itertuples(), starts, ends, lanes, strict=True):
            started = f"{day_name(_date(row.day, start))} {_clock(start)}"
            tip = f"{started} to {_clock(end)}, {row.category}, {row.minutes:.0f} min"
            yield row.day, Mark(row.person_id, row.category, Block(start, end, tip=tip), lane)


def _hours(rows: pd.DataFrame, column: str, offsets: pd.Series) -> pd.Series:
    midnights = pd.to_datetime(rows["day"], utc=True)
    return (rows[column] - midnights).dt.total_seconds() / 3600 + offsets / 60


def _date(day: date, hour: float) -> date:
    """The calendar date, which is the next one for a time after midnight."""
    return day + timedelta(days=round(hour * 3600) // 86400)


def _clock(hour: float) -> str:
    hours, minutes = divmod(round(hour * 3600) // 60, 60)
    return f"{hours % 24:02d}:{minutes:02d}"


def _activity_spans(stretch: pd.DataFrame) -> list[Block]:
    names = stretch["activity"]
    firsts = stretch[names != names.shift()]
    ends = [*firsts["hour"].iloc[1:], stretch["hour"].iloc[-1]]
    return [
        Block(
            row.hour,
            end,
            row.activity_group,
            f"{_clock(row.hour)} to {_clock(end)}, {row.activity}",
        )
        for row, end in zip(firsts.itertuples(), ends, strict=True)
    ]


def _points(stretch: pd.DataFrame, feeling: str, scale: Scale) -> str:
    """Without the points inside a level run, which keeps a day of 20,000 photos small."""
    heights = (100 - 100 * stretch[feeling]).round()
    turns = (heights != heights.shift()) | (heights != heights.shift(-1))
    pairs = zip(stretch["hour"][turns], heights[turns], strict=True)
    return " ".join(f"{scale.at(hour):g},{height:g}" for hour, height in pairs)
