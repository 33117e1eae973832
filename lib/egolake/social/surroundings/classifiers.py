"""Two classifiers of a photo's embedding: who is in view, and whether the place is formal."""

from pathlib import Path

import numpy as np

from egolake.vision.classifier import LinearClassifier

CLASSES = ("together", "meeting", "someone", "strangers", "screen", "mirror", "nobody")
STARTER = Path(__file__).parent / "starter" / "head.npz"
WHERE = {
    "formal": (
        "a photo of a meeting in a conference room.",
        "a photo of a presentation at work.",
        "a photo of colleagues in an office.",
        "a photo of an office with desks and computers.",
        "a photo of a classroom or lecture hall.",
        "a photo of a laboratory.",
    ),
    "informal": (
        "a photo of a meal in a restaurant.",
        "a photo of a table in a cafe.",
        "a photo of drinks in a bar.",
        "a photo of a dinner at home.",
        "a photo of a living room.",
        "a photo of a kitchen.",
        "a photo of a party.",
        "a photo of a street.",
        "a photo of a park or a garden.",
        "a photo of a shop.",
        "a photo of the inside of a car.",
    ),
}
"""The phrases that tell a place of work or study from any other."""


def who_classifier(weights: np.ndarray, bias: np.ndarray) -> LinearClassifier:
    """A multinomial logistic regression, with a column of weights for each of the CLASSES."""
    # In float64, the number of BLAS threads changes no stored decimal.
    return LinearClassifier(CLASSES, weights.T.astype(float), np.arange(len(CLASSES)), bias)
