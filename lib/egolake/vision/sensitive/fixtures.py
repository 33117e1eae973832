"""Finds bathroom fixtures in any photo, by the scene network's own ImageNet classifier.

The image-text model sees only a sample of the photos, and a visit can fall between two of them.
"""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from egolake.vision.settings import DEFAULT_SCENE_MODEL, VisionSettings
from egolake.vision.weights import hub_folder

FIXTURES = {
    435: "bathtub",
    648: "medicine chest",
    794: "shower curtain",
    861: "toilet seat",
    876: "tub",
    896: "washbasin",
    999: "toilet tissue",
}
"""By their numbers among ImageNet's classes."""
BATCH = 4096


@dataclass(frozen=True)
class FixtureClassifier:
    """The last layer of the default scene network, whose input is the stored scene features."""

    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def of(cls, vision: VisionSettings) -> "FixtureClassifier | None":
        """None for another network or layer, whose features it cannot read."""
        if (vision.scene_model, vision.scene_layer) != (DEFAULT_SCENE_MODEL, "features"):
            return None
        name, file = f"timm/{DEFAULT_SCENE_MODEL}", "model.safetensors"
        path = vision.own_file("scene") or hub_folder(name, [file], "vision.models_folder") / file
        tensors = load_file(path)
        return cls(tensors["classifier.weight"].T, tensors["classifier.bias"])

    def probabilities(self, features: list[np.ndarray]) -> np.ndarray:
        """For each photo, the probability that its main object is one of the fixtures."""
        found = []
        for start in range(0, len(features), BATCH):
            logits = np.stack(features[start : start + BATCH]) @ self.weights + self.biases
            found.append(softmax(logits, axis=1)[:, list(FIXTURES)].sum(axis=1))
        return np.concatenate(found)
