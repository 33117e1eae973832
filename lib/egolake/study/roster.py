"""participants.csv: a row for each participant, with our columns and the study's own."""

import logging
import re
import unicodedata
from collections.abc import Callable, Collection
from datetime import date
from functools import partial
from typing import Any

import pandas as pd

from egolake.core.dates import parse_time_of_day, zone_name
from egolake.core.spreadsheets import YES_NO, Sheet
from egolake.study.cameras.manifest import FRAME_INTERVALS
from egolake.study.folder import StudyFolder
from egolake.study.participant import matching_id
from egolake.study.surveys import without_repeated_measures, without_survey_parts
from egolake.study.zones import start_of

ID_ALIASES = dict.fromkeys(
    ("participant", "subject_id", "subject", "pid", "id", "record_id"), "participant_id"
)
_ALIASES = {
    **ID_ALIASES,
    **dict.fromkeys(("tz", "zone"), "timezone"),
    **dict.fromkeys(("day_start", "day_starts"), "day_starts_at"),
    **dict.fromkeys(("on_hold", "held"), "hold"),
    "start_date": "study_start",
    "end_date": "study_end",
}
_LIKE_A_HOLD = {"hold": r"(^|_)(on)?h[oe]lds?(_|$)", "reviewed_until": r"review\w*(until|till|to$)"}

log = logging.getLogger(__name__)


def _dates(sheet: Sheet, column: str) -> pd.Series:
    return sheet.datetimes(column).map(lambda when: when and start_of(when).date())


_READERS: dict[str, Callable[[Sheet, str], pd.Series]] = {
    **dict.fromkeys(("timezone", "camera_timezone"), partial(Sheet.parsed, parse=zone_name)),
    **dict.fromkeys(("study_start", "study_end", "reviewed_until"), _dates),
    "day_starts_at": partial(Sheet.parsed, parse=parse_time_of_day),
    "camera": Sheet.text,
    "hold": partial(Sheet.choices, allowed=YES_NO),
    "field_of_view": partial(Sheet.numbers, within=(10, 220)),
    "frame_interval_seconds": partial(Sheet.numbers, within=FRAME_INTERVALS),
}
"""Our columns. Any other is the study's own, and is kept as text."""


def read_roster(folder: StudyFolder) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """The fields of each participant by their folder's name, and the study's own headings."""
    if (sheet := folder.sheet("participants", [], list(_READERS), _ALIASES)) is None:
        return {}, {}
    sheet = without_survey_parts(sheet)
    sheet = without_repeated_measures(sheet, _own_columns(sheet))
    headings = {name: sheet.headings[name] for name in _own_columns(sheet)}
    _refuse_misnamed_holds(sheet)
    _warn_of_two_spellings(sheet)
    ids = _folder_names(sheet, folder.folders)
    fields: dict[str, dict[str, Any]] = {name: {"attributes": {}} for name in ids.values()}
    for column in sheet.rows.columns.drop("participant_id"):
        cells = _READERS.get(column, Sheet.text)(sheet, column)
        for line, value in cells[cells != ""].dropna().items():
            given = fields[ids[line]]["attributes"] if column in headings else fields[ids[line]]
            if given.setdefault(column, value) != value:
                raise sheet.error(
                    line,
                    f"participant {ids[line]!r} has an earlier row that differs in "
                    f"{sheet.headings[column]}; keep one row each "
                    "(changes of time zone go in timezones.csv)",
                )
    for line, name in ids.items():
        if fields[name].get("study_start", date.min) > fields[name].get("study_end", date.max):
            raise sheet.error(line, "study_end is before study_start")
    return fields, headings


def _own_columns(sheet: Sheet) -> list[str]:
    return [name for name in sheet.rows if name not in ("participant_id", *_READERS)]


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


def _folder_names(sheet: Sheet, folders: Collection[str]) -> dict[Any, str]:
    """By line. The id 7 stands for the folder 007, unless that has a row of its own."""
    without_row = set(folders) - set(sheet.text("participant_id"))

    def folder_name(written: str) -> str:
        if "/" in written or written.startswith("."):
            raise ValueError(f"{written!r} cannot be the name of a participant's folder")
        if written not in folders and (found := matching_id(written, without_row)):
            log.warning(f"{sheet.name}: {written!r} is taken to be {found!r}.")
            return found
        return written

    return sheet.parsed("participant_id", folder_name, required=True).to_dict()
