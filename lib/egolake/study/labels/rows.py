"""Rows of `labels`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta

import pandas as pd

from egolake.core.digest import digest

REVIEW = "review"
"""The source of what coders enter in review."""


@dataclass(frozen=True)
class Label:
    """What a coder said about a time span, both ends included, or about one face.

    A face is a point in a photo, and its label has the photo's time as both start and end. The
    kind `present` has a span and also a face, which says who is meant.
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
    written_span: str | None = field(default=None, compare=False)
    """The start and end as its file gave them, by which the row is known if imported again."""


STATEMENT = [each.name for each in fields(Label) if each.compare]
"""Two labels say the same if these columns are equal."""


def span_text(start: datetime, end: datetime) -> str:
    """For `written_span`."""
    return f"{start.isoformat()}/{end.isoformat()}"


def coder_name(written: str | None, known: Iterable[str]) -> str | None:
    """`Anna` and `anna` are one coder, who keeps the spelling that was entered first."""
    name = " ".join((written or "").split())
    return next((each for each in known if each.casefold() == name.casefold()), name or None)


def label_rows(labels: Iterable[Label], source: str) -> pd.DataFrame:
    """Ready for `lake.add`.

    Each is entered a microsecond after the one before, so the later wins where they overlap.
    """
    now = datetime.now(UTC)
    table = pd.DataFrame(map(vars, labels), columns=[*STATEMENT, "written_span"])
    table["source"] = source
    table["entered_at"] = [now + timedelta(microseconds=position) for position in table.index]
    table["label_id"] = [digest(source, now, position) for position in table.index]
    for column in ("started_at", "ended_at", "entered_at"):
        table[column] = pd.to_datetime(table[column], utc=True)
    return table
