"""Reads the study's files: participants, time zones, clock corrections and exclusions."""

import logging
from collections.abc import Collection, Mapping
from datetime import datetime
from difflib import get_close_matches
from functools import cache

import pandas as pd

from egolake.core.dates import DateOrder, zone_name
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet
from egolake.core.words import listed
from egolake.study.cameras.manifest import PATH_ALIASES
from egolake.study.exclusions import FileFinder, exclusion_rows, typed_exclusion
from egolake.study.folder import StudyFolder
from egolake.study.holds import check_holds_have_folders
from egolake.study.participant import ClockCorrection, Participant, matching_id
from egolake.study.paths import from_participant
from egolake.study.roster import ID_ALIASES, read_roster
from egolake.study.settings import IngestSettings
from egolake.study.zones import Zones, end_of, start_of

ALIASES = {
    **ID_ALIASES,
    **dict.fromkeys(("started_at", "start_time", "from"), "start"),
    **dict.fromkeys(("ended_at", "end_time", "to", "until"), "end"),
}
_FILE_RANGE = ("first_file", "last_file")
_LIMITS = ("folder", *_FILE_RANGE, "start", "end")
_OTHER_WORDS_FOR_LIMITS = ("card", "directory", "path", "file", "photo", "image", "day", "date")

log = logging.getLogger(__name__)


def load_study(photos_root: str, settings: IngestSettings) -> dict[str, Participant]:
    """Everyone who has a folder or a row in participants.csv, by id."""
    folder = StudyFolder(photos_root, settings.date_order)
    fields, headings = read_roster(folder)
    folder.check(listed=fields)
    if not settings.hold:
        check_holds_have_folders(fields, folder.folders)
    defaults = settings.model_dump(include={"day_starts_at", "study_start", "study_end"})
    study = {}
    for participant_id in sorted({*folder.folders, *fields}):
        given = fields.get(participant_id, {})
        hold = given.pop("hold", None)
        study[participant_id] = Participant(
            participant_id=participant_id,
            timezone_assumed="timezone" not in given,
            has_timezone="timezone" in given or settings.timezone is not None,
            on_hold=(settings.hold and "reviewed_until" not in given) if hold is None else hold,
            hold_stated=settings.hold or hold is not None or "reviewed_until" in given,
            headings=headings,
            **{"timezone": settings.timezone or "UTC", **defaults, **given},
        )
    if sheet := folder.sheet("timezones", ["start", "timezone"], [], ALIASES):
        _add_zone_changes(study, sheet)
    if sheet := folder.sheet("clock_corrections", [], list(ClockCorrection.model_fields), ALIASES):
        _add_corrections(study, sheet)
    return study


def load_exclusions(
    photos_root: str,
    study: Mapping[str, Participant],
    known: pd.DataFrame | None = None,
    date_order: DateOrder | None = None,
    gone: Collection[str] = (),
) -> pd.DataFrame:
    """exclusions.csv as rows of `exclusions`. Files that `known` rows name are not opened again.

    It may still have rows for the participants who are `gone` from the study.
    """
    study = {**{name: Participant(participant_id=name) for name in gone}, **study}
    folder, columns = StudyFolder(photos_root, date_order), ["path", "start", "end"]
    if not (sheet := folder.sheet("exclusions", [], columns, ALIASES | PATH_ALIASES)):
        return exclusion_rows([], "exclusions.csv")
    earlier = [] if known is None else known.to_dict("records")

    @cache
    def finder(name: str) -> FileFinder:
        return FileFinder(photos_root, name, (r for r in earlier if r["participant_id"] == name))

    rows, times = [], map(sheet.datetimes, ("start", "end"))
    for row in sheet.records(_known_ids(sheet, study), sheet.text("path"), *times):
        name = row.participant_id
        with sheet.errors_at(row.line):
            if (row.start is None) != (row.end is None) or not (row.path or row.start):
                raise ValueError("give a path, or both a start and an end")
            if found := row.path and finder(name).exclusion(row.path):
                rows.append(found)
            elif row.path:
                log.warning(f"{sheet.name}, line {row.line}: {name} has no file {row.path!r}.")
            if row.start:
                rows.append(typed_exclusion(name, study[name].zones, row.start, row.end))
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
    zones = {}
    for row in participants.itertuples():
        stored = dict(row.timezone_changes or ())
        changes = [(datetime.fromisoformat(at), zone) for at, zone in stored.items()]
        zones[row.participant_id] = Zones(row.timezone, changes)
    return zones


