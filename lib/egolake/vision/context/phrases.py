"""Zero-shot classification of photos, with a few phrases for each class."""

from collections.abc import Mapping, Sequence

import numpy as np

from egolake.core.digest import digest
from egolake.vision.classifier import LinearClassifier
from egolake.vision.context.settings import ContextSettings
from egolake.vision.model_cache import cached

LOGIT_SCALE = 100.0
"""About SigLIP's own factor from a cosine to a logit."""


def phrase_classifier(
    settings: ContextSettings, phrases: Mapping[str, Sequence[str]]
) -> LinearClassifier:
    """It holds the phrases' embeddings, so that executors need no text encoder."""
    vectors = embed_phrases(settings, [each for some in phrases.values() for each in some])
    class_of = np.repeat(np.arange(len(phrases)), [len(some) for some in phrases.values()])
    return LinearClassifier(tuple(phrases), vectors, class_of, scale=LOGIT_SCALE)


def embed_phrases(settings: ContextSettings, phrases: Sequence[str]) -> np.ndarray:
    """A unit vector for each phrase. They are cached, so the text encoder is seldom loaded."""

    def embed() -> bytes:
        from egolake.vision.context.text import TextEncoder

        return TextEncoder(settings.model_folder()).embed(phrases).tobytes()

    rows = cached(f"phrases-{digest(settings.fingerprint(), phrases)}.bin", embed)
    return np.frombuffer(rows, np.float32).reshape(len(phrases), -1)
