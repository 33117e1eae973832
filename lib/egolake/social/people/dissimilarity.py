"""How unlike two face-sets are, and so, on average, two clusters of them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from egolake.core.errors import EgolakeError
from egolake.core.runs import groups_of

PAPER_MAX_SETS = 5_000
PAPER_FACES = 16
"""Faces of a long set, evenly spaced, that the paper's medians are taken over."""


class Dissimilarity(Protocol):
    """Average linkage. A cluster is known by one of its face-sets."""

    def __len__(self) -> int: ...

    def between(self, cluster: int, others: np.ndarray) -> np.ndarray: ...

    def to_all(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        """Clusters, among them all that are left, and the distance to each."""

    def join(self, kept: int, gone: int, share: float) -> None:
        """Folds `gone`, which has this share of their face-sets, into `kept`."""


def set_means(embeddings: np.ndarray, sets: Sequence[np.ndarray]) -> np.ndarray:
    """The mean embedding of each set, given the positions of its faces."""
    return np.array([embeddings[members].mean(axis=0) for members in sets], np.float32)


class MeanDistance:
    """The mean cosine distance over pairs of faces, one from each side.

    That is one minus the dot product of the two sides' means, so no matrix is needed.
    """

    def __init__(self, means: np.ndarray) -> None:
        self.means = means.copy()
        self.row_of, self.clusters = np.arange(len(means)), np.arange(len(means))

    def __len__(self) -> int:
        return len(self.row_of)

    def between(self, cluster: int, others: np.ndarray) -> np.ndarray:
        return 1 - self.means[self.row_of[others]] @ self.means[self.row_of[cluster]]

    def to_all(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        return self.clusters, 1 - self.means @ self.means[self.row_of[cluster]]

    def join(self, kept: int, gone: int, share: float) -> None:
        row, free = self.row_of[kept], self.row_of[gone]
        self.means[row] += (self.means[free] - self.means[row]) * share
        # The last row fills the gap, so that every join shortens later searches.
        self.means[free], self.clusters[free] = self.means[-1], self.clusters[-1]
        self.row_of[self.clusters[free]] = free
        self.means, self.clusters = self.means[:-1], self.clusters[:-1]


class MedianGap:
    """The paper's |median within R - median from R to T|, averaged over both directions.

    A set of one face has no median of its own: it takes `spread`, and anything closer is 0.
    """

    def __init__(self, face_sets: Sequence[np.ndarray], spread: float) -> None:
        if len(face_sets) > PAPER_MAX_SETS:
            raise EgolakeError(
                f"The paper's dissimilarity takes at most {PAPER_MAX_SETS:,} face-sets a wearer, "
                f"not {len(face_sets):,}: set people.dissimilarity to mean."
            )
        samples = [
            faces[np.linspace(0, len(faces) - 1, min(len(faces), PAPER_FACES), dtype=int)]
            for faces in face_sets
        ]
        within = np.array(
            [median_distance(faces) if len(faces) > 1 else spread for faces in samples], np.float32
        )
        across = np.empty((len(samples), len(samples)), np.float32)
        for targets in groups_of(np.array([len(faces) for faces in samples])):
            stack = np.concatenate([samples[target] for target in targets])
            for reference, faces in enumerate(samples):
                pairs = (stack @ faces.T).reshape(len(targets), -1)
                across[reference, targets] = 1 - np.median(pairs, axis=1)
        is_single = np.array([len(faces) == 1 for faces in samples])
        across[is_single] = np.maximum(across[is_single], spread)
        one_sided = np.abs(across - within[:, None])
        self.matrix = (one_sided + one_sided.T) / 2

    def __len__(self) -> int:
        return len(self.matrix)

    def between(self, cluster: int, others: np.ndarray) -> np.ndarray:
        return self.matrix[cluster, others]

    def to_all(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(len(self)), self.matrix[cluster]

    def join(self, kept: int, gone: int, share: float) -> None:
        self.matrix[kept] += (self.matrix[gone] - self.matrix[kept]) * share
        self.matrix[:, kept] = self.matrix[kept]


def median_distance(faces: np.ndarray) -> float:
    """Over all pairs of two or more faces."""
    # Every pair is there twice, and the largest values are each face with itself.
    middle = len(faces) * (len(faces) - 1) // 2
    return 1 - float(np.sort(faces @ faces.T, axis=None)[middle - 1 : middle + 1].mean())
