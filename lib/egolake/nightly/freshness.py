"""Whether a lake is behind its inputs, and which photos are withheld right now.

Neither needs Spark, a model or a listing of the photos. Photos that were delivered since the last
run do not count: results without them are still true as of that run.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.contracts import contracts
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake
from egolake.nightly.planning.inputs import STUDY_FILES, Study, participant_records, study_digest
from egolake.nightly.planning.manual_entries import ManualEntries
from egolake.nightly.summary import first_few
from egolake.study.exclusions import excluded_files
from egolake.study.load import load_exclusions, load_study, participant_rows
from egolake.study.participant import Participant
from egolake.study.settings import IngestSettings

HALF_UPDATED = "The lake is half-updated, so its tables may disagree."
_SHEETS = (".csv", ".xlsx")
_COMPARED = ("timezone", "timezone_changes", "on_hold", "reviewed_until", "attributes")
"""These are compared too, since receipts that were lost or upgraded have no `study_digest`."""
_CHANGES = {
    STUDY_FILES: "The study's files or settings have changed for {} since the last run.",
    "labels": "The labels of {} have changed since the last run.",
    "corrections": "The corrections of {} have changed since the last run.",
    "exclusions": "The exclusions of {} have changed since the last run.",
}


@dataclass(frozen=True)
class Freshness:
    """What the results do not yet reflect, as sentences for the user."""

    withheld: list[str] = field(default_factory=list)
    """The results hold, or may hold, photos that are now withheld. Nothing may go out."""
    behind: list[str] = field(default_factory=list)
    """Other inputs have changed since the results were made, or a run is unfinished."""
    unchecked: list[str] = field(default_factory=list)
    """What could not be compared, as when the lake was copied without its photo folder."""
    study_changes: list[str] = field(default_factory=list)
    """The part of `behind` on the study's files and settings, such as arms and time zones."""

    @property
    def problems(self) -> list[str]:
        return self.withheld + self.behind

    def require(self, action: str, allow_behind: bool = False) -> None:
        """Raises EgolakeError unless the results may be used for `action`, such as "export".

        `allow_behind` allows newer labels and corrections, and an unfinished run.
        """
        if self.withheld or self.study_changes or (self.behind and not allow_behind):
            raise EgolakeError(f"{' '.join(self.problems)} Run `egolake run`, then {action}.")


@dataclass(frozen=True)
class _StudyFiles:
    """What the CSV files in the photo folder say now."""

    ingest: IngestSettings
    study: Study
    exclusions: pd.DataFrame


def check_freshness(lake: Lake) -> Freshness:
    """Compares the study's files and the manual entries with those that the results came from."""
    found = Freshness(behind=[HALF_UPDATED] if lake.is_half_updated() else [])
    if not lake.has_run():
        return found
    try:
        study_files = _study_files(lake)
    except EgolakeError as error:
        found.withheld.append(
            f"Holds and exclusions cannot be checked: {error} Correct that first."
        )
        return found
    if study_files is None:
        found.unchecked.append(
            f"The photo folder {lake.photos_root} is not available here, so changes to its "
            "participants.csv and exclusions.csv since the last run were not checked."
        )
    receipts = lake.receipts.load()
    changed = _changed_inputs(lake, receipts, study_files)
    unrecorded = {name for name, own in receipts.items() if STUDY_FILES not in own.inputs}
    at_risk = changed[STUDY_FILES] | changed["exclusions"] | unrecorded
    if withheld := [
        name
        for name in sorted(at_risk)
        if _has_withheld(lake, name, study_files, name not in unrecorded)
    ]:
        found.withheld.append(
            f"The results of {first_few(withheld)} include photos that are now excluded, "
            "on hold or outside the study's dates."
        )
    for what, sentence in _CHANGES.items():
        if names := sorted(changed[what].difference(withheld)):
            found.behind.append(sentence.format(first_few(names)))
            if what == STUDY_FILES:
                found.study_changes.append(found.behind[-1])
    return found


def has_applied_labels(lake: Lake) -> bool:
    """Whether any participant's results were made with coders' labels."""
    return any(own.inputs.get("labels") is not None for own in lake.receipts.load().values())


def withheld_photos(lake: Lake, participant_id: str) -> pd.Series:
    """Why each withheld photo is withheld, by `photo_id`: excluded, held or outside_study.

    It includes what no run has seen yet. It raises EgolakeError if one of the study's files is
    malformed, since any photo might then be withheld.
    """
    return _withheld(lake, participant_id, _study_files(lake) if lake.has_run() else None)


def withheld_version(lake: Lake) -> str:
    """A cache key that changes whenever `withheld_photos` may. It takes a few milliseconds."""
    tables = [lake.version(table) for table in ("files", "exclusions")]
    return digest(tables, _study_files_version(lake) if lake.has_run() else None)


