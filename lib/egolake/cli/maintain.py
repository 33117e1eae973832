"""Merge each table's small files, and delete the files that no recent version needs."""

import argparse

from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.lake.retention import delete_superseded, keep_log
from egolake.lake.store import Lake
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
    merged = 0
    with lake.lock() as check_lock:
        tables = list(map(lake.table, lake.contracts()))
        # Deleting needs no room, and may make the room that merging needs.
        deleted = sum(delete_superseded(table, args.keep_hours) for table in tables)
        for table in tqdm(tables, unit=" tables", disable=None, leave=False):
            check_lock()
            keep_log(table, args.keep_hours)
            merged += table.compact()
            if not args.keep_hours:
                deleted += delete_superseded(table, 0)
    print(f"Compaction left {merged:,} fewer files; {deleted:,} superseded files were deleted.")
    return 0
