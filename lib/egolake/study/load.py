"""Reads the study's files: participants, time zones, clock corrections and exclusions."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import Any

import pandas as pd

from egolake.core.dates import DateOrder, parse_zone
from egolake.core.spreadsheets import YES_NO, Sheet, read_sheet
from egolake.study.exclusions import FileFinder, exclusion_rows, span_exclusion
from egolake.study.folder import StudyFolder
from egolake.study.participant import ClockCorrection, Participant, matching_ids
from egolake.study.settings import IngestSettings
from egolake.study.zones import Zones, first_moment, last_moment

ID_ALIASES = dict.fromkeys(("participant", "subject_id", "subject", "pid", "id"), "participant_id")
SPAN_ALIASES = {
    **dict.fromkeys(("started_at", "start_time", "from"), "start"),
    **dict.fromkeys(("ended_at", "end_time", "to", "until"), "end"),
}
PATH_ALIASES = dict.fromkeys(("file", "file_name", "photo", "image"), "path")

_COLUMNS = (
    "timezone",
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
    "start_date": "study_start",
    "end_date": "study_end",
    "on_hold": "hold",
    "held": "hold",
}

log = logging.getLogger(__name__)


def load_study(photos_root: str, settings: IngestSettings) -> dict[str, Participant]:
    """Everyone who has a folder or a row in participants.csv, by id."""
    folder = StudyFolder(photos_root)
    fields: dict[str, dict[str, Any]] = {}
    if path := folder.sheet("participants"):
        sheet = read_sheet(path, ["participant_id"], _COLUMNS, _ALIASES)
        fields = _read_participants(sheet, folder.folders, settings)
    folder.check(listed=fields)
    defaults = {
        "timezone": settings.timezone,
        "study_start": settings.study_start,
        "study_end": settings.study_end,
    }
    study = {}
    for participant_id in sorted({*folder.folders, *fields}):
        given = fields.get(participant_id, {})
        on_hold = settings.hold and "reviewed_until" not in given
        study[participant_id] = Participant(
            participant_id=participant_id,
            timezone_assumed="timezone" not in given,
            **{**defaults, "on_hold": on_hold, **given},
        )
    if path := folder.sheet("timezones"):
        aliases = {**ID_ALIASES, **SPAN_ALIASES}
        sheet = read_sheet(path, ["participant_id", "start", "timezone"], aliases=aliases)
        changes = _read_zone_changes(sheet, study, settings.date_order)
        _update(study, "timezone_changes", changes)
    if path := folder.sheet("clock_corrections"):
        columns = list(ClockCorrection.model_fields)
        sheet = read_sheet(path, ["participant_id"], columns, {**ID_ALIASES, **SPAN_ALIASES})
        _update(study, "clock_corrections", _read_corrections(sheet, study, settings.date_order))
    return study


def load_exclusions(
    photos_root: str,
    study: Mapping[str, Participant],
    known: pd.DataFrame | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """exclusions.csv as rows of `exclusions`. Files that `known` rows name are not opened again."""
    path = StudyFolder(photos_root).sheet("exclusions")
    if path is None:
        return exclusion_rows([], "exclusions.csv")
    aliases = {**ID_ALIASES, **SPAN_ALIASES, **PATH_ALIASES}
    sheet = read_sheet(path, ["participant_id"], ["path", "start", "end"], aliases)
    finder = FileFinder(photos_root, known)
    rows = []
    for line, participant_id, file, start, end in zip(
        sheet.lines,
        known_ids(sheet, study),
        sheet.text("path"),
        sheet.moments("start", order=date_order),
        sheet.moments("end", order=date_order),
        strict=True,
    ):
        if (start is None) != (end is None) or not (file or start):
            raise sheet.error(line, "give a path, or both a start and an end")
        try:
            if row := file and finder.exclusion(participant_id, file):
                rows.append(row)
            elif file:
                log.warning(f"{sheet.name}, line {line}: {participant_id} has no file {file!r}.")
            if start:
                span = study[participant_id].zones.span(start, end)
                rows.append(span_exclusion(participant_id, *span))
        except ValueError as error:
            raise sheet.error(line, str(error)) from None
    return exclusion_rows(rows, "exclusions.csv")


def participant_rows(study: Mapping[str, Participant]) -> pd.DataFrame:
    """Rows of the `participants` table."""
    return pd.DataFrame(
        {
            "participant_id": each.participant_id,
            "timezone": each.timezone,
            "timezone_assumed": each.timezone_assumed,
            "timezone_changes": [(at.isoformat(), zone) for at, zone in each.timezone_changes],
            "camera": each.camera,
            "on_hold": each.on_hold,
            "attributes": sorted(each.attributes.items()),
        }
        for each in study.values()
    )


def stored_zones(participants: pd.DataFrame) -> dict[str, Zones]:
    """Each participant's zones, from rows of the `participants` table."""
    return {
        row.participant_id: Zones(
            row.timezone,
            [
                (datetime.fromisoformat(at), zone)
                for at, zone in dict(row.timezone_changes or ()).items()
            ],
        )
        for row in participants.itertuples()
    }


