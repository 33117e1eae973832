"""How well each face can be recognised, and the template that represents a set of faces."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from egolake.social.thresholds import thresholds_for

RECOGNISABLE = 0.7
"""The recognisability from which a face may start a new person, or join two occasions."""
HOPELESS, DISTINCT, SHARP = 0.04, 0.08, 0.1
"""The distinctness of a useless face, of a good one from a worn camera, and of a posed photo."""
BLUR_PENALTY = 0.017
"""Added to the distances of a face set that is less than sharp, as such sets are more alike."""
PLAIN_WEIGHT, WHITENED_WEIGHT = 0.571, 0.065
"""The weights of the plain and the whitened cosine distance in the distance of two templates."""
STARTER_MODEL = "dlib-resnet"
"""The identity model on whose embeddings the starter was trained."""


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


class Recognition:
    """The embeddings of some rows of `faces`, with how well each face can be recognised."""

    def __init__(self, faces: pd.DataFrame, learnt: IdentityStarter | None = None) -> None:
        self.model, self.learnt = faces["identity_model"].iat[0], learnt or starter()
        self.thresholds = thresholds_for(faces["identity_model"].unique())
        self.embeddings = np.stack(faces["embedding"].tolist())
        # The cosine distance from the point where the embeddings of unclear faces gather.
        self.distinctness = np.full(len(faces), SHARP)
        if self.model == STARTER_MODEL:
            self.distinctness = 1 - self.embeddings @ self.learnt.unclear_centre
        # Up to 1. It is never 0, because it also weights the faces of a set.
        self.recognisability = (
            np.interp(self.distinctness, [HOPELESS, DISTINCT], [0.02, 1])
            * np.interp(faces["confidence"], [0.45, 0.8], [0.3, 1])
            * np.interp(faces["yaw"].abs(), [45, 80], [1, 0.3])
        )

    def template(self, positions: np.ndarray) -> np.ndarray:
        """A vector that represents those faces. One minus the product of two is their distance.

        It is the weighted mean embedding. For dlib's, the distance blends two forms of that mean.
        The plain one confuses young women, for example. The whitened one does not, but alone it
        would draw together all faces of a kind that the starter has not seen.
        """
        weights = self.recognisability[positions] / self.recognisability[positions].sum()
        mean = weights @ self.embeddings[positions]
        if self.model != STARTER_MODEL:
            return mean.astype(np.float32)
        distinctness = weights @ self.distinctness[positions]
        penalty = np.interp(distinctness, [DISTINCT, SHARP], [BLUR_PENALTY, 0])
        # Varied faces have a short mean, which would put two sets of one person far apart.
        plain = mean * (1 - penalty) / np.sqrt(np.linalg.norm(mean))
        whitened = (mean - self.learnt.mean_face) @ self.learnt.whitening
        parts = (
            np.sqrt(PLAIN_WEIGHT) * plain,
            np.sqrt(WHITENED_WEIGHT) * whitened / np.linalg.norm(whitened),
            [np.sqrt(1 - PLAIN_WEIGHT - WHITENED_WEIGHT)],
        )
        return np.concatenate(parts, dtype=np.float32)
