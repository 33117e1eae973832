"""Delta tables through delta-rs, which commits in milliseconds where Spark takes seconds.

egolake writes every data file itself, and delta-rs commits their names. Its own writers would add
no page checksums, and would copy values into the log, where they outlive an erasure.
"""

import json
import posixpath
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import CommitProperties, DeltaTable
from deltalake.transaction import AddAction, RemoveAction
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.commits import Change, commit
from egolake.lake.contracts import Contract
from egolake.lake.failures import reporting_full_disk
from egolake.lake.parquet import (
    DamagedFile,
    DataFile,
    as_frame,
    scan_files,
    stored_sizes,
    write_file,
)
from egolake.lake.storage import names_in
from egolake.lake.watermarks import Watermarks

Unit = tuple[str, date | None]
"""A participant's day, or the whole participant."""
MERGED_BYTES = 64 * 2**20
"""The largest file that compaction makes. Its rows are in memory together."""
_FILE_FIELDS = (
    "partition.participant_id",
    "min.day",
    "max.day",
    "size_bytes",
    "num_records",
    "null_count.day",
)


class Table:
    """One Delta table. Each of its data files holds one participant's rows."""

    def __init__(self, folder: UPath, contract: Contract) -> None:
        self.folder, self.contract, self.watermarks = folder, contract, Watermarks(folder)

    def exists(self) -> bool:
        return DeltaTable.is_deltatable(str(self.folder))

    def create(self) -> None:
        if self.exists():
            return
        # Column minima and maxima go into the log, where they would outlive an erasure.
        statistics = (
            {"delta.dataSkippingStatsColumns": "day"}
            if "day" in self.contract.columns
            else {"delta.dataSkippingNumIndexedCols": "0"}
        )
        DeltaTable.create(
            str(self.folder),
            self.contract.arrow,
            mode="ignore",
            partition_by=["participant_id"] if self.contract.is_partitioned else None,
            description=f"One row per {self.contract.grain}",
            configuration={**statistics, "delta.checkpointInterval": "20"},
        )

    def version(self) -> int:
        """Read from the names of the log's files, which is much faster than opening the table."""
        names = names_in(self.folder / "_delta_log")
        commits = [int(name[:20]) for name in names if re.fullmatch(r"\d{20}\.json", name)]
        return max(commits) if commits else self._open().version()

    def files(
        self, version: int | None = None, participant_id: str | None = None
    ) -> list[DataFile]:
        files = self._files(self._open(version))
        return [file for file in files if participant_id in (None, file.participant_id)]

    def scan(
        self,
        files: Sequence[DataFile],
        columns: Sequence[str] | None = None,
        days: Collection[date] | None = None,
    ) -> pa.Table:
        return scan_files(self.folder, self.contract, files, columns, days)

    def read(
        self,
        files: Sequence[DataFile],
        columns: Sequence[str] | None = None,
        days: Collection[date] | None = None,
    ) -> pd.DataFrame:
        """The files' rows in key order. They are sorted as a frame, which copies no vector."""
        wanted = list(columns or self.contract.columns)
        rows = self.scan(files, list(dict.fromkeys([*wanted, *self.contract.key])), days)
        order = pc.sort_indices(rows, self.contract.sort_keys)
        frame = as_frame(rows.select(wanted))
        del rows
        pa.default_memory_pool().release_unused()
        return frame.take(order.to_numpy().astype(int)).reset_index(drop=True)

    def lost(self, files: Collection[DataFile]) -> set[DataFile]:
        """Those of the files that storage lacks, or has with another size than the log gives."""
        if not files:
            return set()
        folder = posixpath.commonpath([posixpath.dirname(self._name(file)) for file in files])
        sizes = stored_sizes(self.folder / folder)  # For one participant, it lists only theirs.
        return {file for file in files if sizes.get(file.path) != file.size_bytes}

    def intact_files(self, participant_id: str | None = None) -> list[DataFile]:
        files = self.files(participant_id=participant_id)
        lost = self.lost(files)
        return [file for file in files if file not in lost]

    def unreadable_files(self) -> list[DataFile]:
        """Reads every file, and returns those that are missing or damaged."""
        unreadable = []
        for file in self.files():
            try:
                self.scan([file])
            except (DamagedFile, FileNotFoundError):
                unreadable.append(file)
        return unreadable

    def write(self, rows: pa.Table) -> list[DataFile]:
        """Writes a file for each participant. A commit must then add the files."""
        parts = [rows] if len(rows) else []
        if self.contract.is_partitioned:
            owners = rows["participant_id"]
            parts = [rows.filter(pc.equal(owners, owner)) for owner in owners.unique()]
        with reporting_full_disk(self.folder.parent.parent):
            return [write_file(self.folder, self.contract, part) for part in parts]

    def append(self, rows: pa.Table) -> None:
        self.watermarks.commit(self._change([], self.write(rows)))

    def replace(self, participant_ids: Collection[str], rows: pa.Table) -> None:
        """One commit, which removes all rows of these participants and adds the given rows."""
        added = self.write(rows)

        def change(table: DeltaTable, properties: CommitProperties) -> None:
            self._change(self._files_of(table, participant_ids), added)(table, properties)

        self.watermarks.commit(change)

    def rewrite(
        self, participant_ids: Collection[str], edit: Callable[[pa.Table], pa.Table], is_entry: bool
    ) -> None:
        """Replaces the participants' rows by `edit(rows)`. It is safe beside other writers.

        `is_entry` says that a person made the change, so that no run could make it again.
        """

        def change(table: DeltaTable, properties: CommitProperties) -> None:
            if unknown := self._unknown_columns(table):
                raise self.conflict(f"its column {min(unknown)} is not in the contract")
            files = self._files_of(table, participant_ids)
            self._change(files, self.write(edit(self.scan(files))))(table, properties)

        if is_entry:
            self.watermarks.commit(change)
        else:
            commit(self.folder, change)

    def replace_files(self, removed: Collection[DataFile], added: Collection[DataFile]) -> None:
        """Removes and adds files in one commit. The added files are in the folder already."""
        if removed or added:
            commit(self.folder, self._change(removed, added))

    def without(self, file: DataFile, days: Collection[date]) -> list[DataFile]:
        """The file without these days' rows: the file itself, a filtered copy, or nothing."""
        if not any(map(file.may_hold, days)):
            return [file]
        if file.first_day and file.first_day == file.last_day and not file.dayless_rows:
            return []
        held = self.scan([file], ["day"])["day"]
        stays = pc.invert(pc.is_in(held, pa.array(list(days), pa.date32())))
        if pc.all(stays).as_py():
            return [file]
        if not pc.any(stays).as_py():
            return []
        return self.write(self.scan([file]).filter(stays).sort_by("day"))

    def delete_participant(self, participant_id: str) -> None:
        """It sets no watermark, since an erasure is repeated if the table is restored."""
        predicate = "participant_id = '" + participant_id.replace("'", "''") + "'"
        commit(self.folder, lambda table, given: table.delete(predicate, commit_properties=given))

    def compact(self) -> int:
        """Merges each participant's small files, and returns how many fewer there are."""

        def merge(table: DeltaTable, properties: CommitProperties) -> int:
            if self._unknown_columns(table):  # The merged files would lack them.
                return 0
            removed, added = [], []
            for group in _mergeable(self._files(table)):
                rows = self.scan(group)
                added += self.write(rows.sort_by("day") if "day" in self.contract.columns else rows)
                removed += group
            if removed:
                self._change(removed, added, changes_rows=False)(table, properties)
            return len(removed) - len(added)

        return commit(self.folder, merge)

    def set_watermark(self) -> None:
        """So that a loss of the table's present rows will be noticed."""
        self.watermarks.commit(self._change([], []))

    def conflict(self, cause: str) -> EgolakeError:
        return EgolakeError(
            f"The table {self.folder} cannot be written: {cause}. Restore it, or use the egolake "
            "that changed it."
        )

    def folders_of(self, participant_id: str) -> list[UPath]:
        """Where every version's files of a participant are."""
        name = f"participant_id={participant_id}"
        return [folder for folder in self.folder.iterdir() if unquote(folder.name) == name]

    def _files(self, table: DeltaTable) -> list[DataFile]:
        actions = pa.table(table.get_add_actions(flatten=True))
        paths = [f"{self._prefix}{unquote(path)}" for path in actions["path"].to_pylist()]
        fields = [
            actions[name].to_pylist() if name in actions.column_names else [None] * len(paths)
            for name in _FILE_FIELDS
        ]
        return list(map(DataFile, paths, *fields))

    def _files_of(self, table: DeltaTable, participant_ids: Collection[str]) -> list[DataFile]:
        return [file for file in self._files(table) if file.participant_id in participant_ids]

    def _unknown_columns(self, table: DeltaTable) -> set[str]:
        return {field.name for field in table.schema().fields}.difference(self.contract.columns)

    def _change(
        self, removed: Collection[DataFile], added: Collection[DataFile], changes_rows: bool = True
    ) -> Change[None]:
        now = time.time_ns() // 10**6
        actions = [
            RemoveAction(self._name(file), changes_rows, now, file.size_bytes, _partition(file))
            for file in removed
        ] + [
            AddAction(
                self._name(file), file.size_bytes, _partition(file), now, changes_rows, _stats(file)
            )
            for file in added
        ]
        return lambda table, properties: table.create_write_transaction(
            actions,
            "append",
            table.schema(),
            table.metadata().partition_columns,
            commit_properties=properties,
        )

    def _open(self, version: int | None = None) -> DeltaTable:
        return DeltaTable(str(self.folder), version=version)

    @cached_property
    def _prefix(self) -> str:
        return f"{self.folder.path}/"

    def _name(self, file: DataFile) -> str:
        return file.path.removeprefix(self._prefix)


def days_by_participant(units: Iterable[Unit]) -> dict[str, list[date]]:
    """A unit that is a whole participant is left out."""
    days = defaultdict(list)
    for participant_id, day in units:
        if day:
            days[participant_id].append(day)
    return days


def _mergeable(files: Iterable[DataFile]) -> Iterator[list[DataFile]]:
    """Groups of two or more files of one participant, in order of day, that fit in one file."""
    groups: dict[str | None, list[list[DataFile]]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.first_day or date.min):
        own = groups[file.participant_id]
        if not own or sum(each.size_bytes for each in [*own[-1], file]) > MERGED_BYTES:
            own.append([])
        own[-1].append(file)
    return (group for own in groups.values() for group in own if len(group) > 1)


def _partition(file: DataFile) -> dict[str, str | None]:
    return {} if file.participant_id is None else {"participant_id": file.participant_id}


def _stats(file: DataFile) -> str:
    stats: dict[str, object] = {"numRecords": file.rows}
    if file.first_day:
        stats |= {
            "minValues": {"day": str(file.first_day)},
            "maxValues": {"day": str(file.last_day)},
            "nullCount": {"day": file.dayless_rows},
        }
    return json.dumps(stats)
