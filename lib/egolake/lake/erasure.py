"""Withdrawal: deletes a participant's rows from every version of every table.

Tables are found in storage and not by their contracts, so a study's own are erased too.
"""

import logging
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake import temporary_files
from egolake.lake.contracts import Contract
from egolake.lake.failures import ReadOnly, check_writable
from egolake.lake.permissions import is_another_users
from egolake.lake.retention import stored_participants
from egolake.lake.storage import files_under, names_in, remove_folder
from egolake.lake.tables import Table

if TYPE_CHECKING:
    from egolake.lake.store import Lake

_ID = "participant_id"
_WITHOUT_TABLES = {"mlflow", "scratch", "lock", "receipts", "withdrawals", "former", "outputs"}
_DATA_SUFFIXES = (".parquet", ".csv", ".tsv", ".orc", ".avro", ".zip", ".tar", ".gz", ".xz")

log = logging.getLogger(__name__)


@dataclass
class Erased:
    """What an erasure removed, and what it could not check."""

    files: dict[str, int] = field(default_factory=dict)
    """How many stored files each table lost."""
    unchecked: list[str] = field(default_factory=list)
    """Files in the lake that may hold their data, but have no `participant_id` column."""


def erase(lake: "Lake", participant_id: str) -> Erased:
    """The caller holds the lake's lock."""
    check_writable(lake.root)
    # First, so that the next command finishes an erasure that is interrupted.
    lake.record_withdrawal(participant_id)
    temporary_files.clear_even_in_use(lake.root)
    erased, problems = Erased(), []
    for table in _tables(lake.root, erased.unchecked):
        try:
            if removed := _erase_from(table, participant_id, erased.unchecked):
                erased.files[str(table.folder)] = removed
        except DeltaError as error:
            problems.append(f"{table.folder} could not be changed ({error})")
    for suffix in (".draft", ".json"):
        lake.receipts.path(participant_id).with_suffix(suffix).unlink(missing_ok=True)
    if blocked := undeletable(lake, [participant_id]):
        problems.append(blocked[0])
    problems += [f"{path} remains" for path in remaining_files(lake, participant_id)]
    if problems:
        raise EgolakeError(f"The erasure of {participant_id} is not complete: {problems[0]}.")
    return erased


def remove_rows(table: Table, participant_id: str) -> int:
    """Returns how many stored files were deleted. No file holds another participant's rows."""
    if _has_rows(table, participant_id):
        table.delete_participant(participant_id)
    return _remove_folders(table, participant_id)


def remaining_files(lake: "Lake", participant_id: str) -> list[str]:
    """The participant's files that storage still has."""
    places = [lake.receipts.path(participant_id)]
    for table in _tables(lake.root, []):
        places += table.folders_of(participant_id)
    return [path for place in places for path in files_under(place)]


def undeletable(lake: "Lake", participant_ids: Collection[str]) -> list[str]:
    """A sentence for each participant with files that belong to another Unix user."""
    blocked = {
        name: folder
        for table in _own_tables(lake)
        for name in stored_participants(table).intersection(participant_ids)
        for folder in table.folders_of(name)
        if is_another_users(folder)
    }
    return [
        f"files of {name} belong to another user, as in {folder}. No table lists them any more. "
        f"Have that user or root run `chmod a+w {shlex.quote(lake.root.path)}/tables/*/"
        f"{shlex.quote(folder.name)}`, and the next egolake command deletes them"
        for name, folder in blocked.items()
    ]


def repeat_erasures(lake: "Lake") -> None:
    """Repeats the erasure of anyone whose rows are back, as after a restore, under the lock."""
    if back := to_erase_again(lake):
        try:
            with lake.lock():
                finish_erasures(lake)
        except ReadOnly:
            raise EgolakeError(
                f"The lake {lake.root} holds rows of {min(back)}, who has withdrawn, and is "
                "read-only to you; have its owner run `egolake status` on it, which erases them."
            ) from None


