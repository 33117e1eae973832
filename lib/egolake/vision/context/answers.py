"""Zero-shot classification of photos, with a few phrases for each answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from egolake.vision.context.settings import ContextSettings
from egolake.vision.context.weights import embed_phrases

SHARPNESS = 100.0
"""About SigLIP's own factor from a cosine to a logit."""


@dataclass(frozen=True)
class Answers:
    """A question's phrases as embeddings, so that executors need no text model."""

    names: tuple[str, ...]
    vectors: np.ndarray
    answer_of: np.ndarray
    """For each phrase, the position of its answer."""

    @classmethod
    def of(cls, settings: ContextSettings, phrases: Mapping[str, Sequence[str]]) -> "Answers":
        vectors = embed_phrases(settings, [each for some in phrases.values() for each in some])
        counts = [len(some) for some in phrases.values()]
        return cls(tuple(phrases), vectors, np.repeat(np.arange(len(counts)), counts))

    def probabilities(self, embeddings: np.ndarray) -> np.ndarray:
        """[photos, answers]: a softmax over all phrases, summed over each answer's."""
        shares = softmax(SHARPNESS * embeddings @ self.vectors.T, axis=1)
        return shares @ np.eye(len(self.names))[self.answer_of]
