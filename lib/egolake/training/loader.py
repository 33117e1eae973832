"""Writes training rows to Parquet, and reads them back through Petastorm as shuffled batches."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.training.examples import batched
from egolake.training.petastorm_reader import open_reader
from egolake.training.task import TrainingJob

Batch = dict[str, torch.Tensor]

ROW_GROUP_ROWS, ROW_GROUP_BYTES = 512, 4_000_000
GROUPS_SHUFFLED = 8


@dataclass(frozen=True)
class RowFiles:
    """Training rows that have been written to Parquet files."""

    files: tuple[UPath, ...]
    """One for each worker."""
    n_rows: int
    group_rows: int
    shapes: dict[str, tuple[int, ...]]

    def n_batches(self, batch_size: int) -> int:
        """The batches in one pass. `batch_size` is summed over workers, and each needs a row."""
        return min(-(-self.n_rows // batch_size), self.n_rows // len(self.files))


def write_rows(rows: Iterable[Mapping[str, Any]], job: TrainingJob) -> RowFiles:
    """Writes the rows, with floats in 32 bits. Pad series, so that each column has one shape."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        raise EgolakeError(
            "No labelled example has all the features that this configuration learns from; choose "
            "another --configuration."
        )
    shapes = {name: np.shape(value) for name, value in first.items()}
    row_bytes = 4 * sum(int(np.prod(shape)) for shape in shapes.values())
    group_rows = max(1, min(ROW_GROUP_ROWS, ROW_GROUP_BYTES // row_bytes))
    files = tuple(job.folder / f"{uuid.uuid4().hex}.parquet" for _ in range(job.workers))
    schema, n_rows = _table([first]).schema, 0
    with ExitStack() as stack:
        sinks = [stack.enter_context(file.open("wb")) for file in files]
        options = {"use_dictionary": False, "write_statistics": False}
        writers = [stack.enter_context(pq.ParquetWriter(s, schema, **options)) for s in sinks]
        for batch in batched(chain([first], rows), group_rows * len(files)):
            n_rows += len(batch)
            for worker, writer in enumerate(writers[: len(batch)]):
                writer.write_table(_table(batch[worker :: len(files)]))
    if n_rows < len(files):
        raise EgolakeError(f"{n_rows} training examples are too few for {len(files)} workers.")
    return RowFiles(files, n_rows, group_rows, shapes)


@contextmanager
def open_batches(
    rows: RowFiles, batch_size: int, seed: int, worker: int = 0, is_shuffled: bool = True
) -> Iterator[Callable[[], Iterator[Batch]]]:
    """Yields a function, each call of which iterates once over this worker's rows, in batches.

    Batch sizes are evened out, so that all workers take the same number of steps and no step
    is based on a few left-over rows. Shuffling uses torch's global random generator.
    """
    from petastorm.pytorch import BatchedDataLoader

    n_rows = len(range(worker, rows.n_rows, len(rows.files)))
    n_batches = rows.n_batches(batch_size)
    sizes = [len(range(at, n_rows, n_batches)) for at in range(n_batches)]
    # Petastorm yields empty batches from a buffer of one row.
    buffer = max(2, min(n_rows, GROUPS_SHUFFLED * rows.group_rows)) if is_shuffled else 0

    def one_pass() -> Iterator[Batch]:
        if reader.last_row_consumed:
            reader.reset()
        loader = BatchedDataLoader(reader, sizes[0], torch.tensor, shuffling_queue_capacity=buffer)
        for batch in _rebatched(loader, sizes):
            yield {name: batch[name].reshape(-1, *shape) for name, shape in rows.shapes.items()}

    with open_reader(rows.files[worker], seed, is_shuffled) as reader:
        yield one_pass


def _rebatched(batches: Iterable[Batch], sizes: list[int]) -> Iterator[Batch]:
    rest: Batch = {}
    wanted = deque(sizes)
    for batch in batches:
        rest = {name: torch.cat([rest[name], batch[name]]) for name in rest} or batch
        while wanted and n_rows_of(rest) >= wanted[0]:
            size = wanted.popleft()
            yield {name: column[:size] for name, column in rest.items()}
            rest = {name: column[size:] for name, column in rest.items()}


def n_rows_of(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def _table(rows: list[Mapping[str, Any]]) -> pa.Table:
    columns = {}
    for name in rows[0]:
        values = np.stack([np.ravel(row[name]) for row in rows])
        values = values.astype(np.float32 if values.dtype.kind == "f" else np.int64)
        offsets = np.arange(len(rows) + 1, dtype=np.int32) * values.shape[1]
        columns[name] = pa.ListArray.from_arrays(offsets, values.ravel())
    return pa.table(columns)