def _known_ids(sheet: Sheet, known: Collection[str]) -> pd.Series:
    """The participant of each row, who must be one of `known`."""

    def find(written: str) -> str:
        if found := matching_id(written, known):
            return found
        raise ValueError(f"{written!r} has no folder, and no row in participants.csv")

    return sheet.parsed("participant_id", find, required=True)


def _add_zone_changes(study: dict[str, Participant], sheet: Sheet) -> None:
    starts, zones = sheet.datetimes("start", True), sheet.parsed("timezone", zone_name, True)
    for name, start, zone in zip(_known_ids(sheet, study), starts, zones, strict=True):
        changes = sorted([*study[name].timezone_changes, (Zones(zone).utc(start_of(start)), zone)])
        study[name] = study[name].model_copy(update={"timezone_changes": tuple(changes)})


def _refuse_misnamed_limits(sheet: Sheet) -> None:
    """If such a column were ignored, a row would change the times of all of a wearer's photos."""
    words = [*_LIMITS, *_OTHER_WORDS_FOR_LIMITS]
    for column in sorted(sheet.headings.keys() - {"participant_id", *ClockCorrection.model_fields}):
        is_similar = any(get_close_matches(word, words, cutoff=0.8) for word in column.split("_"))
        if is_similar and not column.startswith("note") and sheet.text(column).any():
            raise EgolakeError(
                f"{sheet.name} has a column {sheet.headings[column]!r}, which is not read. If it "
                f"limits a row to some photos, rename it to {listed(_LIMITS)}. If not, start its "
                "name with `note`."
            )


def _add_corrections(study: dict[str, Participant], sheet: Sheet) -> None:
    _refuse_misnamed_limits(sheet)
    for row in sheet.records(
        _known_ids(sheet, study),
        sheet.text("folder"),
        *(sheet.text(name).str.replace(r".*[/\\]", "", regex=True) for name in _FILE_RANGE),
        sheet.numbers("add_seconds", within=(-2e9, 2e9)),
        *map(sheet.datetimes, ("start", "end", "camera_time", "true_time")),
    ):
        participant, is_reset = study[row.participant_id], row.add_seconds is None
        if {bool(row.camera_time), bool(row.true_time)} != {is_reset}:
            raise sheet.error(row.line, "give either add_seconds, or camera_time and true_time")
        folder = from_participant(row.folder, row.participant_id).strip("/")
        correction = ClockCorrection(
            folder=folder.removeprefix(f"{row.participant_id}/"),
            first_file=row.first_file,
            last_file=row.last_file,
            start=row.start and start_of(row.start).replace(tzinfo=None),
            end=row.end and end_of(row.end).replace(tzinfo=None),
            add_seconds=0 if is_reset else row.add_seconds,
            camera_time=row.camera_time and start_of(row.camera_time).replace(tzinfo=None),
            true_time=row.true_time and participant.zones.utc(start_of(row.true_time)),
        )
        if correction.start and correction.end and correction.end < correction.start:
            raise sheet.error(row.line, "end is before start")
        if any(_conflict(each, correction) for each in participant.clock_corrections):
            raise sheet.error(
                row.line,
                "this row and an earlier one set the clock of the same photos; "
                "tell them apart by first_file and last_file, or by start and end",
            )
        update = {"clock_corrections": (*participant.clock_corrections, correction)}
        study[row.participant_id] = participant.model_copy(update=update)


def _conflict(earlier: ClockCorrection, later: ClockCorrection) -> bool:
    """Whether the later row also applies at the `camera_time` that the earlier one corrects."""
    shown = earlier.camera_time
    return bool(
        shown
        and later.camera_time
        and earlier != later
        and all(getattr(earlier, name) == getattr(later, name) for name in ("folder", *_FILE_RANGE))
        and (later.start or shown) <= shown <= (later.end or shown)
    )
