"""Who a photo shows: a linear classifier on the image-text model's embedding."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

CLASSES = ("together", "meeting", "someone", "strangers", "screen", "mirror", "nobody")
STARTER = Path(__file__).parent / "starter" / "head.npz"


@dataclass(frozen=True)
class Head:
    """A multinomial logistic regression, with a column of weights for each of the classes."""

    weights: np.ndarray
    bias: np.ndarray
    names = CLASSES

    @classmethod
    def load(cls, path: Path = STARTER) -> "Head":
        with np.load(path) as arrays:
            return cls(arrays["weights"], arrays["bias"])

    def save(self, path: Path = STARTER) -> None:
        np.savez(path, weights=self.weights, bias=self.bias)

    def probabilities(self, embeddings: np.ndarray) -> np.ndarray:
        """[photos, classes]. In float64, so that the number of BLAS threads changes no decimal."""
        return softmax(embeddings.astype(float) @ self.weights + self.bias, axis=1)
