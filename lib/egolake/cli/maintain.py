"""Check every file, merge small ones, and delete those that no recent version needs."""

import argparse
from contextlib import suppress

from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.lake.parquet import DataFile
from egolake.lake.retention import delete_superseded, keep_log
from egolake.lake.store import Lake
from egolake.lake.tables import Table
from egolake.nightly.catalogue import STEPS
from egolake.nightly.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep-hours",
        type=int,
        default=168,
        help="keep files superseded more recently than this, for queries that still run (168)",
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.keep_hours < 0:
        raise EgolakeError("--keep-hours cannot be negative.")
    lake = Lake.open(args.lake)
    merged, problems = 0, []
    with lake.lock() as check_lock:
        tables = list(map(lake.table, lake.contracts()))
        # Deleting needs no room, and may make the room that merging needs.
        deleted = sum(delete_superseded(table, args.keep_hours) for table in tables)
        for table in tqdm(tables, unit=" tables", disable=None, leave=False):
            check_lock()
            keep_log(table, args.keep_hours)
            if unreadable := table.unreadable_files():
                problems.append(_set_aside(table, unreadable))
            else:
                merged += table.compact()
            if not args.keep_hours:
                deleted += delete_superseded(table, 0)
    print(f"Compaction left {merged:,} fewer files; {deleted:,} superseded files were deleted.")
    if problems:
        raise EgolakeError(" ".join(problems))
    return 0


def _set_aside(table: Table, unreadable: list[DataFile]) -> str:
    """Renames a step's damaged files, so that the next run finds them lost. Says what to do."""
    found = f"The table {table.contract.name} has {len(unreadable)} damaged or missing file(s)"
    if not any(table.contract.name in step.writes for step in STEPS):
        return f"{found}; restore from a backup: {', '.join(file.path for file in unreadable)}."
    for file in unreadable:
        with suppress(FileNotFoundError):
            table.folder.fs.mv(file.path, f"{file.path}.damaged")
    return f"{found}; `egolake run` rebuilds their rows."
