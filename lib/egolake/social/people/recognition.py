"""How far a face can be recognised, and the template that stands for a set of faces."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

RECOGNISABLE = 0.7
"""The recognisability from which a face may found a person, or join two occasions."""
HOPELESS, DISTINCT, SHARP = 0.04, 0.08, 0.1
"""Distinctness of a face that says nothing, of a good one from a worn camera, and of a portrait."""
BLUR_PENALTY = 0.017
"""Added to the distances of a face set that is less than sharp, as such sets are more alike."""
PLAIN_WEIGHT, WHITENED_WEIGHT = 0.571, 0.065
"""Of the two cosine distances in that of two templates, which keeps the embedding's own scale."""
DESCRIBED_MODEL = "dlib-resnet"
"""The identity model for which the starter knows where unrecognisable faces gather."""


@dataclass(frozen=True)
class IdentityStarter:
    """The parameters that `tools.starters.identity` learns from labelled faces."""

    unclear_centre: np.ndarray
    """The mean embedding of dark, blurred and turned faces, of length one."""
    pair_weights: np.ndarray
    """The logistic regression on `occasions.pair_features`."""
    mean_face: np.ndarray
    whitening: np.ndarray
    """Damps the directions in which faces vary most, such as sex, pose and light."""


@cache
def starter() -> IdentityStarter:
    with (files(__package__) / "starter" / "identity.npz").open("rb") as file:
        return IdentityStarter(**np.load(file))


def distinctness(embeddings: np.ndarray, identity_model: str, centre: np.ndarray) -> np.ndarray:
    """Each face's cosine distance from `centre`, where the embeddings of unclear faces gather."""
    if identity_model != DESCRIBED_MODEL:
        return np.full(len(embeddings), SHARP)
    return 1 - embeddings @ centre


def recognisability(distinct: np.ndarray, confidence: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """Up to 1. It is never 0, because it also weights the faces of a set."""
    return (
        np.interp(distinct, [HOPELESS, DISTINCT], [0.02, 1])
        * np.interp(confidence, [0.45, 0.8], [0.3, 1])
        * np.interp(np.abs(yaw), [45, 80], [1, 0.3])
    )


def template(
    embeddings: np.ndarray,
    weights: np.ndarray,
    distinct: np.ndarray,
    identity_model: str,
    learnt: IdentityStarter,
) -> np.ndarray:
    """A vector that stands for a face set. One minus the product of two is their distance.

    It is the weighted mean embedding. For dlib's, the distance blends two views of that mean. The
    plain one takes young women, for example, for each other. The whitened one does not, but alone
    it would draw together all faces of a kind that the starter has not seen.
    """
    weights = weights / weights.sum()
    mean = weights @ embeddings
    if identity_model != DESCRIBED_MODEL:
        return mean.astype(np.float32)
    # Varied faces have a short mean, which would keep a well-seen person far even from themselves.
    penalty = np.interp(weights @ distinct, [DISTINCT, SHARP], [BLUR_PENALTY, 0])
    plain = mean * (1 - penalty) / np.sqrt(np.linalg.norm(mean))
    whitened = (mean - learnt.mean_face) @ learnt.whitening
    parts = (
        np.sqrt(PLAIN_WEIGHT) * plain,
        np.sqrt(WHITENED_WEIGHT) * whitened / np.linalg.norm(whitened),
        [np.sqrt(1 - PLAIN_WEIGHT - WHITENED_WEIGHT)],
    )
    return np.concatenate(parts, dtype=np.float32)