def known_ids(sheet: Sheet, known: Collection[str]) -> pd.Series:
    """The participant of each row, who must be one of `known`."""
    written = sheet.text("participant_id", required=True)
    found = {}
    for line, each in written.drop_duplicates().items():
        matches = matching_ids(each, known)
        if not matches:
            raise sheet.error(line, f"there is no participant {each!r}")
        if len(matches) > 1:
            raise sheet.error(line, f"participant {each!r} could be {' or '.join(matches)}")
        found[each] = matches[0]
    return written.map(found)


def _read_participants(
    sheet: Sheet, folders: Collection[str], settings: IngestSettings
) -> dict[str, dict[str, Any]]:
    """The fields that each row gives, by the name of the participant's folder."""
    columns = {
        "timezone": _zone_names(sheet, "timezone"),
        "camera_timezone": _zone_names(sheet, "camera_timezone"),
        "camera": sheet.text("camera"),
        "on_hold": sheet.choices("hold", YES_NO),
        "field_of_view": _within(sheet, "field_of_view", 10, 220),
        "frame_interval_seconds": _within(sheet, "frame_interval_seconds", 0.01, 86400),
    }
    for name in ("study_start", "study_end", "reviewed_until"):
        moments = sheet.moments(name, order=settings.date_order).dropna()
        columns[name] = moments.map(_date_of)
    cells = {name: column.dropna().to_dict() for name, column in columns.items()}
    attributes = {
        name: sheet.text(name).to_dict()
        for name in sheet.rows
        if name not in ("participant_id", *_COLUMNS)
    }
    written = sheet.text("participant_id", required=True)
    unclaimed = set(folders) - set(written)
    fields: dict[str, dict[str, Any]] = {}
    for line, each in written.items():
        if "/" in each or each.startswith("."):
            raise sheet.error(line, f"{each!r} cannot be the name of a participant's folder")
        matches = [each] if each in folders else matching_ids(each, unclaimed) or [each]
        if len(matches) > 1:
            raise sheet.error(line, f"participant {each!r} could be {' or '.join(matches)}")
        if matches != [each]:
            log.warning(f"{sheet.name}, line {line}: {each!r} is taken to be {matches[0]!r}.")
        given = {name: row[line] for name, row in cells.items() if row.get(line, "") != ""}
        given["attributes"] = {name: row[line] for name, row in attributes.items() if row[line]}
        if given.get("study_start", date.min) > given.get("study_end", date.max):
            raise sheet.error(line, "study_end is before study_start")
        if fields.setdefault(matches[0], given) != given:
            raise sheet.error(
                line,
                f"participant {each!r} has an earlier row that differs "
                "(changes of time zone go in timezones.csv)",
            )
    return fields


def _read_zone_changes(
    sheet: Sheet, study: Mapping[str, Participant], order: DateOrder | None
) -> dict[str, list[Any]]:
    changes = defaultdict(list)
    for participant_id, start, zone in zip(
        known_ids(sheet, study),
        sheet.moments("start", True, order),
        _zone_names(sheet, "timezone", required=True),
        strict=True,
    ):
        changes[participant_id].append((Zones(zone).utc(first_moment(start)), zone))
    return {participant_id: sorted(rows) for participant_id, rows in changes.items()}


def _read_corrections(
    sheet: Sheet, study: Mapping[str, Participant], order: DateOrder | None
) -> dict[str, list[Any]]:
    corrections = defaultdict(list)
    for line, participant_id, folder, seconds, start, end, shown, true in zip(
        sheet.lines,
        known_ids(sheet, study),
        sheet.text("folder"),
        _within(sheet, "add_seconds", -2e9, 2e9),
        *(sheet.moments(name, order=order) for name in ("start", "end")),
        *(sheet.moments(name, order=order) for name in ("camera_time", "true_time")),
        strict=True,
    ):
        if (shown is None) != (true is None) or pd.isna(seconds) == (shown is None):
            raise sheet.error(line, "give either add_seconds, or camera_time and true_time")
        correction = ClockCorrection(
            folder=folder.replace("\\", "/").strip("/").removeprefix(f"{participant_id}/"),
            start=start and first_moment(start).replace(tzinfo=None),
            end=end and last_moment(end).replace(tzinfo=None),
            add_seconds=0 if shown else seconds,
            camera_time=shown and first_moment(shown).replace(tzinfo=None),
            true_time=true and study[participant_id].zones.utc(first_moment(true)),
        )
        if correction.start and correction.end and correction.end < correction.start:
            raise sheet.error(line, "end is before start")
        corrections[participant_id].append(correction)
    return corrections


def _update(study: dict[str, Participant], field: str, values: Mapping[str, list[Any]]) -> None:
    for participant_id, rows in values.items():
        study[participant_id] = study[participant_id].model_copy(update={field: tuple(rows)})


def _zone_names(sheet: Sheet, column: str, required: bool = False) -> pd.Series:
    names = sheet.text(column, required)
    for line, name in names[names != ""].items():
        try:
            names[line] = str(parse_zone(name))
        except ValueError as error:
            raise sheet.error(line, str(error)) from None
    return names


def _within(sheet: Sheet, column: str, low: float, high: float) -> pd.Series:
    numbers = sheet.numbers(column)
    if (outside := (numbers < low) | (numbers > high)).any():
        raise sheet.error(outside.idxmax(), f"{column} must lie between {low:g} and {high:g}")
    return numbers


def _date_of(moment: date | datetime) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
