"""A linear classifier of embeddings or scene features."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from egolake.core.runs import in_blocks


@dataclass(frozen=True)
class LinearClassifier:
    """A softmax over linear scores. Several scores may count towards one class."""

    names: tuple[str, ...]
    """The names of the classes."""
    vectors: np.ndarray
    """A row of weights for each score, such as the embedding of a phrase."""
    class_of: np.ndarray
    """For each score, the position of its class."""
    bias: np.ndarray | float = 0.0
    scale: float = 1.0

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """[photos, classes], from a matrix or a column of vectors."""

        def of_block(rows: np.ndarray) -> np.ndarray:
            shares = softmax(self.scale * rows @ self.vectors.T + self.bias, axis=1)
            return shares @ np.eye(len(self.names))[self.class_of]

        return in_blocks(of_block, features)
