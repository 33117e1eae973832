"""The geometry of the charts. Positions are percentages, so that text keeps its size on a phone."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Scale:
    """An axis: its range, and the position and label of each tick."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(100 * min(max(share, 0), 1), 2)

    def between(self, start: float, end: float) -> float:
        return round(self.at(end) - self.at(start), 2)


@dataclass(frozen=True)
class Bar:
    """An upright bar, in the units of the two axes."""

    start: float
    end: float
    height: float
    tip: str
    style: str = ""
    base: float = 0
    interval: tuple[float, float] | None = None
    label: str = ""


@dataclass(frozen=True)
class Columns:
    """A chart of upright bars."""

    x: Scale
    y: Scale
    bars: list[Bar]


@dataclass(frozen=True)
class Row:
    """A labelled strip of a chart that runs from left to right."""

    label: str
    height_px: float
    content: Any
    notes: Sequence[str] = ()
    value: str = ""


@dataclass(frozen=True)
class Rows:
    """A chart of strips that share one horizontal axis."""

    scale: Scale
    rows: list[Row]


def scale_from_zero(values: Iterable[float], whole: bool = False) -> Scale:
    """Round ticks that take in every value."""
    top = max((float(value) for value in values if pd.notna(value)), default=0) or 1
    step = max(_round_step(top / 6), int(whole))
    count = math.ceil(round(top / step, 9))
    return Scale(0, count * step, [(n * step, f"{n * step:,g}") for n in range(count + 1)])


def clock_scale(first_hour: float, last_hour: float) -> Scale:
    """Hours since the day's midnight, so that 25 is 01:00."""
    step = 1 if last_hour - first_hour <= 5 else 2 if last_hour - first_hour <= 12 else 3
    low = math.floor(first_hour)
    high = max(math.ceil(last_hour), low + 1)
    hours = [hour for hour in range(low, high + 1) if hour % step == 0]
    return Scale(low, high, [(hour, f"{hour % 24:02d}:00") for hour in hours])


def slot_scale(labels: Sequence[str]) -> Scale:
    """One slot of width 1 for each label, of which at most five are printed."""
    step = math.ceil(len(labels) / 5) or 1
    ticks = [(slot + 0.5, label) for slot, label in enumerate(labels) if slot % step == 0]
    return Scale(0, len(labels) or 1, ticks)


def histogram(values: pd.Series, counted: str, muted: pd.Series | None = None) -> Columns | None:
    """The `muted` values are stacked on the others, in grey."""
    values = values.dropna().astype(float)
    if values.empty:
        return None
    x = scale_from_zero(values)
    bins_per_tick = 1 if len(values) < 15 else 2 if len(values) < 100 else 4
    edges = np.linspace(0, x.high, (len(x.ticks) - 1) * bins_per_tick + 1).round(9)
    values = values.round(9)
    totals = np.histogram(values, edges)[0]
    greys = np.histogram(values[muted] if muted is not None else [], edges)[0]
    bars = []
    for (start, end), total, grey in zip(pairwise(edges), totals, greys, strict=True):
        tip = f"{start:g} to {end:g}: {total:,} {counted}"
        bars += [
            Bar(start, end, total - grey, tip),
            Bar(start, end, grey, tip, "muted", total - grey),
        ]
    return Columns(x, scale_from_zero(totals, whole=True), [bar for bar in bars if bar.height])


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
