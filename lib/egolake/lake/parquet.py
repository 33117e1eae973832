"""The Parquet files under a Delta table, which executors read and stage without opening its log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow.fs import FileSystem, FSSpecHandler, LocalFileSystem, PyFileSystem
from upath import UPath

from egolake.core.locations import is_remote
from egolake.lake.contracts import contracts


@dataclass(frozen=True)
class DataFile:
    """A file of one version of a table."""

    path: str
    participant_id: str | None
    first_day: date | None = None
    last_day: date | None = None

    def may_hold(self, day: date | None) -> bool:
        if day is None or self.first_day is None or self.last_day is None:
            return True
        return self.first_day <= day <= self.last_day


def read_files(
    root: UPath,
    table: str,
    files: Sequence[DataFile],
    columns: Sequence[str] | None = None,
    day: date | None = None,
) -> pd.DataFrame:
    return scan_files(root, table, files, columns, day).to_pandas(
        maps_as_pydicts="strict", coerce_temporal_nanoseconds=True, use_threads=False
    )


def scan_files(
    root: UPath,
    table: str,
    files: Sequence[DataFile],
    columns: Sequence[str] | None = None,
    day: date | None = None,
) -> pa.Table:
    """The files' rows in key order. `day` narrows only a table that has days."""
    contract = contracts()[table]
    wanted = list(columns or contract.columns)
    scanned = list(dict.fromkeys([*wanted, *contract.key]))
    files = [file for file in files if file.may_hold(day)]
    dataset = ds.FileSystemDataset.from_paths(
        [file.path for file in files],
        schema=contract.arrow,
        format=ds.ParquetFileFormat(),
        filesystem=_arrow_filesystem(root),
        partitions=[
            pc.field("participant_id") == file.participant_id
            if file.participant_id is not None
            else pc.scalar(True)
            for file in files
        ],
    )
    same_day = pc.field("day") == day if day and "day" in contract.columns else None
    rows = dataset.to_table(columns=scanned, filter=same_day, use_threads=False)
    return rows.sort_by([(name, "ascending") for name in contract.key]).select(wanted)


def stage(rows: pa.Table, path: UPath) -> None:
    """Writes rows that wait for their commit."""
    with path.open("wb") as file:
        pq.write_table(rows, file, use_dictionary=False, row_group_size=1024)


def read_staged(table: str, paths: Sequence[UPath]) -> pa.RecordBatchReader:
    schema = contracts()[table].arrow

    def batches() -> Iterator[pa.RecordBatch]:
        for path in paths:
            with path.open("rb") as file:
                for batch in pq.ParquetFile(file).iter_batches(1024, use_threads=False):
                    yield batch.cast(schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _arrow_filesystem(root: UPath) -> FileSystem:
    return PyFileSystem(FSSpecHandler(root.fs)) if is_remote(root) else LocalFileSystem()
