"""Reads label files: our own, the Oxford browser's and the Doherty browser's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from egolake.core.dates import DateOrder
from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import LabelKinds, find_kind
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.study.labels.mapping import AnnotationMapping, coded_value
from egolake.study.labels.rows import span_text
from egolake.study.load import ALIASES
from egolake.study.zones import end_of, start_of

_ANSWER_COLUMNS = ("kind", "value", "annotation")
_COLUMNS = ("participant_id", "start", "end", "photo", "x", "y", "coder", *_ANSWER_COLUMNS)
_ALIASES = {
    **ALIASES,
    **dict.fromkeys(("photo_id", "path", "file", "image"), "photo"),
    **dict.fromkeys(("annotations", "annotations (comma-separated)"), "annotation"),
    **dict.fromkeys(("coder_id", "coder_name", "coded_by", "rater", "annotator"), "coder"),
    "point_x": "x",
    "point_y": "y",
}


@dataclass
class WrittenRow:
    """One row of a label file, as the coder wrote it."""

    line: int
    participant: str
    start: date | datetime | None
    end: date | datetime | None
    coder: str
    values: dict[str, str] = field(default_factory=dict)
    """By kind."""
    photo: str = ""
    point: tuple[int, int] | None = None
    unmapped: str = ""
    """An annotation that the mapping does not know."""
    written_span: str | None = field(init=False)
    """The start and end before any time zone is applied to them."""

    def __post_init__(self) -> None:
        self.written_span = span_text(*self.span) if self.start else None

    @property
    def span(self) -> tuple[datetime, datetime]:
        """For a row with a start, which stands for its end too if it has none."""
        assert self.start
        return start_of(self.start), end_of(self.end or self.start)


@dataclass(frozen=True)
class LabelFile:
    """A file of labels that has been read, and not yet matched to photos."""

    sheet: Sheet
    browser: Literal["oxford", "doherty"] | None
    """None for egolake's own format."""
    rows: list[WrittenRow]


def read_label_file(
    path: Path, mapping: AnnotationMapping | None, order: DateOrder | None, kinds: LabelKinds
) -> LabelFile:
    def check_header(header: list[str]) -> None:
        """Checked first, or another tool's file would be refused for its commas or its quotes."""
        if len(known := set(header) & set(_COLUMNS)) < 2 or known.isdisjoint(_ANSWER_COLUMNS):
            raise EgolakeError(
                f"{path} is not in a format that `egolake labels` reads: a table with the columns "
                "participant_id, start, end, kind and value, or a file from the Oxford or Doherty "
                "browser with startTime, endTime and annotation."
            )

    sheet = read_sheet(path, [], _COLUMNS, _ALIASES, order, (), "annotation", check_header)
    if "annotation" in sheet and "kind" not in sheet:
        sheet.require("start", "end")
        if mapping is None:
            raise EgolakeError(
                f"{path} has a browser's annotations; give --mapping, a CSV file with the columns "
                "annotation, kind and value."
            )
        is_doherty = "source" in sheet
        rows = list(_browser_rows(sheet, mapping, is_doherty))
        return LabelFile(sheet, "doherty" if is_doherty else "oxford", rows)
    sheet.require("kind", "value", *(() if "photo" in sheet else ("start", "end")))
    if mapping is not None:
        raise EgolakeError(f"{path} has kinds and values of its own; leave out --mapping.")
    return LabelFile(sheet, None, list(_own_rows(sheet, kinds)))


def _own_rows(sheet: Sheet, kinds: LabelKinds) -> Iterator[WrittenRow]:
    for row in sheet.records(
        sheet.text("participant_id", required="participant_id" in sheet),
        *map(sheet.datetimes, ("start", "end")),
        sheet.text("kind", required=True),
        *map(sheet.text, ("value", "coder", "photo")),
        *map(sheet.numbers, ("x", "y")),
    ):
        start, end, photo, pixels = row.start, row.end, row.photo, (row.x, row.y)
        has_point = pixels != (None, None)
        with sheet.errors_at(row.line):
            kind = find_kind(row.kind, kinds)
            value = coded_value(kind, row.value)
            if has_point and (not photo or None in pixels or not all(0 <= p < 1e5 for p in pixels)):
                raise ValueError("a face needs a photo, and both x and y in pixels")
            if kind.name == "present":
                if not (start and end and has_point):
                    raise ValueError("present needs a start, an end, and a photo, x and y for who")
            elif (start or end) if photo else not (start and end):
                raise ValueError("give either a start and an end, or a photo")
            elif has_point and not kind.applies_to_faces:
                allowed = " or ".join(name for name in kinds if kinds[name].applies_to_faces)
                raise ValueError(f"only {allowed} can be said of one face, not {kind.name!r}")
        point = (round(row.x), round(row.y)) if has_point else None
        values = {kind.name: value} if value else {}
        yield WrittenRow(row.line, row.participant_id, start, end, row.coder, values, photo, point)


def _browser_rows(
    sheet: Sheet, mapping: AnnotationMapping, is_doherty: bool
) -> Iterator[WrittenRow]:
    further = [name for name in sheet.rows if name.startswith("column_")]
    participants = sheet.text("participant_id")
    for line, participant, is_followed, start, end, coder, source, *cells in zip(
        sheet.lines,
        participants,
        participants.duplicated(keep="last"),
        sheet.datetimes("start", required=True),
        sheet.datetimes("end"),
        *map(sheet.text, ("coder", "source", "annotation", *further)),
        strict=True,
    ):
        # Oxford's converter ends each row where the next one starts, so the last has no end.
        if end is None and is_followed:
            raise sheet.error(line, "end is empty")
        # The Doherty browser gives each annotation a cell; in Oxford's, a comma is part of one.
        annotations = cells if is_doherty else [", ".join(filter(None, cells))]
        values = {} if source.lower() == "nonwear" else mapping.values(annotations)
        unmapped = ", ".join(filter(None, annotations)) if values is None else ""
        yield WrittenRow(line, participant, start, end, coder, values or {}, unmapped=unmapped)
