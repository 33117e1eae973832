"""Delta tables through delta-rs, which commits in milliseconds where Spark takes seconds."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from functools import cached_property
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import CommitProperties, DeltaTable, WriterProperties, write_deltalake
from deltalake.transaction import AddAction, RemoveAction
from upath import UPath

from egolake.lake.commits import commit
from egolake.lake.contracts import Contract
from egolake.lake.parquet import DamagedFile, DataFile, group_rows, scan_files, write_file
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


def is_partitioned(contract: Contract) -> bool:
    return "participant_id" in contract.key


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
            partition_by=["participant_id"] if is_partitioned(self.contract) else None,
            description=f"One row per {self.contract.grain}",
            configuration={**statistics, "delta.checkpointInterval": "20"},
        )

    def version(self) -> int:
        """Read from the names of the log's files, which is much faster than opening the table."""
        names = names_in(self.folder / "_delta_log")
        commits = [int(name[:20]) for name in names if re.fullmatch(r"\d{20}\.json", name)]
        return max(commits) if commits else self._open().version()

    def files(self, version: int | None = None) -> list[DataFile]:
        return self._files(self._open(version))

    def _files(self, table: DeltaTable) -> list[DataFile]:
        actions = pa.table(table.get_add_actions(flatten=True))
        paths = [f"{self._prefix}{unquote(path)}" for path in actions["path"].to_pylist()]
        fields = [
            actions[name].to_pylist() if name in actions.column_names else [None] * len(paths)
            for name in _FILE_FIELDS
        ]
        return list(map(DataFile, paths, *fields))

    def append(self, rows: pa.Table) -> None:
        if not is_partitioned(self.contract):
            self.watermarks.enter(
                lambda table, properties: write_deltalake(
                    table, rows, mode="append", commit_properties=properties
                )
            )
            return
        # delta-rs's own writer adds no page checksums.
        owners = rows["participant_id"]
        added = [
            write_file(self.folder, self.contract, rows.filter(pc.equal(owners, owner)))
            for owner in owners.unique()
        ]
        self.watermarks.enter(
            lambda table, properties: _act(table, self._actions([], added), properties)
        )

    def replace(self, units: Collection[Unit], rows: pa.Table) -> None:
        """One commit, after which the units hold exactly these rows."""
        commit(
            self.folder,
            lambda table, properties: write_deltalake(
                table,
                rows,
                mode="overwrite",
                predicate=_predicate(units),
                writer_properties=self._layout(),
                commit_properties=properties,
            ),
        )

    def swap(self, removed: Collection[DataFile], added: Collection[DataFile]) -> None:
        """Removes and adds files in one commit. The added files are in the folder already."""
        if actions := self._actions(removed, added):
            commit(self.folder, lambda table, properties: _act(table, actions, properties))

    def without(self, file: DataFile, days: Collection[date]) -> list[DataFile]:
        """The file without these days' rows: the file itself, a filtered copy, or nothing."""
        if not any(map(file.may_hold, days)):
            return [file]
        if file.first_day and file.first_day == file.last_day and not file.dayless_rows:
            return []
        held = scan_files(self.folder, self.contract, [file], ["day"])["day"]
        stays = pc.invert(pc.is_in(held, pa.array(list(days), pa.date32())))
        if pc.all(stays).as_py():
            return [file]
        if not pc.any(stays).as_py():
            return []
        rows = scan_files(self.folder, self.contract, [file]).filter(stays)
        return [write_file(self.folder, self.contract, rows.sort_by("day"))]

    def update(self, removed: pa.Table, added: pa.Table) -> None:
        """Exchanges rows by key in one commit, and leaves alone whatever else changes meanwhile."""
        old_keys, new_keys = (
            list(zip(*rows.select(self.contract.key).to_pydict().values(), strict=True))
            for rows in (removed, added)
        )
        stored, staying = set(old_keys), set(new_keys)
        gone = removed.filter(pa.array([key not in staying for key in old_keys], pa.bool_()))
        actions = ["update" if key in stored else "insert" for key in new_keys]
        source = pa.concat_tables([added, gone]).append_column(
            "action", pa.array(actions + ["delete"] * len(gone))
        )
        values = {name: f"new.`{name}`" for name in added.column_names}

        # delta-rs logs the range of a plainly compared column, and the log outlives an erasure.
        matches = [
            f"old.{name} = new.{name}"
            if name == "participant_id"
            else f"concat(old.`{name}`, '.') = concat(new.`{name}`, '.')"
            for name in self.contract.key
        ]

        def merge(table: DeltaTable, properties: CommitProperties) -> None:
            merger = table.merge(
                source,
                " AND ".join(matches),
                source_alias="new",
                target_alias="old",
                writer_properties=self._layout(),
                commit_properties=properties,
            )
            merger.when_matched_delete("new.action = 'delete'").when_matched_update(values)
            merger.when_not_matched_insert(values, "new.action = 'insert'").execute()

        commit(self.folder, merge)

    def delete(self, matching: Mapping[str, Collection[str]]) -> None:
        clauses = [_among(column, map(_quoted, values)) for column, values in matching.items()]

        def delete(table: DeltaTable, properties: CommitProperties) -> None:
            table.delete(" AND ".join(clauses), commit_properties=properties)

        # An erasure needs no watermark, since it is repeated if the table is restored.
        if matching.keys() == {"participant_id"}:
            commit(self.folder, delete)
        else:
            self.watermarks.enter(delete)

    def compact(self) -> int:
        """Merges each participant's small files, and returns how many fewer there are."""

        def merge(table: DeltaTable, properties: CommitProperties) -> int:
            unknown_columns = {field.name for field in table.schema().fields}.difference(
                self.contract.columns
            )
            if unknown_columns or not is_partitioned(self.contract):
                counts = table.optimize.compact(commit_properties=properties)
                return int(counts["numFilesRemoved"] - counts["numFilesAdded"])
            # delta-rs's own compaction would drop the page checksums.
            removed, added = [], []
            for group in _mergeable(self._files(table)):
                rows = scan_files(self.folder, self.contract, group, in_order=False)
                by_day = rows.sort_by("day") if "day" in self.contract.columns else rows
                added += [write_file(self.folder, self.contract, by_day)] if len(rows) else []
                removed += group
            if removed:
                _act(table, self._actions(removed, added, changes_rows=False), properties)
            return len(removed) - len(added)

        return commit(self.folder, merge)

    def unreadable_files(self) -> list[DataFile]:
        """Reads every file, and returns those that are missing or damaged."""
        unreadable = []
        for file in self.files():
            try:
                scan_files(self.folder, self.contract, [file], in_order=False)
            except (DamagedFile, FileNotFoundError):
                unreadable.append(file)
        return unreadable

    def adopt(self) -> None:
        """Renames any file that Spark wrote and that delta-rs could not remove by its name."""
        commit(self.folder, lambda table, properties: None)

    def stamp(self) -> None:
        """Sets a watermark, so that a loss of the table's present rows will be noticed."""
        self.watermarks.enter(lambda table, properties: _act(table, [], properties))

    def folders_of(self, participant_id: str) -> list[UPath]:
        """Where every version's files of a participant are."""
        name = f"participant_id={participant_id}"
        return [folder for folder in self.folder.iterdir() if unquote(folder.name) == name]

    def _actions(
        self, removed: Collection[DataFile], added: Collection[DataFile], changes_rows: bool = True
    ) -> list[AddAction | RemoveAction]:
        now = time.time_ns() // 10**6
        return [
            RemoveAction(self._name(file), changes_rows, now, file.size_bytes, _partition(file))
            for file in removed
        ] + [
            AddAction(
                self._name(file), file.size_bytes, _partition(file), now, changes_rows, _stats(file)
            )
            for file in added
        ]

    def _open(self, version: int | None = None) -> DeltaTable:
        return DeltaTable(str(self.folder), version=version)

    @cached_property
    def _prefix(self) -> str:
        return f"{self.folder.path}/"

    def _name(self, file: DataFile) -> str:
        return file.path.removeprefix(self._prefix)

    def _layout(self) -> WriterProperties:
        return WriterProperties(max_row_group_size=group_rows(self.contract), compression="SNAPPY")


