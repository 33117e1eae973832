"""Helpers for arrays: times in seconds, runs without gaps, groups, and unit vectors."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def seconds_of(times: pd.Series) -> np.ndarray:
    """Seconds since 1970."""
    return pd.DatetimeIndex(times).as_unit("us").asi8 / 1e6


def split_at_gaps(seconds: np.ndarray, gap: float) -> list[np.ndarray]:
    """Positions of ascending times, in runs with no step longer than `gap`."""
    if not len(seconds):
        return []
    return np.split(np.arange(len(seconds)), np.flatnonzero(np.diff(seconds) > gap) + 1)


def groups_of(labels: np.ndarray) -> list[np.ndarray]:
    """Ascending positions of each label, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return [order[run] for run in split_at_gaps(labels[order], 0)]


def in_blocks(
    function: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray, size: int = 4096
) -> np.ndarray:
    """Applies a function of a matrix to `size` vectors at a time, which bounds its memory."""
    blocks = (vectors[first : first + size] for first in range(0, len(vectors), size))
    return np.concatenate([function(np.stack(list(block))) for block in blocks])


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to unit length, so that dot products are cosine similarities."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def stacked_unit_rows(vectors: np.ndarray) -> np.ndarray:
    """`unit_rows` of a column of vectors, in the memory of the result alone."""
    rows = np.stack(list(vectors))
    for at in range(0, len(rows), 1024):
        rows[at : at + 1024] = unit_rows(rows[at : at + 1024])
    return rows