def current_exclusions(lake: Lake, participant_id: str) -> pd.DataFrame:
    """The participant's rows of `exclusions`, and any of exclusions.csv that no run has stored."""
    stored = lake.read("exclusions", participant_id)
    if not (study_files := _study_files(lake) if lake.has_run() else None):
        return stored
    in_file = study_files.exclusions[study_files.exclusions.participant_id == participant_id]
    rows = [*stored.to_dict("records"), *in_file.to_dict("records")]
    return pd.DataFrame(rows, columns=stored.columns) if len(in_file) else stored


def _withheld(lake: Lake, participant_id: str, study_files: _StudyFiles | None) -> pd.Series:
    columns = [name for name in contracts()["files"].columns if name != "header"]
    files = lake.read("files", participant_id, columns).dropna(subset="photo_id")
    files = files[files.status != "duplicate"]
    reasons = files.status.where(files.status.isin(["excluded", "held", "outside_study"]))
    if study_files and (participant := study_files.study.get(participant_id)):
        reasons = _reasons_by_day(files.day, participant).where(reasons.isna(), reasons)
    reasons[excluded_files(files, current_exclusions(lake, participant_id))] = "excluded"
    by_photo = reasons.set_axis(files.photo_id).dropna()
    return by_photo[~by_photo.index.duplicated()]


def _reasons_by_day(days: pd.Series, participant: Participant) -> pd.Series:
    def reason(day: date) -> str | None:
        if not (participant.study_start or day) <= day <= (participant.study_end or day):
            return "outside_study"
        return "held" if participant.on_hold or day > (participant.reviewed_until or day) else None

    return days.map({day: reason(day) for day in days.dropna().unique()}).astype(object)


def _has_withheld(
    lake: Lake, participant_id: str, study_files: _StudyFiles | None, has_changed: bool
) -> bool:
    withheld = _withheld(lake, participant_id, study_files).index
    if withheld.empty:
        return False
    if has_changed and lake.is_half_updated():  # They may have left only some of the tables.
        return True
    return bool(lake.read("photos", participant_id, ["photo_id"]).photo_id.isin(withheld).any())


def _changed_inputs(
    lake: Lake, receipts: Mapping[str, Receipts], study_files: _StudyFiles | None
) -> Mapping[str, set[str]]:
    """For each kind of input, the participants whose results came from another version of it."""
    changed = defaultdict[str, set[str]](set)
    entries, tables = ManualEntries(), _CHANGES.keys() - {STUDY_FILES}
    entries.pin(lake, tables)
    participants = participant_records(lake.read_intact("participants"))
    for name in participants:
        used = receipts[name].inputs if name in receipts else {}
        for table in tables:
            if used.get(table) != entries.applied_digest(table, name):
                changed[table].add(name)
    if study_files:
        known = {name: given for name, given in study_files.study.items() if name in participants}
        for name, row in participant_records(participant_rows(known)).items():
            now = study_digest(known[name], study_files.ingest)
            used = receipts[name].inputs if name in receipts else {}
            is_same = all(row[column] == participants[name][column] for column in _COMPARED)
            if not is_same or used.get(STUDY_FILES, now) != now:
                changed[STUDY_FILES].add(name)
        in_file, stored = study_files.exclusions, lake.read_intact("exclusions")
        new = in_file.participant_id[~in_file.exclusion_id.isin(stored.exclusion_id)]
        changed["exclusions"].update(participants.keys() & set(new))
    return changed


def _study_files(lake: Lake) -> _StudyFiles | None:
    """None if the photo folder is not available."""
    version = _study_files_version(lake)
    return _read_study_files(str(lake.root), version) if version else None


@lru_cache(maxsize=4)
def _read_study_files(lake_root: str, version: str) -> _StudyFiles:
    lake = Lake(lake_root)
    ingest = lake.last_section("ingest", IngestSettings)
    study = load_study(lake.photos_root, ingest)
    gone = {*lake.participants(), *lake.withdrawn()}
    known = lake.read_intact("exclusions")
    exclusions = load_exclusions(lake.photos_root, study, known, ingest.date_order, gone)
    return _StudyFiles(ingest, study, exclusions)


def _study_files_version(lake: Lake) -> str | None:
    """From the top level of the photo folder. None if that is missing, empty or unreadable."""
    folder = locate(lake.photos_root)
    try:
        paths = folder.fs.ls(folder.path, detail=False)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None
    if not paths:
        return None
    keys = {path: path.lower().endswith(_SHEETS) and folder.fs.ukey(path) for path in paths}
    return digest(keys, lake.last_section("ingest", IngestSettings), lake.version("participants"))
