"""The eight expressions, in the order of `faces.expression_probabilities`."""

import numpy as np
from scipy.special import softmax

EXPRESSIONS = (
    "neutral",
    "happiness",
    "surprise",
    "sadness",
    "anger",
    "disgust",
    "fear",
    "contempt",
)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """From one face's logits. A model that ends in a softmax is not put through a second one."""
    scores = scores.ravel().astype(np.float32)
    return scores if scores.min() >= 0 and abs(scores.sum() - 1) < 1e-4 else softmax(scores)
