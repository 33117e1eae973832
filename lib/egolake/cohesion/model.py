"""The cohesion model: a linear regression for each branch, and their fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from PIL import Image

from egolake.cohesion.fusion import fuse
from egolake.cohesion.keypoints import INPUT_NAMES, KEYPOINT_RCNN
from egolake.cohesion.photo import MOST_PEOPLE, SIDE
from egolake.cohesion.skeletons import KEYPOINTS, draw_skeletons
from egolake.training.predictor import Input, Series, saved_as
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.network import Network

HIGHEST = 3
"""The top of the cohesion scale."""
BRANCHES = ("context", "scene", "face", "skeleton")
STORED = {"context": "context", "face": "expressions"}
"""The branches that open no photo, and the input of each."""


def branch_features(
    photo: Series, backbones: Mapping[str, Network], finder: str
) -> dict[str, np.ndarray]:
    """The features of each branch whose input this photo has."""
    features = {branch: photo[name][0] for branch, name in STORED.items() if name in photo}
    images = {}
    if "scene" in backbones and np.isfinite(pixels := photo.get("picture", np.array(np.nan))).all():
        images["scene"] = Image.fromarray(pixels.reshape(SIDE, SIDE, 3).astype(np.uint8))
    if "skeleton" in backbones and INPUT_NAMES[finder] in photo:
        people = photo[INPUT_NAMES[finder]].reshape(-1, KEYPOINTS, 2)
        if np.isfinite(people).any():
            images["skeleton"] = draw_skeletons(people, SIDE)
    for name, image in images.items():
        side = backbones[name].input_side()
        [[features[name]]] = backbones[name].run([image.resize((side, side))])
    return features


@saved_as("linear-regression")
@dataclass(frozen=True)
class Regression:
    """Linear, so that the model keeps no photo's features as support vectors."""

    weights: np.ndarray
    intercept: float

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.clip(features @ self.weights + self.intercept, 0, HIGHEST)


@saved_as("cohesion-fusion")
@dataclass(frozen=True)
class CohesionPredictor:
    """Scores a photo with each branch that it has, and fuses the scores."""

    regressions: dict[str, Regression]
    backbones: dict[str, bytes]
    """ONNX, for the scene and the drawn skeletons. A model with none opens no photo."""
    grid_weights: np.ndarray
    fusion: str
    """`grid` or `average`."""
    mean: float
    """The mean of the training labels."""
    finder: str = KEYPOINT_RCNN
    """The model that finds its skeletons. Versions that do not record it had only this one."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        inputs = {"expressions": Input(len(EXPRESSIONS), required=False)}
        if context := self.regressions.get("context"):
            inputs["context"] = Input(len(context.weights))
        if "scene" in self.backbones:
            inputs["picture"] = Input(SIDE * SIDE * 3, required=not context)
        if "skeleton" in self.backbones:
            inputs[INPUT_NAMES[self.finder]] = Input(MOST_PEOPLE * KEYPOINTS * 2, not context)
        return inputs

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """With a column for each branch, each fusion and the training mean.

        Expressions alone say too little of a group, so a photo with neither a context nor a scene
        score has no fusion, and its prediction is the mean.
        """
        rows = [self._branch_scores(photo) for photo in series]
        found = pd.DataFrame(rows, range(len(rows)), list(self.regressions), float).round(6)
        scores = found[found.filter(["context", "scene"]).notna().any(axis=1)]
        for name, weights in (("average", np.ones(scores.shape[1])), ("grid", self.grid_weights)):
            found[name] = pd.Series(fuse(scores.to_numpy(), weights), scores.index)
        return found.assign(mean=self.mean, prediction=found[self.fusion].fillna(self.mean))

    def _branch_scores(self, photo: Series) -> dict[str, np.ndarray]:
        own, models = branch_features(photo, self._networks, self.finder), self.regressions
        return {name: models[name].predict(own[name]) for name in own if name in models}

    @cached_property
    def _networks(self) -> dict[str, Network]:
        return {name: Network(model) for name, model in self.backbones.items()}
