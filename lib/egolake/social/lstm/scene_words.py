"""CNN features as words, and their principal components (Aghaei et al., section 4.1)."""

import numpy as np


def scene_words(features: np.ndarray, quantisation: int | None) -> np.ndarray:
    """floor(Q f) of each L2-normalised row; with no Q, the normalised row itself."""
    features = features.astype(float)
    unit = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
    return unit if quantisation is None else np.floor(quantisation * unit)


class RunningCovariance:
    """Mean and covariance of rows that arrive in batches, in memory that does not grow."""

    ROWS_PER_PRODUCT = 512

    def __init__(self) -> None:
        self._waiting: list[np.ndarray] = []
        self._n_waiting = self._count = 0
        self._sum = self._products = np.zeros(())

    def add(self, rows: np.ndarray) -> None:
        self._waiting.append(rows)
        self._n_waiting += len(rows)
        if self._n_waiting >= self.ROWS_PER_PRODUCT:
            self._gather()

    def mean(self) -> np.ndarray:
        self._gather()
        return self._sum / self._count

    def covariance(self) -> np.ndarray:
        mean = self.mean()
        return self._products / self._count - np.outer(mean, mean)

    def _gather(self) -> None:
        if self._waiting:
            rows = np.concatenate(self._waiting, dtype=float)
            self._count += len(rows)
            self._sum = self._sum + rows.sum(axis=0)
            self._products = self._products + rows.T @ rows
            self._waiting, self._n_waiting = [], 0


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