def finish_erasures(lake: "Lake") -> None:
    """The caller holds the lake's lock."""
    for participant_id in sorted(to_erase_again(lake)):
        erase(lake, participant_id)
        if not lake.is_temporary_copy:
            log.warning(f"The lake held rows of {participant_id}, who has withdrawn; erased them.")


def to_erase_again(lake: "Lake") -> Collection[str]:
    """The participants who have withdrawn but have rows or receipts in the lake."""
    if not (withdrawn := lake.withdrawn()):
        return ()
    receipts = names_in(lake.root / "receipts")
    back = {name for name in withdrawn if lake.receipts.path(name).name in receipts}
    for table in _own_tables(lake):
        for name in (stored_participants(table) & withdrawn) - back:
            # Some stores go on listing a folder that has been emptied.
            folders = list(filter(files_under, table.folders_of(name)))
            # Erasing again would not remove another user's files, and would fail every command.
            if not all(map(is_another_users, folders)) or (folders and _has_rows(table, name)):
                back.add(name)
    return back


def _has_rows(table: Table, participant_id: str) -> bool:
    return table.exists() and bool(table.files(participant_id=participant_id))


def _own_tables(lake: "Lake") -> list[Table]:
    return [_table(lake.root / "tables" / name) for name in names_in(lake.root / "tables")]


def _erase_from(table: Table, participant_id: str, unchecked: list[str]) -> int:
    if not DeltaTable.is_deltatable(str(table.folder)):
        return _remove_folders(table, participant_id)
    stored = DeltaTable(str(table.folder))
    if stored.metadata().partition_columns[:1] == [_ID]:
        return remove_rows(table, participant_id)
    if table.folder.name == "runs":
        return _erase_reasons(stored, participant_id)
    if _ID not in {column.name for column in stored.schema().fields}:
        unchecked.append(str(table.folder))
        return 0
    # Its files mix participants, so all of its history must go, and its log may quote values.
    table.delete_participant(participant_id)
    unchecked.append(f"{table.folder}/_delta_log")
    vacuumed = DeltaTable(str(table.folder)).vacuum(
        0, dry_run=False, enforce_retention_duration=False, full=True
    )
    return len(vacuumed)


def _erase_reasons(runs: DeltaTable, participant_id: str) -> int:
    """Only the reason for a failed run can name a participant. The other columns are counts."""
    if "reason" not in {column.name for column in runs.schema().fields}:
        return 0
    name = re.compile(rf"(?<!\w){re.escape(participant_id)}(?!\w)")
    rows = pa.table(runs.scan(columns=["run_id", "reason"])).to_pylist()
    if ids := [f"'{row['run_id']}'" for row in rows if name.search(row["reason"] or "")]:
        erased: dict[str, Any] = {"reason": "It concerned a participant who has withdrawn."}
        runs.update(new_values=erased, predicate=f"run_id IN ({', '.join(ids)})")
    return len(runs.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True))


def _remove_folders(table: Table, participant_id: str) -> int:
    removed = 0
    for folder in table.folders_of(participant_id):
        if not is_another_users(folder):
            removed += len(files_under(folder))
            remove_folder(folder)
    return removed


def _tables(root: UPath, unchecked: list[str]) -> list[Table]:
    """Each folder with a Delta log or participants' folders, anywhere in the lake."""
    found = []
    waiting = [root / name for name in names_in(root) if name not in _WITHOUT_TABLES]
    seen = set()
    while waiting:
        place = waiting.pop()
        if (real := place if is_remote(place) else place.resolve()) in seen:
            continue
        seen.add(real)
        names = names_in(place)
        if "_delta_log" in names or any(name.startswith(f"{_ID}=") for name in names):
            found.append(_table(place))
        elif any(name.endswith(_DATA_SUFFIXES) for name in names or [place.name]):
            unchecked.append(str(place))
            waiting += [place / name for name in names if not name.endswith(_DATA_SUFFIXES)]
        else:
            waiting += [place / name for name in names]
    return found


def _table(folder: UPath) -> Table:
    return Table(folder, Contract(name=folder.name, grain="", key=(_ID,), columns={}))
