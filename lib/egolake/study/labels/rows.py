"""Rows of `labels`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta

import pandas as pd

from egolake.core.digest import digest
from egolake.core.spreadsheets import YES_NO

KINDS = ("interacting", "category", "people", "present", "split", "activity", "cohesion")
"""Besides the questions, each of which is a kind."""
REVIEW = "review"
"""The source of what coders enter in review."""
MOST_PEOPLE = 999

Questions = Mapping[str, Collection[str]]
"""The answers that each question allows."""


@dataclass(frozen=True)
class Label:
    """On a span, both ends included; or on the face at a point, with its photo's time as both.

    `present` has a span and a face, which says who is meant.
    """

    participant_id: str
    kind: str
    value: str
    started_at: datetime
    ended_at: datetime
    photo_id: str | None = None
    point_x: int | None = None
    point_y: int | None = None
    coder: str | None = None


STATEMENT = [field.name for field in fields(Label)]


def label_kind(written: str, questions: Questions) -> str:
    """The kind as it is stored. Raises ValueError, whose text says what is allowed."""
    return _one_of("kind", written, [*KINDS, *questions])


def label_value(kind: str, written: str, questions: Questions) -> str:
    """The value as it is stored. Raises ValueError, whose text says what is allowed."""
    value = _plain(written)
    if not value:
        raise ValueError("value is empty")
    if kind in ("interacting", "present", "split"):
        if value not in YES_NO:
            raise ValueError(f"{kind} is {written!r}, not yes or no")
        return "yes" if YES_NO[value] else "no"
    if kind == "people":
        number = _number(value)
        if number is None or not number.is_integer() or not 1 <= number <= MOST_PEOPLE:
            raise ValueError(
                f"people is {written!r}, not a head count from 1 to {MOST_PEOPLE} "
                "(for nobody, say interacting is no)"
            )
        return f"{number:g}"
    if kind == "cohesion":
        if (number := _number(value)) is None or number > 3:
            raise ValueError(f"cohesion is {written!r}, not a number from 0 to 3")
        return f"{number:g}"
    if kind == "activity":
        return value
    return _one_of(kind, written, ("formal", "informal") if kind == "category" else questions[kind])


def coder_name(written: str | None, known: Iterable[str]) -> str | None:
    """`Anna` and `anna` are one coder, spelled as she was first."""
    name = " ".join((written or "").split())
    return next((each for each in known if each.casefold() == name.casefold()), name or None)


def label_rows(labels: Iterable[Label], source: str) -> pd.DataFrame:
    """Ready for `lake.add`.

    Each is entered a microsecond after the one before, so the later wins where they overlap.
    """
    now = datetime.now(UTC)
    table = pd.DataFrame(map(vars, labels), columns=STATEMENT).assign(source=source)
    table["entered_at"] = [now + timedelta(microseconds=position) for position in table.index]
    table["label_id"] = [digest(source, now, position) for position in table.index]
    for column in ("started_at", "ended_at", "entered_at"):
        table[column] = pd.to_datetime(table[column], utc=True)
    return table


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _number(text: str) -> float | None:
    text = text.replace(",", ".")
    return float(text) if text.replace(".", "", 1).isdecimal() else None


def _one_of(name: str, written: str, allowed: Collection[str]) -> str:
    for each in allowed:
        if _plain(each) == _plain(written):
            return each
    *most, last = allowed
    raise ValueError(f"{name} is {written!r}, not {', '.join(most)}{' or ' * bool(most)}{last}")
