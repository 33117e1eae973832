"""The Parquet files under a Delta table, which executors read and write without opening its log."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow.fs import FileSelector, FileSystem, FSSpecHandler, LocalFileSystem, PyFileSystem
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.contracts import Contract, contracts
from egolake.lake.permissions import let_owner_read

_FORMAT = ds.ParquetFileFormat(page_checksum_verification=True)
# Arrow raises a plain OSError for a damaged page, as storage does when it fails.
_DAMAGED_PAGE = re.compile("CRC checksum|deserialize thrift|page header|corrupt", re.IGNORECASE)


class DamagedFile(EgolakeError):
    """A data file is not valid Parquet, or one of its pages fails its checksum."""


@dataclass(frozen=True, slots=True)
class DataFile:
    """A file of one version of a table."""

    path: str
    participant_id: str | None
    first_day: date | None = None
    last_day: date | None = None
    size_bytes: int = 0
    rows: int | None = None
    dayless_rows: int | None = None

    def may_hold(self, day: date | None) -> bool:
        if day is None or self.first_day is None or self.last_day is None:
            return True
        return self.first_day <= day <= self.last_day


def by_participant(files: Iterable[DataFile]) -> dict[str, list[DataFile]]:
    found = defaultdict(list)
    for file in files:
        found[str(file.participant_id)].append(file)
    return dict(found)


def as_frame(rows: pa.Table) -> pd.DataFrame:
    return rows.to_pandas(
        maps_as_pydicts="strict", coerce_temporal_nanoseconds=True, use_threads=False
    )


def scan_files(
    root: UPath,
    table: str | Contract,
    files: Sequence[DataFile],
    columns: Sequence[str] | None = None,
    days: Collection[date] | None = None,
) -> pa.Table:
    """The files' rows as they are stored. `days` narrows only a table that has days."""
    contract = contracts()[table] if isinstance(table, str) else table
    on_those_days = None
    if days is not None and "day" in contract.columns:
        files = [file for file in files if any(map(file.may_hold, days))]
        on_those_days = pc.field("day").isin(pa.array(list(days), pa.date32()))
    dataset = ds.FileSystemDataset.from_paths(
        [file.path for file in files],
        schema=contract.arrow,
        format=_FORMAT,
        filesystem=_arrow_filesystem(root),
        partitions=[
            pc.field("participant_id") == file.participant_id
            if file.participant_id is not None
            else pc.scalar(True)
            for file in files
        ],
    )
    with _naming_damage(contract):
        wanted = list(columns or contract.columns)
        return dataset.to_table(wanted, on_those_days, fragment_readahead=1, use_threads=False)


def stream_file(
    root: UPath, contract: Contract, file: DataFile, columns: list[str]
) -> Iterator[pa.RecordBatch]:
    """A file's rows as they are stored, a few at a time, however large the file is."""
    with _naming_damage(contract), _arrow_filesystem(root).open_input_file(file.path) as source:
        reader = pq.ParquetFile(
            source, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
        )
        yield from reader.iter_batches(group_rows(contract), columns=columns, use_threads=False)


@contextmanager
def _naming_damage(contract: Contract) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        if isinstance(error, OSError) and not _DAMAGED_PAGE.search(str(error)):
            raise
        raise DamagedFile(
            f"A file of the table {contract.name} is damaged; `egolake maintain` and then "
            f"`egolake run` rebuild it, or say what to restore. {error}"
        ) from error


def write_file(folder: UPath, contract: Contract, rows: pa.Table) -> DataFile:
    """Writes one participant's rows into a table's folder. A commit must then add the file."""
    participant_id = None
    if contract.is_partitioned:
        participant_id = rows["participant_id"][0].as_py()
        folder = participant_folder(folder, participant_id)
        rows = rows.drop_columns("participant_id")
    # A retried task may overlap its first attempt, so each attempt has its own file.
    path = folder / f"{uuid4().hex}.parquet"
    if not is_remote(folder):
        path.parent.mkdir(exist_ok=True)  # Fails on an executor that has not mounted the lake.
    with path.open("wb") as file:
        pq.write_table(
            rows,
            file,
            row_group_size=group_rows(contract),
            use_dictionary=[name for name, c in contract.columns.items() if c.type == "string"],
            write_statistics=["day"],
            write_page_checksum=True,
        )
        size = file.tell()
    let_owner_read(path)
    days = rows["day"] if "day" in contract.columns else pa.nulls(len(rows), pa.date32())
    span = pc.min_max(days).as_py()
    return DataFile(
        path.path, participant_id, span["min"], span["max"], size, len(rows), days.null_count
    )


def participant_folder(table_folder: UPath, participant_id: str) -> UPath:
    return table_folder / f"participant_id={quote(participant_id, safe='')}"


def group_rows(contract: Contract) -> int:
    """Small row groups let a task read one day of a file that holds many."""
    return 256 if any(c.sensitive == "image" for c in contract.columns.values()) else 8192


def stored_sizes(folder: UPath) -> dict[str, int]:
    """The size of everything that storage has under a folder, by path."""
    everything = FileSelector(folder.path, allow_not_found=True, recursive=True)
    return {file.path: file.size for file in _arrow_filesystem(folder).get_file_info(everything)}


def _arrow_filesystem(root: UPath) -> FileSystem:
    return PyFileSystem(FSSpecHandler(root.fs)) if is_remote(root) else LocalFileSystem()
