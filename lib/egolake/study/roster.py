"""participants.csv: a row for each participant, with our columns and the study's own."""

import logging
import re
import unicodedata
from collections.abc import Callable, Collection
from datetime import date, datetime
from typing import Any

import pandas as pd
from upath import UPath

from egolake.core.dates import DateOrder, parse_time_of_day, parse_zone
from egolake.core.spreadsheets import YES_NO, Sheet, read_sheet
from egolake.study.participant import matching_ids
from egolake.study.surveys import without_repeated_measures, without_survey_parts

ID_ALIASES = dict.fromkeys(
    ("participant", "subject_id", "subject", "pid", "id", "record_id"), "participant_id"
)

_COLUMNS = (
    "participant_id",
    "timezone",
    "day_starts_at",
    "camera",
    "camera_timezone",
    "field_of_view",
    "frame_interval_seconds",
    "study_start",
    "study_end",
    "hold",
    "reviewed_until",
)
_ALIASES = {
    **ID_ALIASES,
    "tz": "timezone",
    "zone": "timezone",
    "day_start": "day_starts_at",
    "day_starts": "day_starts_at",
    "start_date": "study_start",
    "end_date": "study_end",
    "on_hold": "hold",
    "held": "hold",
}
_LIKE_A_HOLD = {"hold": r"(^|_)(on)?h[oe]lds?(_|$)", "reviewed_until": r"review\w*(until|till|to$)"}

log = logging.getLogger(__name__)


def read_roster(
    path: UPath, folders: Collection[str], order: DateOrder | None
) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """The fields of each participant by their folder's name, and the study's own headings."""
    sheet = without_survey_parts(read_sheet(path, _COLUMNS[:1], _COLUMNS[1:], _ALIASES))
    sheet = without_repeated_measures(sheet, _own_columns(sheet))
    headings = {name: sheet.headings[name] for name in _own_columns(sheet)}
    _refuse_misnamed_holds(sheet)
    _warn_of_two_spellings(sheet)
    ours = _by_line(_our_columns(sheet, order))
    own = _by_line({name: sheet.text(name) for name in headings})
    written = sheet.text("participant_id", required=True)
    unclaimed = set(folders) - set(written)
    fields: dict[str, dict[str, Any]] = {}
    for line, each in written.items():
        name = _folder_of(sheet, line, each, folders if each in folders else unclaimed)
        given = fields.setdefault(name, {"attributes": {}})
        for into, cells in ((given, ours), (given["attributes"], own)):
            for column, value in cells.get(line, {}).items():
                if into.setdefault(column, value) != value:
                    raise sheet.error(
                        line,
                        f"participant {each!r} has an earlier row that differs in "
                        f"{sheet.headings.get(column, column)}; keep one row each "
                        "(changes of time zone go in timezones.csv)",
                    )
        if given.get("study_start", date.min) > given.get("study_end", date.max):
            raise sheet.error(line, "study_end is before study_start")
    return fields, headings


def zone_names(sheet: Sheet, column: str, required: bool = False) -> pd.Series:
    return _parsed(sheet, column, lambda name: str(parse_zone(name)), required)


def _parsed(
    sheet: Sheet, column: str, parse: Callable[[str], object], required: bool = False
) -> pd.Series:
    """Empty cells stay empty strings. A ValueError becomes an error that names the line."""
    cells = sheet.text(column, required)
    for line, cell in cells[cells != ""].items():
        try:
            cells[line] = parse(cell)
        except ValueError as error:
            raise sheet.error(line, str(error)) from None
    return cells


def within(sheet: Sheet, column: str, low: float, high: float) -> pd.Series:
    numbers = sheet.numbers(column)
    if (outside := (numbers < low) | (numbers > high)).any():
        raise sheet.error(outside.idxmax(), f"{column} must lie between {low:g} and {high:g}")
    return numbers


def _own_columns(sheet: Sheet) -> list[str]:
    return [name for name in sheet.rows if name not in _COLUMNS]


def _refuse_misnamed_holds(sheet: Sheet) -> None:
    for name in _own_columns(sheet):
        for ours, form in _LIKE_A_HOLD.items():
            if ours not in sheet and re.search(form, name):
                raise sheet.error(
                    sheet.header_line,
                    f"the column {sheet.headings[name]!r} holds no photos back; call it {ours}, "
                    f"or add a column {ours} if it means something else",
                )


def _warn_of_two_spellings(sheet: Sheet) -> None:
    for name in _own_columns(sheet):
        seen: dict[str, str] = {}
        for value in sheet.text(name).unique():
            plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".") or value
            if (other := seen.setdefault(" ".join(plain.split()), value)) != value:
                log.warning(
                    f"{sheet.name}: {other!r} and {value!r} count as two groups of "
                    f"{sheet.headings[name]}; spell them alike if they are one."
                )
                break


def _our_columns(sheet: Sheet, order: DateOrder | None) -> dict[str, pd.Series]:
    columns = {
        "timezone": zone_names(sheet, "timezone"),
        "camera_timezone": zone_names(sheet, "camera_timezone"),
        "day_starts_at": _parsed(sheet, "day_starts_at", parse_time_of_day),
        "camera": sheet.text("camera"),
        "on_hold": sheet.choices("hold", YES_NO),
        "field_of_view": within(sheet, "field_of_view", 10, 220),
        "frame_interval_seconds": within(sheet, "frame_interval_seconds", 0.01, 86400),
    }
    for name in ("study_start", "study_end", "reviewed_until"):
        columns[name] = sheet.datetimes(name, order=order).dropna().map(_date_of)
    return columns


def _by_line(columns: dict[str, pd.Series]) -> dict[Any, dict[str, Any]]:
    """Without the empty cells."""
    lines: dict[Any, dict[str, Any]] = {}
    for name, cells in columns.items():
        for line, value in cells.dropna().items():
            if value != "":
                lines.setdefault(line, {})[name] = value
    return lines


def _folder_of(sheet: Sheet, line: Any, written: str, folders: Collection[str]) -> str:
    if "/" in written or written.startswith("."):
        raise sheet.error(line, f"{written!r} cannot be the name of a participant's folder")
    matches = matching_ids(written, folders)
    if len(matches) > 1:
        raise sheet.error(line, f"participant {written!r} could be {' or '.join(matches)}")
    if matches and matches != [written]:
        log.warning(f"{sheet.name}, line {line}: {written!r} is taken to be {matches[0]!r}.")
    if not matches and written.lower() in ("total", "totals", "sum"):
        log.warning(f"{sheet.name}, line {line}: {written!r} counts as a participant.")
    return matches[0] if matches else written


def _date_of(when: date | datetime) -> date:
    return when.date() if isinstance(when, datetime) else when
