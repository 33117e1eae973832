"""Statistics of rows that arrive in parts, in memory that does not grow with their number."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from egolake.training.examples import batched

PARTS_PER_PRODUCT = 32


def mean_and_deviation(parts: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, ignoring NaN. NaN for a column with no value."""
    sums = (np.nansum([np.isfinite(r), r, np.square(r, dtype=float)], axis=1) for r in parts)
    count, total, squares = reduce(np.add, sums)
    count[count == 0] = np.nan
    mean = total / count
    return mean, np.sqrt(np.maximum(squares / count - mean**2, 0))


def mean_and_covariance(parts: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    count, total, products = 0, np.zeros(()), np.zeros(())
    for some in batched(parts, PARTS_PER_PRODUCT):
        rows = np.concatenate(some, dtype=float)
        count, total, products = count + len(rows), total + rows.sum(0), products + rows.T @ rows
    mean = total / count
    return mean, products / count - np.outer(mean, mean)


def principal_components(
    covariance: np.ndarray, variance: float, limit: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The fewest leading components (columns) that keep that share, and their variances."""
    # Most words never occur, and leaving them out makes the decomposition far cheaper.
    varying = np.flatnonzero(np.diag(covariance) > 1e-12)
    values, vectors = np.linalg.eigh(covariance[np.ix_(varying, varying)])
    values, vectors = values[::-1], vectors[:, ::-1]
    count = int(np.searchsorted(np.cumsum(values), variance * values.sum())) + 1
    count = min(count, limit or count, len(values))
    components = np.zeros((len(covariance), count))
    components[varying] = vectors[:, :count]
    return components, values[:count]
