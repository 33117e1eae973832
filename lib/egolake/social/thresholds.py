"""Cosine distances that depend on the identity model."""

from collections.abc import Iterable
from dataclasses import dataclass

from egolake.core.errors import EgolakeError


@dataclass(frozen=True)
class Thresholds:
    """The distances within which one identity model's embeddings are the same person's."""

    track: float
    """Two faces close in time are the same person's."""
    mean: float
    """Two face sets are one person's, by the distance of their templates."""
    paper: float
    """The same, by the paper's dissimilarity."""
    spread: float
    """The usual distance within a face set, which stands in for that of a set of one."""


THRESHOLDS = {
    "dlib-resnet": Thresholds(track=0.08, mean=0.085, paper=0.036, spread=0.05),
    "facenet-vggface2": Thresholds(track=0.5, mean=0.56, paper=0.28, spread=0.3),
}


def thresholds_for(identity_models: Iterable[str]) -> Thresholds:
    """The thresholds of the one model that made a wearer's embeddings."""
    names = sorted(set(identity_models))
    if len(names) > 1:
        raise EgolakeError(
            f"Faces embedded by {' and '.join(names)} cannot be compared: "
            "run again with all photos in place, so that one model redoes them."
        )
    return THRESHOLDS[names[0]]
