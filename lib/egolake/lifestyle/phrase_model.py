"""Classifying photos by the phrases that their embeddings match, smoothed over time by a CRF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from egolake.core.errors import EgolakeError
from egolake.lifestyle.ticks import SECONDS, Ticks
from egolake.training.crf import viterbi
from egolake.training.predictor import Input, Series, by_series, saved_as
from egolake.vision.classifier import LinearClassifier

CONTEXT = "context"
"""The input that holds each photo's embedding by the image-text model."""
MOVEMENT = "movement"
"""The input that is positive while the view keeps changing, negative while not, 0 if unknown."""
SHARPNESS = 70.0
"""Turns a cosine into a logit. It is below SigLIP's own factor, so that all of a class's phrases
count, and not just the closest."""
LABEL_SMOOTHING = 0.02
"""The probability that is spread over all classes, so that no single photo rules a class out."""
OPTIONAL_INPUTS = dict.fromkeys([SECONDS, MOVEMENT], Input(required=False))


@saved_as("phrase-crf")
@dataclass(frozen=True)
class PhraseModel:
    """A classifier of embeddings with one linear score for each phrase, and a CRF over time."""

    classes: tuple[str, ...]
    vectors: np.ndarray
    """Each phrase's embedding, scaled and trained. Its product with a photo's is a logit."""
    meanings: np.ndarray
    """[phrases, classes]: the chance of each class in a photo that the phrase fits."""
    transitions: np.ndarray
    """[classes, classes]: the CRF's score for each pair of classes in consecutive ticks."""
    offsets: np.ndarray | float = 0.0
    """Added to the phrases' logits."""
    movement_weights: np.ndarray | float = 0.0
    """Times a photo's MOVEMENT, added to the phrases' logits."""

    @classmethod
    def of(cls, answers: LinearClassifier, change_cost: float) -> "PhraseModel":
        same, vectors = np.eye(len(answers.names)), SHARPNESS * answers.vectors
        return cls(answers.names, vectors, same[answers.class_of], change_cost * (same - 1))

    def with_default(self, name: str, cosine: float) -> "PhraseModel":
        """Makes `name` the class of photos whose cosine to every phrase is below `cosine`."""
        return replace(
            self,
            vectors=np.pad(self.vectors, ((0, 1), (0, 0))),
            meanings=np.vstack([self.meanings, np.array(self.classes) == name]),
            offsets=np.append(np.zeros(len(self.vectors)), SHARPNESS * cosine),
        )

    @property
    def inputs(self) -> Mapping[str, Input]:
        return {CONTEXT: Input(self.vectors.shape[1]), **OPTIONAL_INPUTS}

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """Each series is an unbroken stretch of wear, and is decoded whole."""
        names = np.array(self.classes, object)
        return by_series(names[self.decode(stretch)] for stretch in series).to_frame("prediction")

    def decode(self, stretch: Series) -> np.ndarray:
        """The position of each photo's class."""
        ticks = Ticks.of(stretch)
        return viterbi(ticks.means(self.scores(stretch)), self.transitions)[ticks.of_photo]

    def matches(self, embeddings: np.ndarray, movement: np.ndarray | float = 0.0) -> np.ndarray:
        """[photos, phrases]: the probability that each phrase is the one that describes a photo."""
        logits = embeddings @ self.vectors.T + self.offsets + movement * self.movement_weights
        return softmax(logits, axis=1)

    def probabilities(self, embeddings: np.ndarray, movement: np.ndarray | float = 0) -> np.ndarray:
        """[photos, classes], each photo by itself."""
        return self.matches(embeddings, movement) @ self.meanings

    def scores(self, stretch: Series) -> np.ndarray:
        """[photos, classes]: smoothed log probabilities."""
        chances = self.probabilities(feature(stretch, CONTEXT), stretch.get(MOVEMENT, 0.0))
        floor = LABEL_SMOOTHING / len(self.classes)
        return np.log((1 - LABEL_SMOOTHING) * chances + floor, dtype=np.float32)


def feature(stretch: Series, name: str) -> np.ndarray:
    if name not in stretch:
        raise EgolakeError(
            f"The model reads {name} features, which these photos lack; `egolake run` makes them."
        )
    return stretch[name]
