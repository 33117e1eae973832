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


def row_hashes(rows: pa.Table) -> np.ndarray:
    """A NULL adds nothing, so a new column leaves the hashes of earlier rows as they were."""
    total = np.zeros(len(rows), np.uint64)
    for name in rows.column_names:
        total += _hashes(rows[name].combine_chunks(), zlib.crc32(name.encode()))
    return pd.util.hash_array(total)


def day_digests(rows: pa.Table, hashes: np.ndarray | None = None) -> Digests:
    hashes = row_hashes(rows) if hashes is None else hashes
    days = rows["day"] if "day" in rows.column_names else pa.nulls(len(rows))
    keys = pd.Series(days.cast(pa.string()).fill_null(WHOLE).to_numpy(zero_copy_only=False))
    return {str(key): int(hashes[at].sum()) for key, at in keys.groupby(keys).indices.items()}


def combined(parts: Iterable[Mapping[str, int]]) -> Digests:
    total: Digests = {}
    for part in parts:
        for key, value in part.items():
            total[key] = (total.get(key, 0) + value) % 2**64
    return total


def _hashes(values: pa.Array, salt: int | np.ndarray) -> np.ndarray:
    if values.null_count == len(values):
        return np.zeros(len(values), np.uint64)
    if pa.types.is_list(values.type):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy().astype(np.int64)
        ends = lengths.cumsum()
        positions = np.arange(lengths.sum()) - np.repeat(ends - lengths, lengths)
        sums = np.concatenate([np.zeros(1, np.uint64), _hashes(values.flatten(), positions)])
        sums = sums.cumsum()
        plain = sums[ends] - sums[ends - lengths]
    elif pa.types.is_map(values.type):
        texts = [repr(sorted(pairs or ())) for pairs in values.to_pylist()]
        plain = np.array(texts, object)
    else:
        # With a NULL among them, whole numbers would come as floats and hash differently.
        filled = values.fill_null(values.drop_null()[0]) if values.null_count else values
        plain = filled.to_numpy(zero_copy_only=False)
    salted = pd.util.hash_array(plain, categorize=False) + np.asarray(salt + 1).astype(np.uint64)
    return pd.util.hash_array(salted) * values.is_valid().to_numpy(zero_copy_only=False)
