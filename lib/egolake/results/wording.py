"""Numbers, dates and names as the report and the check print them."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import pandas as pd

MINUS = "\N{MINUS SIGN}"


def number(value: Any, digits: int = 0, sign: str = "") -> str:
    return "\N{EN DASH}" if pd.isna(value) else f"{value:{sign}z,.{digits}f}".replace("-", MINUS)


def percent(share: Any) -> str:
    return number(share) if pd.isna(share) else f"{share:.0%}"


def span(low: Any, high: Any, digits: int, sign: str = "") -> str:
    return f"{number(low, digits, sign)} to {number(high, digits, sign)}"


def estimate(row: Mapping[str, Any], digits: int, sign: str = "") -> str:
    """A mean, with its interval."""
    value = number(row["mean"], digits, sign)
    if pd.isna(row["mean"]):
        return value
    if pd.isna(row["ci_low"]):
        return f"{value} (no interval)"
    return f"{value} ({span(row['ci_low'], row['ci_high'], digits, sign)})"


def filled(sentences: Iterable[str]) -> str:
    """One paragraph of plain text. A command is not broken at its hyphens."""
    return textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False)


def period(days: Iterable[date]) -> str:
    ends = sorted({min(days), max(days)})
    return " to ".join(f"{day.day} {day:%B %Y}" for day in ends)


def day_name(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def utc_offset(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return f"UTC{MINUS if minutes < 0 else '+'}{hours}" + (f":{rest:02d}" if rest else "")


def natural_sort_key(text: str) -> list[Any]:
    """A key that sorts p2 before p10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]
