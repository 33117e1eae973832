"""Rows of `labels`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd

from egolake.core.digest import digest
from egolake.core.spreadsheets import YES_NO

KINDS = ("interacting", "category", "activity", "cohesion")
REVIEW = "review"
"""The source of what coders enter in review."""


@dataclass(frozen=True)
class Label:
    """On a span, both ends included; or on the face at a point, with its photo's time as both."""

    participant_id: str
    kind: str
    value: str
    started_at: datetime
    ended_at: datetime
    photo_id: str | None = None
    point_x: int | None = None
    point_y: int | None = None


def label_value(kind: str, written: str) -> str:
    """The value as it is stored. Raises ValueError, whose text says what is allowed."""
    value = " ".join(written.lower().split())
    if kind not in KINDS:
        raise ValueError(f"kind is {kind!r}, not one of {', '.join(KINDS)}")
    if not value:
        raise ValueError("value is empty")
    if kind == "interacting":
        if value not in YES_NO:
            raise ValueError(f"interacting is {written!r}, not yes or no")
        return "yes" if YES_NO[value] else "no"
    if kind == "category" and value not in ("formal", "informal"):
        raise ValueError(f"category is {written!r}, not formal or informal")
    if kind == "cohesion":
        number = value.replace(",", ".")
        if not (number.replace(".", "", 1).isdecimal() and float(number) <= 3):
            raise ValueError(f"cohesion is {written!r}, not a number from 0 to 3")
        return f"{float(number):g}"
    return value


def label_id(row: Mapping[Any, Any]) -> str:
    """The same for the same statement, except that every entry in review is a new one."""
    says = [row[field.name] for field in fields(Label)]
    says += [row["entered_at"]] if row["source"] == REVIEW else []
    # A frame hands back whole numbers as floats, and nothing as NaN.
    return digest([None if pd.isna(part) else _plain(part) for part in says])


def _plain(part: Any) -> str | float:
    if isinstance(part, datetime):
        return part.timestamp()
    return part if isinstance(part, str) else float(part)


def label_rows(labels: Iterable[Label], source: str) -> pd.DataFrame:
    """Ready for `lake.add`, which skips a label that it has.

    Each is entered a microsecond after the one before, so the later wins where they overlap.
    """
    now = datetime.now(UTC)
    rows = []
    for position, label in enumerate(labels):
        row = vars(label) | {
            "value": label_value(label.kind, label.value),
            "source": source,
            "entered_at": now + timedelta(microseconds=position),
        }
        rows.append(row | {"label_id": label_id(row)})
    columns = [*(field.name for field in fields(Label)), "label_id", "source", "entered_at"]
    table = pd.DataFrame(rows, columns=columns).drop_duplicates("label_id", keep="last")
    for column in ("started_at", "ended_at"):
        table[column] = pd.to_datetime(table[column], utc=True)
    return table
