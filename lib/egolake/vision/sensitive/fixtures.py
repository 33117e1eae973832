"""Finds bathroom fixtures in any photo, by the scene network's own ImageNet classifier.

The image-text model sees only a sample of the photos, and a visit can fall between two of them.
"""

import numpy as np
from safetensors.numpy import load_file

from egolake.vision.classifier import LinearClassifier
from egolake.vision.settings import DEFAULT_SCENE_MODEL, VisionSettings
from egolake.vision.weights import scene_file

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


def fixture_classifier(vision: VisionSettings) -> LinearClassifier | None:
    """The default scene network's last layer. None if the lake has another network's features."""
    if (vision.scene_model, vision.scene_layer) != (DEFAULT_SCENE_MODEL, "features"):
        return None
    tensors = load_file(str(scene_file(vision)))
    weights, bias = tensors["classifier.weight"], tensors["classifier.bias"]
    is_fixture = np.isin(np.arange(len(bias)), list(FIXTURES))
    return LinearClassifier(("other", "fixture"), weights, is_fixture.astype(int), bias)
