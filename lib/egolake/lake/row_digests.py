"""Digests of rows, which depend neither on their order nor on how they are split over files."""

import zlib
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

WHOLE = "all"
"""The key for rows that have no day."""

Digests = dict[str, int]
"""The sum of the rows' hashes, by day or WHOLE."""
_BYTES_AT_ONCE = 2**22
"""Hashing takes many times the memory of what is hashed."""


def row_hashes(rows: pa.Table) -> np.ndarray:
    """A NULL adds nothing, so a new column leaves the hashes of earlier rows as they were."""
    total = np.zeros(len(rows), np.uint64)
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        step = 1 + len(rows) * _BYTES_AT_ONCE // (1 + column.nbytes)
        for at in range(0, len(rows), step):
            values = column.slice(at, step).combine_chunks()
            total[at : at + step] += _hashes(values, zlib.crc32(name.encode()))
    return pd.util.hash_array(total)


def day_digests(rows: pa.Table, hashes: np.ndarray | None = None) -> Digests:
    hashes = row_hashes(rows) if hashes is None else hashes
    days = rows["day"] if "day" in rows.column_names else pa.nulls(len(rows), pa.date32())
    by_day = pa.table({"day": days, "hash": hashes}).group_by("day", use_threads=False)
    sums = by_day.aggregate([("hash", "sum")]).to_pylist()  # Unsigned sums wrap around.
    return {str(row["day"] or WHOLE): row["hash_sum"] for row in sums}


def combined(parts: Iterable[Mapping[str, int]]) -> Digests:
    total: Digests = {}
    for part in parts:
        for key, value in part.items():
            total[key] = (total.get(key, 0) + value) % 2**64
    return total


def _hashes(values: pa.Array, salt: int | np.ndarray) -> np.ndarray:
    if values.null_count == len(values):
        return np.zeros(len(values), np.uint64)
    salted = _unsalted(values) + np.asarray(salt + 1).astype(np.uint64)
    return pd.util.hash_array(salted) * values.is_valid().to_numpy(zero_copy_only=False)


def _unsalted(values: pa.Array) -> np.ndarray:
    if pa.types.is_list(values.type):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy().astype(np.int64)
        ends = lengths.cumsum()
        positions = np.arange(lengths.sum()) - np.repeat(ends - lengths, lengths)
        sums = np.concatenate([np.zeros(1, np.uint64), _hashes(values.flatten(), positions)])
        sums = sums.cumsum()
        return _hash(sums[ends] - sums[ends - lengths])
    if pa.types.is_map(values.type):
        return _hash(np.array([repr(sorted(pairs or ())) for pairs in values.to_pylist()], object))
    # With a NULL among them, whole numbers would come as floats and hash differently.
    filled = values.fill_null(values.drop_null()[0]) if values.null_count else values
    if pa.types.is_string(values.type):  # Strings are slow to hash, and often repeated.
        encoded = filled.dictionary_encode()
        return _hash(encoded.dictionary.to_numpy(zero_copy_only=False))[encoded.indices.to_numpy()]
    return _hash(filled.to_numpy(zero_copy_only=False))


def _hash(values: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(values, categorize=False)
