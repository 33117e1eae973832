"""Renames data files whose paths delta-rs cannot remove from a table.

A removal must spell a path exactly as the log has it. Spark leaves an accented letter as it is, and
delta-rs percent-encodes it in every operation, so the old rows would stay beside their
replacements. This is the only commit that bypasses delta-rs. It is needed only after a user's own
Spark has written to the lake, and a test fails as soon as delta-rs can remove such a path.
"""

import json
import os
import time
from urllib.parse import quote, unquote
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable
from upath import UPath

from egolake.core.locations import is_remote


def open_with_encoded_paths(folder: UPath, metadata: dict[str, str]) -> DeltaTable:
    """Raises FileExistsError if another writer commits at the same moment."""
    table = DeltaTable(str(folder))
    files = pa.table(table.get_add_actions(flatten=True))
    odd = files.filter(pc.match_substring_regex(files["path"].cast(pa.string()), r"[^\w/=%.~-]"))
    if not len(odd):
        return table
    now = time.time_ns() // 10**6
    actions = [{"commitInfo": {"timestamp": now, "operation": "RENAME FILES", **metadata}}]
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
