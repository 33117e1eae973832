"""The trained cohesion model: a linear SVR for each branch, and their fusion."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from PIL import Image

from egolake.cohesion.fusion import fuse
from egolake.cohesion.skeletons import KEYPOINTS, draw_skeletons, in_unit_square
from egolake.core.errors import EgolakeError
from egolake.training.predictor import Input, Series, saved_as
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.network import Network

SIDE = 224
MOST_PEOPLE = 32
HIGHEST = 3
BRANCHES = ("scene", "face", "skeleton")


@dataclass(frozen=True)
class GroupPhoto(Mapping[str, np.ndarray]):
    """Its `picture` is opened when read: training keeps examples on disk, where none may be."""

    open: Callable[[], Image.Image]
    arrays: Series

    def __getitem__(self, name: str) -> np.ndarray:
        if name != "picture":
            return self.arrays[name]
        picture = self.open().resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        return np.asarray(picture).reshape(1, -1)

    def __iter__(self) -> Iterator[str]:
        return iter(["picture", *self.arrays])

    def __len__(self) -> int:
        return 1 + len(self.arrays)


def group_photo(
    open_image: Callable[[], Image.Image],
    expressions: Sequence[np.ndarray | None],
    find_people: Callable[[Image.Image], np.ndarray] | None,
) -> Series:
    """What the model reads of one photo, given its faces' expressions."""
    photo = {}
    if known := [each for each in expressions if each is not None]:
        photo["expressions"] = np.mean(known, axis=0)[None]
    if find_people:
        people = find_people(image := open_image())
        keypoints = np.full((MOST_PEOPLE, KEYPOINTS, 2), np.nan, np.float32)
        keypoints[: len(people)] = in_unit_square(people[:MOST_PEOPLE], *image.size)
        photo["keypoints"] = keypoints.reshape(1, -1)
    return GroupPhoto(open_image, photo)


def branch_features(photo: Series, backbones: Mapping[str, Network]) -> dict[str, np.ndarray]:
    """Of the branches that have something to go on."""
    images = {"scene": Image.fromarray(photo["picture"].reshape(SIDE, SIDE, 3).astype(np.uint8))}
    if "skeleton" in backbones:
        if "keypoints" not in photo:
            raise EgolakeError("This cohesion model reads skeletons, and needs the keypoint model.")
        if np.isfinite(people := photo["keypoints"].reshape(-1, KEYPOINTS, 2)).any():
            images["skeleton"] = draw_skeletons(people, SIDE)
    features = {"face": photo["expressions"][0]} if "expressions" in photo else {}
    for name, image in images.items():
        side = int(backbones[name].input_shape()[-1])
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
    regressions: dict[str, Regression]
    backbones: dict[str, bytes]
    """ONNX, for the scene and the drawn skeletons."""
    grid_weights: np.ndarray
    fusion: str
    """`grid` or `average`."""
    mean: float
    """Of the training labels."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        inputs = {
            "picture": Input(SIDE * SIDE * 3),
            "expressions": Input(len(EXPRESSIONS), required=False),
        }
        if "skeleton" in self.backbones:
            inputs["keypoints"] = Input(MOST_PEOPLE * KEYPOINTS * 2)
        return inputs

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """With a column for each branch, each fusion and the training mean."""
        described = (branch_features(photo, self._networks) for photo in series)
        scores = np.array(
            [
                [
                    regression.predict(features[name]) if name in features else np.nan
                    for name, regression in self.regressions.items()
                ]
                for features in described
            ]
        )
        found = pd.DataFrame(scores, columns=list(self.regressions)).assign(
            average=fuse(scores, np.ones(len(self.regressions))),
            grid=fuse(scores, self.grid_weights),
            mean=self.mean,
        )
        return found.assign(prediction=found[self.fusion])

    @cached_property
    def _networks(self) -> dict[str, Network]:
        return {name: Network(model) for name, model in self.backbones.items()}