def _mergeable(files: Iterable[DataFile]) -> Iterator[list[DataFile]]:
    """Groups of two or more files of one participant, in order of day, that fit in one file."""
    groups: dict[str | None, list[list[DataFile]]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.first_day or date.min):
        own = groups[file.participant_id]
        if not own or sum(each.size_bytes for each in [*own[-1], file]) > MERGED_BYTES:
            own.append([])
        own[-1].append(file)
    return (group for own in groups.values() for group in own if len(group) > 1)


def _act(
    table: DeltaTable, actions: list[AddAction | RemoveAction], properties: CommitProperties
) -> None:
    partitions = table.metadata().partition_columns
    table.create_write_transaction(
        actions, "append", table.schema(), partitions, commit_properties=properties
    )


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


def _predicate(units: Collection[Unit]) -> str:
    """SQL that matches exactly these units, all of one grain. IN lists plan faster than ORs."""
    clauses = [_among("participant_id", (_quoted(participant) for participant, _ in units))]
    if days := [day for _, day in units if day]:
        keys = (_quoted(f"{participant}/{day}") for participant, day in units)
        clauses += [
            f"day >= DATE '{min(days)}' AND day <= DATE '{max(days)}'",
            _among("concat(participant_id, '/', CAST(day AS STRING))", keys),
        ]
    return " AND ".join(clauses)


def _among(expression: str, literals: Iterable[str]) -> str:
    return f"{expression} IN ({', '.join(sorted(set(literals)))})"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
