"""One participant's days, hour by hour: the temporal map and the lifestyle curves."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import pandas as pd

from egolake.results.report.charts import Scale, clock_scale

FEELINGS = ("hunger", "thirst", "fatigue")
LANE_PX, MAX_LANES, MARGIN_PX = 10, 8, 10


@dataclass(frozen=True)
class Block:
    start: float
    end: float
    name: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Mark:
    person_id: str
    category: str
    span: Block
    lane_px: float


@dataclass
class MapRow:
    day: date
    n_days: int = 1
    """More than one for a run of days without photos."""
    is_short: bool = False
    observed: list[Block] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def height_px(self) -> float:
        return 2 * max((mark.lane_px for mark in self.marks), default=0) + 2 * MARGIN_PX + 10


@dataclass(frozen=True)
class LifestyleDay:
    summary: pd.Series
    activities: list[Block]
    curves: dict[str, list[str]]
    """For each feeling, the points of each unbroken line."""


def temporal_map(
    days: pd.DataFrame, periods: pd.DataFrame, interactions: pd.DataFrame, encounters: pd.DataFrame
) -> tuple[Scale, list[MapRow]]:
    rows = {row.day: MapRow(row.day, is_short=not row.is_valid) for row in days.itertuples()}
    starts, ends = _hours(periods, "started_at"), _hours(periods, "ended_at")
    for day, start, end in zip(periods["day"], starts, ends, strict=True):
        rows.setdefault(day, MapRow(day)).observed.append(Block(start, end))
    met = encounters.merge(
        interactions[["interaction_id", "category", "utc_offset_minutes"]], on="interaction_id"
    )
    together = met.groupby("interaction_id")["person_id"]
    size = together.transform("size")
    met = met.assign(
        start=_hours(met, "started_at"),
        end=_hours(met, "ended_at"),
        lane_px=(together.cumcount() - (size - 1) / 2) * LANE_PX * (MAX_LANES / size).clip(upper=1),
    )
    for row in met.itertuples():
        tip = f"{_clock(row.start)} to {_clock(row.end)}, {row.category}, {row.minutes:.0f} min"
        mark = Mark(row.person_id, row.category, Block(row.start, row.end, tip=tip), row.lane_px)
        rows.setdefault(row.day, MapRow(row.day)).marks.append(mark)
    scale = (
        clock_scale(starts.min() - 0.25, ends.max() + 0.25) if len(periods) else clock_scale(8, 20)
    )
    return scale, _with_missing_days([rows[day] for day in sorted(rows)])


def lifestyle_days(
    summaries: pd.DataFrame, activities: pd.DataFrame
) -> tuple[Scale, list[LifestyleDay]]:
    photos = activities[activities["day"].isin(summaries["day"])].dropna(subset="stretch")
    photos = photos.assign(hour=_hours(photos, "taken_at")).sort_values("taken_at")
    scale = (
        clock_scale(photos["hour"].min(), photos["hour"].max())
        if len(photos)
        else clock_scale(8, 20)
    )
    drawn = []
    for _, summary in summaries.iterrows():
        stretches = [rows for _, rows in photos[photos["day"] == summary["day"]].groupby("stretch")]
        spans = [span for rows in stretches for span in _activity_spans(rows)]
        curves = {name: [_points(rows, name, scale) for rows in stretches] for name in FEELINGS}
        drawn.append(LifestyleDay(summary, spans, curves))
    return scale, drawn


def unmapped_activities(lifestyle_days: pd.DataFrame) -> list[str]:
    listed = lifestyle_days["unmapped_activities"].dropna()
    return sorted({name for names in listed for name in names.split(", ")})


def _hours(rows: pd.DataFrame, column: str) -> pd.Series:
    """Local time, in hours since the midnight that opens the row's day."""
    midnights = pd.to_datetime(rows["day"], utc=True)
    return (rows[column] - midnights).dt.total_seconds() / 3600 + rows["utc_offset_minutes"] / 60


def _clock(hour: float) -> str:
    hours, minutes = divmod(round(hour * 3600) // 60, 60)
    return f"{hours % 24:02d}:{minutes:02d}"


def _with_missing_days(worn: list[MapRow]) -> list[MapRow]:
    rows = worn[:1]
    for row in worn[1:]:
        first_missing = rows[-1].day + timedelta(1)
        if n_missing := (row.day - first_missing).days:
            rows.append(MapRow(first_missing, n_missing))
        rows.append(row)
    return rows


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
