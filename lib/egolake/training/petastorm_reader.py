"""Petastorm's batch reader on current pyarrow and NumPy.

Petastorm is unmaintained and uses names that both have removed. They are put back inside
Petastorm's own modules only; pyarrow and NumPy are left as they were found.
"""

import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem
from upath import UPath


class _Overlay:
    """Stands in for a module, with some attributes added or replaced."""

    def __init__(self, module: types.ModuleType, **extra: Any) -> None:
        self.__dict__.update(extra, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


class _Piece:
    """Replaces pyarrow's ParquetDatasetPiece: one row group of a file."""

    def __init__(
        self,
        path: str,
        open_file_func: Callable,
        row_group: int | None = None,
        partition_keys: tuple = (),
    ) -> None:
        self.path, self._open = path, open_file_func
        self.row_group, self.partition_keys = row_group, partition_keys

    def get_metadata(self) -> pq.FileMetaData:
        with self._open(self.path) as file:
            return pq.read_metadata(file)

    def read(self, columns: set[str], partitions: None = None) -> pa.Table:
        with self._open(self.path) as file:
            return pq.ParquetFile(file).read_row_group(
                self.row_group, columns=sorted(columns), use_threads=False
            )


class _Dataset:
    """Replaces pyarrow's legacy ParquetDataset."""

    metadata = common_metadata = partitions = None

    def __init__(self, paths: list[str], filesystem: Any, **_unused: Any) -> None:
        self.paths, self.fs = paths, filesystem
        self.pieces = [_Piece(path, filesystem.open) for path in paths]


class _Ventilator:
    """Hands out row groups. Petastorm's thread reshuffles while it waits, defeating the seed."""

    def __init__(
        self,
        ventilate: Callable,
        items: list,
        randomize_item_order: bool,
        random_seed: int,
        **_unused: Any,
    ) -> None:
        self._ventilate, self._items, self._is_shuffled = ventilate, items, randomize_item_order
        self._random = np.random.default_rng(random_seed)

    def start(self) -> None:
        """Hands out one whole pass. The pool reads each row group only when it is asked for."""
        order = self._random.permutation if self._is_shuffled else np.arange
        for at in order(len(self._items)):
            self._ventilate(**self._items[at])

    reset = start

    def completed(self) -> bool:
        return True

    def processed_item(self) -> None:
        pass

    stop = processed_item


def _import_petastorm() -> None:
    removed: dict[str, Any] = {
        "pyarrow.hdfs": types.SimpleNamespace(HadoopFileSystem=type("HadoopFileSystem", (), {})),
        "pyarrow.filesystem": types.SimpleNamespace(LocalFileSystem=LocalFileSystem),
    }
    sys.modules.update(removed)
    try:
        with warnings.catch_warnings(action="ignore"):
            from petastorm import arrow_reader_worker, fs_utils, reader, unischema
            from petastorm.etl import dataset_metadata
    finally:
        for name in removed:
            del sys.modules[name]
    # A file's path is handed over whole, since Petastorm would cut a URL at `#` or `;`.
    fs_utils.get_dataset_path = lambda url: bytes.fromhex(url.path.lstrip("/")).decode()
    reader.ConcurrentVentilator = _Ventilator
    for module in (reader, arrow_reader_worker, dataset_metadata):
        module.pq = _Overlay(pq, ParquetDataset=_Dataset, ParquetDatasetPiece=_Piece)
    for module in (unischema, arrow_reader_worker):
        module.np = _Overlay(np, unicode_=np.str_, string_=np.bytes_)


_import_petastorm()


def open_reader(file: UPath, seed: int, is_shuffled: bool) -> Any:
    """Gives each row group once, and again after a `reset`. Its process pool does not work."""
    from petastorm import make_batch_reader

    return make_batch_reader(
        [f"file:///{file.path.encode().hex()}"],
        filesystem=file.fs,
        reader_pool_type="dummy",
        shuffle_row_groups=is_shuffled,
        seed=seed,
    )
