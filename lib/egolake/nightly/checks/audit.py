"""Finds where the tables are not what the receipts say, and marks those units to be done again.

Each night compares only the names and sizes of files. Rows are read where those differ, so that
a compaction, which changes no row, redoes nothing.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from egolake.core.step import Step
from egolake.lake.parquet import DamagedFile, DataFile, read_files, scan_files, stored_sizes
from egolake.lake.receipts import PENDING, Receipts
from egolake.lake.row_digests import WHOLE, Digests, combined, day_digests
from egolake.nightly.running.table_files import FilesByParticipant, TableFiles, files_digest
from egolake.nightly.running.task_report import summarise_files
from egolake.nightly.summary import count, some


class Audit:
    def __init__(self, table_files: TableFiles, receipts: dict[str, Receipts]) -> None:
        self._table_files, self._lake, self._receipts = table_files, table_files.lake, receipts
        self._damaged: dict[str, set[str]] = {}
        self._unreceipted: set[str] = set()
        self._readable: dict[str, FilesByParticipant] = {}
        self._on_trust = {name for name, done in receipts.items() if not done.has_digests}

    def check(self, steps: Sequence[Step], repair: bool = False) -> list[str]:
        """Returns notes. Without `mend`, it changes only the receipts in memory."""
        for step in steps:
            for table in step.writes:
                suspects = self._suspects(table)
                if suspects and repair:
                    self._lake.table(table).adopt()
                    self._table_files.forget(table)
                for participant_id in suspects:
                    self._compare(step, table, self._receipts[participant_id])
        for receipts in self._receipts.values():
            receipts.has_digests = True
        if repair:
            changed = self._on_trust.union(*self._readable.values())
            self._lake.receipts.save(self._receipts[name] for name in changed)
            for table, readable in self._readable.items():
                self._table_files.replace(table, readable)
        return self._notes()

    def _suspects(self, table: str) -> list[str]:
        held = self._table_files.of(table)
        sizes = stored_sizes(self._lake.table(table).folder) if held else {}
        for name in held.keys() - self._receipts.keys():
            self._receipts[name] = Receipts(participant_id=name)
            self._unreceipted.add(name)
            # Unless the last run ended, the rows may be half of an unfinished step's.
            if not self._lake.is_half_updated():
                self._on_trust.add(name)
        return [
            name
            for name, receipts in self._receipts.items()
            if files_digest(held.get(name, ()), sizes) != receipts.seals.get(table, "")
        ]

    def _compare(self, step: Step, table: str, receipts: Receipts) -> None:
        name = receipts.participant_id
        by_file = self._digests(step, table, name)
        files = self._readable.setdefault(table, {})[name] = list(by_file)
        receipts.seals[table] = files_digest(files)
        if name in self._unreceipted and table == "files":
            summarise_files(read_files(self._lake.root, table, files)).record(receipts)
        found, known = combined(by_file.values()), receipts.rows.setdefault(table, {})
        for key in found.keys() | known.keys():
            if found.get(key) == known.get(key):
                continue
            day = date.fromisoformat(key) if step.grain == "day" else None
            known.pop(key, None)
            if name in self._on_trust and key in found:
                known[key] = found[key]
            elif name not in self._unreceipted and not receipts.is_pending(step.name, day):
                self._damaged.setdefault(table, set()).add(name)
            receipts.record(step.name, day, PENDING)

    def _digests(self, step: Step, table: str, participant_id: str) -> dict[DataFile, Digests]:
        """Of the files that can be read, and whose rows belong to units of the step."""
        contract, found = self._lake.table(table).contract, {}
        for file in self._table_files.of(table).get(participant_id, []):
            with suppress(FileNotFoundError, DamagedFile):
                digests = day_digests(scan_files(self._lake.root, contract, [file]))
                if step.grain != "day" or WHOLE not in digests:
                    found[file] = digests
        return found

    def _notes(self) -> list[str]:
        notes = []
        if self._unreceipted:
            notes.append(f"Found rows with no receipts, of {some(sorted(self._unreceipted))}.")
        if self._damaged:
            whose = count(len(set().union(*self._damaged.values())), "participant")
            notes.append(
                f"Found rows of {whose} lost or changed since egolake wrote them, in "
                f"{some(sorted(self._damaged))}."
            )
        return notes
