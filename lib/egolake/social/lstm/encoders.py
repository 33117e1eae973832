"""Preprocessing that is fitted with an LSTM and kept beside its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from egolake.core.errors import EgolakeError
from egolake.core.runs import unit_rows
from egolake.social.lstm.augmentation import INTERACTION_CM
from egolake.training.predictor import Input, Series, saved_as
from egolake.vision.expression import EXPRESSIONS

NEAREST_CM = 10.0
O_SPACE_RADIUS_CM = INTERACTION_CM[1] / 2

Geometry = Literal["raw", "folded", "o_space"]
"""`folded` is the logarithm of distance and the absolute yaw, so that left and right are alike.
`o_space` makes one signal of the two: the distance to the space that the person faces."""


def o_space_distance(distance_cm: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """From the wearer to the point 75 cm in front of the person, where their F-formation is."""
    heading = np.radians(yaw)
    ahead = distance_cm - O_SPACE_RADIUS_CM * np.cos(heading)
    return np.hypot(ahead, O_SPACE_RADIUS_CM * np.sin(heading))


def scene_words(features: np.ndarray, quantisation: int | None) -> np.ndarray:
    """floor(Q f) of each L2-normalised row (Aghaei et al., section 4.1). With no Q, that row."""
    unit = unit_rows(features.astype(float))
    return unit if quantisation is None else np.floor(quantisation * unit)


@saved_as("track-encoder")
@dataclass(frozen=True)
class TrackEncoder:
    """Standardised signals of one face, with `expression` last."""

    features: tuple[str, ...]
    geometry: Geometry
    mean: np.ndarray
    scale: np.ndarray

    @property
    def inputs(self) -> Mapping[str, Input]:
        return {name: Input(required=name in ("distance_cm", "yaw")) for name in self.features}

    @property
    def n_continuous(self) -> int:
        """How many leading columns may be given noise."""
        return len(self.mean) - ("expression" in self.features)

    def signals(self, series: Series) -> np.ndarray:
        """Unstandardised, for the steps in which the face is seen. Occluded steps are left out."""
        distance = series["distance_cm"]
        columns = {name: series.get(name, distance * np.nan) for name in self.features}
        if self.geometry == "folded":
            columns["distance_cm"] = np.log(np.maximum(distance, NEAREST_CM))
            columns["yaw"] = np.abs(columns["yaw"])
        if self.geometry == "o_space":
            columns["distance_cm"] = o_space_distance(distance, columns.pop("yaw"))
        return np.hstack(list(columns.values()))[~np.isnan(distance[:, 0])]

    def encode(self, series: Series) -> np.ndarray:
        return np.nan_to_num((self.signals(series) - self.mean) / self.scale)


@saved_as("event-encoder")
@dataclass(frozen=True)
class EventEncoder:
    """Principal components of scene words, then the faces' mean expressions if they are used."""

    scene_width: int
    layers: tuple[tuple[np.ndarray, np.ndarray], ...]
    """Weights and biases of fine-tuned fully connected layers."""
    quantisation: int | None
    mean: np.ndarray
    components: np.ndarray
    expression_mean: np.ndarray | None

    @property
    def inputs(self) -> Mapping[str, Input]:
        inputs = {"scene": Input(self.scene_width)}
        if self.expression_mean is not None:
            inputs["expressions"] = Input(len(EXPRESSIONS), required=False)
        return inputs

    @property
    def n_continuous(self) -> int:
        return self.components.shape[1]

    def frame_features(self, series: Series) -> np.ndarray:
        features = series["scene"]
        if features.shape[1] != self.scene_width:
            raise EgolakeError(
                f"The category model takes {self.scene_width} scene features a photo and was "
                f"given {features.shape[1]}, so they come from another scene model."
            )
        for weights, bias in self.layers:
            features = np.maximum(features @ weights + bias, 0)
        return features

    def encode(self, series: Series) -> np.ndarray:
        words = scene_words(self.frame_features(series), self.quantisation)
        steps = (words - self.mean) @ self.components
        if self.expression_mean is None:
            return steps
        expressions = series.get("expressions", np.full((len(steps), len(EXPRESSIONS)), np.nan))
        return np.hstack([steps, np.nan_to_num(expressions - self.expression_mean)])
