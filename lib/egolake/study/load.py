"""Reads the study's files: participants, time zones, clock corrections and exclusions."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from egolake.core.dates import DateOrder
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.study.exclusions import FileFinder, exclusion_rows, typed_exclusion
from egolake.study.folder import StudyFolder
from egolake.study.holds import check_holds_have_folders
from egolake.study.participant import ClockCorrection, Participant, matching_ids
from egolake.study.roster import ID_ALIASES, read_roster, within, zone_names
from egolake.study.settings import IngestSettings
from egolake.study.zones import Zones, end_of, start_of

SPAN_ALIASES = {
    **dict.fromkeys(("started_at", "start_time", "from"), "start"),
    **dict.fromkeys(("ended_at", "end_time", "to", "until"), "end"),
}
PATH_ALIASES = dict.fromkeys(("file", "file_name", "photo", "image"), "path")
_FILE_RANGE = ("first_file", "last_file")

log = logging.getLogger(__name__)


def load_study(photos_root: str, settings: IngestSettings) -> dict[str, Participant]:
    """Everyone who has a folder or a row in participants.csv, by id."""
    folder = StudyFolder(photos_root)
    fields: dict[str, dict[str, Any]] = {}
    headings: dict[str, str] = {}
    if path := folder.sheet("participants"):
        fields, headings = read_roster(path, folder.folders, settings.date_order)
    folder.check(listed=fields)
    if not settings.hold:
        check_holds_have_folders(fields, folder.folders)
    defaults = {
        "timezone": settings.timezone or "UTC",
        "day_starts_at": settings.day_starts_at,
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
            has_timezone="timezone" in given or settings.timezone is not None,
            hold_stated=settings.hold or "on_hold" in given or "reviewed_until" in given,
            headings=headings,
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
        sheet.datetimes("start", order=date_order),
        sheet.datetimes("end", order=date_order),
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
                zones = study[participant_id].zones
                rows.append(typed_exclusion(participant_id, zones, start, end))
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
            "day_starts_at": f"{each.day_starts_at:%H:%M}",
            "camera": each.camera,
            "on_hold": each.on_hold,
            "reviewed_until": each.reviewed_until,
            "attributes": sorted(each.attributes.items()),
            "headings": list(each.headings.items()),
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


def _read_zone_changes(
    sheet: Sheet, study: Mapping[str, Participant], order: DateOrder | None
) -> dict[str, list[Any]]:
    changes = defaultdict(list)
    for participant_id, start, zone in zip(
        known_ids(sheet, study),
        sheet.datetimes("start", True, order),
        zone_names(sheet, "timezone", required=True),
        strict=True,
    ):
        changes[participant_id].append((Zones(zone).utc(start_of(start)), zone))
    return {participant_id: sorted(rows) for participant_id, rows in changes.items()}


def _read_corrections(
    sheet: Sheet, study: Mapping[str, Participant], order: DateOrder | None
) -> dict[str, list[Any]]:
    corrections: dict[str, list[ClockCorrection]] = defaultdict(list)
    for line, participant_id, folder, first, last, seconds, start, end, shown, true in zip(
        sheet.lines,
        known_ids(sheet, study),
        sheet.text("folder"),
        *(sheet.text(name).str.replace(r".*[/\\]", "", regex=True) for name in _FILE_RANGE),
        within(sheet, "add_seconds", -2e9, 2e9),
        *(sheet.datetimes(name, order=order) for name in ("start", "end")),
        *(sheet.datetimes(name, order=order) for name in ("camera_time", "true_time")),
        strict=True,
    ):
        if (shown is None) != (true is None) or pd.isna(seconds) == (shown is None):
            raise sheet.error(line, "give either add_seconds, or camera_time and true_time")
        correction = ClockCorrection(
            folder=folder.replace("\\", "/").strip("/").removeprefix(f"{participant_id}/"),
            first_file=first,
            last_file=last,
            start=start and start_of(start).replace(tzinfo=None),
            end=end and end_of(end).replace(tzinfo=None),
            add_seconds=0 if shown else seconds,
            camera_time=shown and start_of(shown).replace(tzinfo=None),
            true_time=true and study[participant_id].zones.utc(start_of(true)),
        )
        if correction.start and correction.end and correction.end < correction.start:
            raise sheet.error(line, "end is before start")
        if any(_conflict(each, correction) for each in corrections[participant_id]):
            raise sheet.error(
                line,
                "this row and an earlier one set the clock of the same photos; "
                "tell them apart by first_file and last_file, or by start and end",
            )
        corrections[participant_id].append(correction)
    return corrections


def _conflict(earlier: ClockCorrection, later: ClockCorrection) -> bool:
    """Whether the later row would move the very moment that the earlier one fixes."""
    shown = earlier.camera_time
    return bool(
        shown
        and later.camera_time
        and earlier != later
        and all(getattr(earlier, name) == getattr(later, name) for name in ("folder", *_FILE_RANGE))
        and (later.start or shown) <= shown <= (later.end or shown)
    )


def _update(study: dict[str, Participant], field: str, values: Mapping[str, list[Any]]) -> None:
    for participant_id, rows in values.items():
        study[participant_id] = study[participant_id].model_copy(update={field: tuple(rows)})
