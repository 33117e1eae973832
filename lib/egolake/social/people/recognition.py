"""How far a face can be recognised, and the template that stands for a set of faces."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from egolake.social.thresholds import Thresholds

RECOGNISABLE = 0.7
"""The recognisability from which a face may found a person, or join two occasions."""
HOPELESS, DISTINCT, SHARP = 0.04, 0.08, 0.1
"""Distinctness of a face that says nothing, of a good one from a worn camera, and of a portrait."""
BLUR_PENALTY = 0.011
"""Added to the distances of a face set that is less than sharp, as such sets are more alike."""
DESCRIBED_MODEL = "dlib-resnet"
"""The identity model for which the starter knows where unrecognisable faces gather."""


@dataclass(frozen=True)
class IdentityStarter:
    """The parameters that `tools.starters.identity` learns from labelled faces."""

    unclear_centre: np.ndarray
    """The mean embedding of dark, blurred and turned faces, of length one."""
    pair_weights: np.ndarray
    """The logistic regression on `occasions.pair_features`."""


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
    embeddings: np.ndarray, weights: np.ndarray, distinct: np.ndarray, thresholds: Thresholds
) -> np.ndarray:
    """The weighted mean embedding of a face set. One minus the product of two is their distance.

    Varied faces have a short mean, which would keep a well-seen person far even from themselves.
    So the mean is partly normalised. It is then shortened if its faces are not sharp.
    """
    weights = weights / weights.sum()
    mean = weights @ embeddings
    penalty = np.interp(weights @ distinct, [DISTINCT, SHARP], [BLUR_PENALTY, 0])
    scale = (1 - penalty) / np.linalg.norm(mean) ** thresholds.normalisation
    return (mean * scale).astype(np.float32)
