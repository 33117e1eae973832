"""Naming photos with no labels: by the phrases that they fit, smoothed over time by a CRF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from egolake.core.errors import EgolakeError
from egolake.lifestyle.ticks import SECONDS, Ticks
from egolake.training.crf import viterbi
from egolake.training.predictor import Input, Series, saved_as
from egolake.vision.context.answers import Answers

CONTEXT = "context"
SHARPNESS = 70.0
"""Below SigLIP's own, so that an answer's several phrases count, and not just its best."""
DOUBT = 0.02
"""The chance that a photo says nothing of its class, so that no single one is proof."""


@saved_as("phrase-crf")
@dataclass(frozen=True)
class PhraseModel:
    classes: tuple[str, ...]
    vectors: np.ndarray
    """Each phrase's embedding, scaled so that its product with a photo's is a logit."""
    meanings: np.ndarray
    """[phrases, classes]: the chance of each class in a photo that the phrase fits."""
    transitions: np.ndarray
    """From one tick to the next."""
    offsets: np.ndarray | float = 0.0
    """Added to the phrases' logits."""

    @classmethod
    def of(cls, answers: Answers, change_cost: float) -> "PhraseModel":
        same, vectors = np.eye(len(answers.names)), SHARPNESS * answers.vectors
        return cls(answers.names, vectors, same[answers.answer_of], change_cost * (same - 1))

    def otherwise(self, name: str, cosine: float) -> "PhraseModel":
        """With one more phrase for that class, which fits every photo just so well."""
        return replace(
            self,
            vectors=np.pad(self.vectors, ((0, 1), (0, 0))),
            meanings=np.vstack([self.meanings, np.array(self.classes) == name]),
            offsets=np.append(np.zeros(len(self.vectors)), SHARPNESS * cosine),
        )

    @property
    def inputs(self) -> Mapping[str, Input]:
        return {CONTEXT: Input(self.vectors.shape[1]), SECONDS: Input(required=False)}

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """Each series is an unbroken stretch of wear, and is decoded whole."""
        paths = []
        for stretch in series:
            ticks = Ticks.of(stretch)
            emissions = ticks.means(self.scores(feature(stretch, CONTEXT)))
            paths.append(viterbi(emissions, self.transitions)[ticks.of_photo])
        return predictions(self.classes, paths)

    def fits(self, embeddings: np.ndarray) -> np.ndarray:
        """[photos, phrases]: shares that sum to 1."""
        return softmax(embeddings @ self.vectors.T + self.offsets, axis=1)

    def scores(self, embeddings: np.ndarray) -> np.ndarray:
        """[photos, classes]: log probabilities."""
        chances = self.fits(embeddings) @ self.meanings
        return np.log((1 - DOUBT) * chances + DOUBT / len(self.classes), dtype=np.float32)


def feature(stretch: Series, name: str) -> np.ndarray:
    if name not in stretch:
        raise EgolakeError(
            f"The model reads {name} features, which these photos lack; `egolake run` makes them."
        )
    return stretch[name]


def predictions(classes: Sequence[str], paths: Sequence[np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(
        {"prediction": np.array(classes, object)[np.concatenate(paths)]},
        index=np.repeat(np.arange(len(paths)), [len(path) for path in paths]),
    )
