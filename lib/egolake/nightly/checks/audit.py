"""Finds where the tables differ from the receipts, and marks those units to be done again.

Each run compares only the names and sizes of files. Rows are read where those differ, so that a
compaction, which changes no row, redoes nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import chain

from egolake.core.step import Step
from egolake.core.words import counted
from egolake.lake.parquet import DamagedFile, DataFile, by_participant
from egolake.lake.receipts import PENDING, Receipts
from egolake.lake.row_digests import WHOLE, Digests, combined, day_digests
from egolake.nightly.running.table_files import FilesByParticipant, TableFiles, files_digest
from egolake.nightly.running.task_report import summarise_files
from egolake.nightly.summary import first_few


def audit(
    table_files: TableFiles, steps: Sequence[Step], receipts: dict[str, Receipts], repair: bool
) -> list[str]:
    """Returns notes on what it found. Without `repair` it changes only the receipts in memory."""
    lake, tables = table_files.lake, {table: step for step in steps for table in step.writes}
    unknown = sorted({name for table in tables for name in table_files.of(table)} - receipts.keys())
    if unknown and repair:
        table_files.rename_spark_files(tables)
    for name in unknown:
        receipts[name] = Receipts(participant_id=name)
        # Unless the last run ended, the rows may be half of an unfinished step's.
        if not lake.is_half_updated():
            trust_stored_rows(table_files, steps, receipts[name])
        files = list(_readable(table_files, "files", name))
        receipts[name].record_files(summarise_files(lake.table("files").read(files)))
    readable: dict[str, FilesByParticipant] = defaultdict(dict)
    damaged: dict[str, set[str]] = defaultdict(set)
    for table, step in tables.items():
        changed = _with_changed_files(table_files, table, receipts)
        if changed and repair:
            table_files.rename_spark_files([table])
        for name in changed:
            by_file = _readable(table_files, table, name)
            readable[table][name] = list(by_file)
            if _mark_differences(step, table, receipts[name], by_file) and name not in unknown:
                damaged[table].add(name)
    if repair:
        lake.receipts.save(receipts[name] for name in set(unknown).union(*readable.values()))
        for table, files_by_participant in readable.items():
            table_files.replace(table, files_by_participant)
    notes = [f"Found rows of {first_few(unknown)} that have no receipts."] if unknown else []
    if damaged:
        whose = counted(len(set().union(*damaged.values())), "participant")
        notes.append(
            f"Found rows of {whose} lost or changed since egolake wrote them, in "
            f"{first_few(sorted(damaged))}."
        )
    return notes


def trust_stored_rows(table_files: TableFiles, steps: Sequence[Step], receipts: Receipts) -> None:
    """Records a participant's rows as intact, so that their steps may reuse them when redone."""
    for step in steps:
        for table in step.writes:
            by_file = _readable(table_files, table, receipts.participant_id)
            _mark_differences(step, table, receipts, by_file)
            receipts.rows[table] = combined(by_file.values())


def _with_changed_files(
    table_files: TableFiles, table: str, receipts: dict[str, Receipts]
) -> list[str]:
    """The participants who have lost a file, or whose files are not those in their receipts."""
    files = table_files.of(table)
    lost = by_participant(table_files.lake.table(table).lost(list(chain(*files.values()))))
    return [
        name
        for name, own in receipts.items()
        if name in lost or files_digest(files.get(name, ())) != own.file_digests.get(table, "")
    ]


def _mark_differences(
    step: Step, table: str, receipts: Receipts, by_file: dict[DataFile, Digests]
) -> bool:
    """Marks the units whose rows differ as pending. Returns whether any was not pending before."""
    receipts.file_digests[table] = files_digest(by_file)
    found, known = combined(by_file.values()), receipts.rows.setdefault(table, {})
    is_damaged = False
    for key in found.keys() | known.keys():
        if found.get(key) != known.get(key):
            day = date.fromisoformat(key) if step.grain == "day" and key != WHOLE else None
            is_damaged |= not receipts.is_pending(step.name, day)
            known.pop(key, None)
            receipts.record(step.name, day, PENDING)
    return is_damaged


def _readable(table_files: TableFiles, table: str, participant_id: str) -> dict[DataFile, Digests]:
    """The row digests of each of the participant's files that can be read."""
    stored, found = table_files.lake.table(table), {}
    for file in table_files.of(table).get(participant_id, []):
        with suppress(FileNotFoundError, DamagedFile):
            found[file] = day_digests(stored.scan([file]))
    return found
