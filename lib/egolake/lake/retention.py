"""Deletes the data files that a table's current version does not use.

delta-rs's own vacuum is not used. After a week it no longer knows when a file was superseded, and
it deletes files that another writer is about to commit.
"""

import json
import time
from collections.abc import Collection
from urllib.parse import unquote

from deltalake import DeltaTable

from egolake.lake.storage import files_under, names_in, remove_folder
from egolake.lake.tables import Table

_COMMIT_SECONDS = 3600
"""Longer than any writer takes from writing a file to committing it."""
_LOG_HOURS = 30 * 24
"""Delta's default."""


def delete_superseded(table: Table, keep_hours: int) -> int:
    """Returns how many files it deleted. Safe beside other writers."""
    fs = table.folder.fs
    # Listed before the log is read, so that a file committed in between is not among them.
    stored = [
        path
        for path in fs.find(table.folder.path)
        if ".parquet" in _name(path) and "/_delta_log/" not in path
    ]
    used = _used(table)
    if not (unused := [path for path in stored if _name(path) not in used]):
        return 0
    removed_at, log_start = _removals(table)

    def unused_since(path: str) -> float:
        if _name(path) in removed_at:
            return removed_at[_name(path)]
        try:
            return max(fs.modified(path).timestamp() + _COMMIT_SECONDS, log_start)
        except FileNotFoundError:  # A writer's own temporary file.
            return float("inf")

    cutoff = time.time() - keep_hours * 3600
    due = [path for path in unused if unused_since(path) <= cutoff]
    for path in due:
        fs.rm_file(path)
    return len(due)


def keep_log(table: Table, keep_hours: int) -> None:
    """A version can be read only while the log still has it."""
    if keep_hours > _LOG_HOURS:
        wanted = {"delta.logRetentionDuration": f"interval {keep_hours} hours"}
        stored = DeltaTable(str(table.folder))
        if not wanted.items() <= stored.metadata().configuration.items():
            stored.alter.set_table_properties(wanted)


def purge_history(table: Table, participant_ids: Collection[str]) -> set[str]:
    """Deletes these participants' superseded files, and returns the ids of those who had any.

    The caller holds the lake's lock, so no uncommitted file of a derived table is in use.
    """
    used, purged = _used(table), set()
    for participant_id in stored_participants(table).intersection(participant_ids):
        for folder in table.folders_of(participant_id):
            stored = files_under(folder)
            unused = [path for path in stored if _name(path) not in used]
            for path in unused:
                folder.fs.rm_file(path)
                purged.add(participant_id)
            if len(unused) == len(stored):
                remove_folder(folder)
    return purged


def stored_participants(table: Table) -> set[str]:
    """The participants who have a folder in it, even without rows in the current version."""
    parts = (unquote(name).partition("=") for name in names_in(table.folder))
    return {value for column, _, value in parts if column == "participant_id"}


def _used(table: Table) -> set[str]:
    # File names are unique. Folder names are not used, since writers escape them differently.
    return {_name(file.path) for file in table.files()}


def _removals(table: Table) -> tuple[dict[str, float], float]:
    """When each file was superseded, and since when the log is complete."""
    log = table.folder / "_delta_log"
    commits = [name for name in names_in(log) if name.removesuffix(".json").isdigit()]
    removed_at, times = {}, []
    for commit in commits:
        for line in log.fs.cat_file(f"{log.path}/{commit}").splitlines():
            action = json.loads(line)
            if removed := action.get("remove"):
                removed_at[_name(removed["path"])] = removed["deletionTimestamp"] / 1000
            elif about := action.get("commitInfo"):
                times.append(about["timestamp"] / 1000)
    is_whole = f"{0:020}.json" in commits
    return removed_at, 0 if is_whole else min(times, default=time.time())


def _name(path: str) -> str:
    return path.rpartition("/")[2]
