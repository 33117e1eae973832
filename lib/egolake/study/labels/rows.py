"""Rows of `labels`."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta

import pandas as pd

from egolake.core.digest import digest

REVIEW = "review"
"""The source of what coders enter in review."""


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
