"""From rows of arrays to shuffled batches of tensors, by way of Parquet and Petastorm."""

from collections.abc import Iterable, Iterator, Mapping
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
from egolake.training.petastorm_reader import endless_reader
from egolake.training.task import Fitting

Batch = dict[str, torch.Tensor]

ROW_GROUP_ROWS, ROW_GROUP_BYTES = 512, 4_000_000
GROUPS_SHUFFLED = 8


@dataclass(frozen=True)
class Export:
    files: tuple[UPath, ...]
    """One for each worker."""
    n_rows: int
    group_rows: int
    shapes: dict[str, tuple[int, ...]]


def export_rows(rows: Iterable[Mapping[str, Any]], job: Fitting) -> Export:
    """A column must have one shape in all rows: pad series. Floats are stored in 32 bits."""
    rows = iter(rows)
    first = next(rows)
    shapes = {name: np.shape(value) for name, value in first.items()}
    row_bytes = 4 * sum(int(np.prod(shape)) for shape in shapes.values())
    group_rows = max(1, min(ROW_GROUP_ROWS, ROW_GROUP_BYTES // row_bytes))
    files = tuple(job.new_file(".parquet") for _ in range(job.workers))
    schema, n_rows = _table([first]).schema, 0
    with ExitStack() as stack:
        writers = [
            stack.enter_context(
                pq.ParquetWriter(
                    stack.enter_context(file.open("wb")),
                    schema,
                    use_dictionary=False,
                    write_statistics=False,
                )
            )
            for file in files
        ]
        for batch in batched(chain([first], rows), group_rows * len(files)):
            n_rows += len(batch)
            for worker, writer in enumerate(writers[: len(batch)]):
                writer.write_table(_table(batch[worker :: len(files)]))
    if n_rows < len(files):
        raise EgolakeError(f"{n_rows} training examples are too few for {len(files)} workers.")
    return Export(files, n_rows, group_rows, shapes)


@contextmanager
def endless_batches(
    export: Export, batch_size: int, seed: int, worker: int = 0
) -> Iterator[Iterator[Batch]]:
    """Endless, so that workers with unequal shares still take the same number of steps.

    The shuffle draws on torch's global generator.
    """
    from petastorm.pytorch import BatchedDataLoader

    # Petastorm yields empty batches from a buffer of one row.
    shuffled_rows = max(2, min(export.n_rows, GROUPS_SHUFFLED * export.group_rows))
    reader = endless_reader(export.files[worker], seed)
    with BatchedDataLoader(
        reader, batch_size, torch.tensor, shuffling_queue_capacity=shuffled_rows
    ) as loader:
        yield (
            {name: batch[name].reshape(-1, *shape) for name, shape in export.shapes.items()}
            for batch in loader
        )


def _table(rows: list[Mapping[str, Any]]) -> pa.Table:
    columns = {}
    for name in rows[0]:
        values = np.stack([np.ravel(row[name]) for row in rows])
        values = values.astype(np.float32 if values.dtype.kind == "f" else np.int64)
        offsets = np.arange(len(rows) + 1, dtype=np.int32) * values.shape[1]
        columns[name] = pa.ListArray.from_arrays(offsets, values.ravel())
    return pa.table(columns)
