"""Reads label files: our own, the Oxford browser's and the Doherty browser's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal

import pandas as pd

from egolake.core.dates import DateOrder
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.study.labels.mapping import Mapping, is_uncoded
from egolake.study.labels.rows import label_value
from egolake.study.load import ID_ALIASES, SPAN_ALIASES
from egolake.study.zones import first_moment, last_moment

_COLUMNS = ("participant_id", "start", "end", "kind", "value", "photo", "x", "y", "annotation")
_ALIASES = {
    **ID_ALIASES,
    **SPAN_ALIASES,
    **dict.fromkeys(("photo_id", "path", "file", "image"), "photo"),
    **dict.fromkeys(("annotations", "annotations (comma-separated)"), "annotation"),
    "point_x": "x",
    "point_y": "y",
}


@dataclass(frozen=True)
class WrittenRow:
    """One row as it was written."""

    line: int
    participant: str
    start: date | datetime | None
    end: date | datetime | None
    values: dict[str, str] = field(default_factory=dict)
    """By kind."""
    photo: str = ""
    point: tuple[int, int] | None = None
    unmapped: str = ""
    """An annotation that the mapping does not know."""

    @property
    def span(self) -> tuple[datetime, datetime]:
        """For a row without a photo."""
        assert self.start
        assert self.end
        return first_moment(self.start), last_moment(self.end)


@dataclass(frozen=True)
class LabelFile:
    sheet: Sheet
    format: Literal["own", "oxford", "doherty"]
    entries: list[WrittenRow]


def read_label_file(path: Path, mapping: Mapping | None, order: DateOrder | None) -> LabelFile:
    sheet = read_sheet(path, [], _COLUMNS, _ALIASES, runs_on="annotation")
    if "annotation" in sheet and "kind" not in sheet:
        sheet.require("start", "end")
        if mapping is None:
            raise EgolakeError(
                f"{path} has a browser's annotations; give --mapping, a CSV file with the columns "
                "annotation, kind and value."
            )
        is_doherty = "source" in sheet
        entries = list(_annotated(sheet, mapping, order, is_doherty))
        return LabelFile(sheet, "doherty" if is_doherty else "oxford", entries)
    sheet.require("kind", "value", *(() if "photo" in sheet else ("start", "end")))
    if mapping is not None:
        raise EgolakeError(f"{path} has kinds and values of its own; leave out --mapping.")
    return LabelFile(sheet, "own", list(_own(sheet, order)))


def _own(sheet: Sheet, order: DateOrder | None) -> Iterator[WrittenRow]:
    for line, participant, start, end, kind, value, photo, x, y in zip(
        sheet.lines,
        sheet.text("participant_id", required="participant_id" in sheet),
        sheet.moments("start", order=order),
        sheet.moments("end", order=order),
        sheet.text("kind", required=True).str.lower(),
        sheet.text("value", required=True),
        sheet.text("photo"),
        sheet.numbers("x"),
        sheet.numbers("y"),
        strict=True,
    ):
        has_point = pd.notna(x) or pd.notna(y)
        if (start or end) if photo else not (start and end):
            raise sheet.error(line, "give either a start and an end, or a photo")
        if has_point and not (photo and 0 <= x < 10**5 and 0 <= y < 10**5):
            raise sheet.error(line, "a face needs a photo, and both x and y in pixels")
        try:
            values = {kind: label_value(kind, value)}
        except ValueError as error:
            raise sheet.error(line, str(error)) from None
        if has_point and kind != "interacting":
            raise sheet.error(line, f"only interacting can be said of one face, not {kind!r}")
        point = (round(x), round(y)) if has_point else None
        yield WrittenRow(line, participant, start, end, values, photo, point)


def _annotated(
    sheet: Sheet, mapping: Mapping, order: DateOrder | None, is_doherty: bool
) -> Iterator[WrittenRow]:
    further = [name for name in sheet.rows if name.startswith("column_")]
    for line, participant, start, end, source, *cells in zip(
        sheet.lines,
        sheet.text("participant_id"),
        sheet.moments("start", True, order),
        sheet.moments("end", True, order),
        sheet.text("source"),
        *map(sheet.text, ("annotation", *further)),
        strict=True,
    ):
        # The Doherty browser gives each annotation a cell; in Oxford's, a comma is part of one.
        annotations = cells if is_doherty else [", ".join(filter(None, cells))]
        annotations = [each for each in annotations if not is_uncoded(each)]
        if source.lower() == "nonwear":
            annotations = []
        values = mapping.values(annotations) if annotations else {}
        unmapped = ", ".join(annotations) if values is None else ""
        yield WrittenRow(line, participant, start, end, values or {}, unmapped=unmapped)
