"""Commits to a Delta table, which other writers may be changing at the same moment."""

import json
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar
from urllib.parse import quote, unquote
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import CommitProperties, DeltaTable
from deltalake.exceptions import CommitFailedError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.failures import without_panic_output

ATTEMPTS = 12
Outcome = TypeVar("Outcome")
_run_id: ContextVar[str | None] = ContextVar("run_id", default=None)


@contextmanager
def committing_for(run_id: str) -> Iterator[None]:
    """DESCRIBE HISTORY shows the id as the `userMetadata` of each commit in the block."""
    token = _run_id.set(run_id)
    try:
        yield
    finally:
        _run_id.reset(token)


def commit(folder: UPath, change: Callable[[DeltaTable, CommitProperties], Outcome]) -> Outcome:
    """Makes the change again, on the newer table, if another writer's commit came first."""
    for attempt in range(ATTEMPTS):
        try:
            with without_panic_output(folder.parent.parent):
                return change(_removable(folder), CommitProperties(_metadata()))
        except (CommitFailedError, FileExistsError) as error:
            cause = error
            time.sleep(random.uniform(0, 0.05 * attempt))
    raise EgolakeError(f"Could not commit to {folder} in {ATTEMPTS} tries: {cause}")


def _metadata() -> dict[str, str]:
    return {"userMetadata": run_id} if (run_id := _run_id.get()) else {}


def _removable(folder: UPath) -> DeltaTable:
    """Opens the table, first renaming any file that delta-rs could not remove.

    A removal must spell a path exactly as the log has it. Spark leaves an accented letter as it
    is, and delta-rs always percent-encodes it: in delete, overwrite, repair, restore and
    `create_write_transaction` alike. The old rows would then stay beside their replacements.
    So this one commit, needed only after a user's own Spark has written, bypasses delta-rs.
    """
    table = DeltaTable(str(folder))
    files = pa.table(table.get_add_actions(flatten=True))
    odd = files.filter(pc.match_substring_regex(files["path"].cast(pa.string()), r"[^\w/=%.~-]"))
    if not len(odd):
        return table
    now = time.time_ns() // 10**6
    actions = [{"commitInfo": {"timestamp": now, "operation": "RENAME FILES", **_metadata()}}]
    for file in odd.to_pylist():
        actions += _renamed(folder, file, now)
    entry = folder / "_delta_log" / f"{table.version() + 1:020}.json"
    _create(entry, "\n".join(map(json.dumps, actions)).encode())
    return DeltaTable(str(folder))


def _renamed(folder: UPath, file: dict, now: int) -> list[dict]:
    actions = [{"remove": {"path": file["path"], "deletionTimestamp": now, "dataChange": False}}]
    owner = file.get("partition.participant_id")
    home = "" if owner is None else f"participant_id={quote(owner, safe='')}/"
    name = f"{home}{uuid4().hex}.parquet"
    try:
        content = folder.fs.cat_file(f"{folder.path}/{unquote(file['path'])}")
    except FileNotFoundError:
        return actions
    if not is_remote(folder):
        (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)
    added = {
        "path": quote(name, safe="/="),
        "partitionValues": {} if owner is None else {"participant_id": owner},
        "size": len(content),
        "modificationTime": now,
        "dataChange": False,
    }
    return [*actions, {"add": added}]


def _create(entry: UPath, content: bytes) -> None:
    """Whole or not at all. Raises FileExistsError if another writer has made it."""
    if is_remote(entry):
        entry.fs.pipe_file(entry.path, content, mode="create")
        return
    draft = entry.with_name(f".{uuid4().hex}.tmp")
    draft.write_bytes(content)
    try:
        os.link(draft.path, entry.path)
    finally:
        draft.unlink()
