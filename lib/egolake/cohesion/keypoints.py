"""The models that find people's keypoints, by their names in the settings."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from egolake.cohesion import blazepose, keypoint_rcnn

BLAZEPOSE, KEYPOINT_RCNN = "blazepose", keypoint_rcnn.NAME
INPUT_NAMES = {BLAZEPOSE: "blazepose_keypoints", KEYPOINT_RCNN: "keypoints"}
"""They place joints differently, so a cohesion model reads only those that it was trained on."""
DECODED_SIDE = 640

KeypointFinder = Callable[[Image.Image, np.ndarray], np.ndarray]
"""From a photo and its faces' x, y, width and height, COCO's keypoints in pixels: [people, 17, 2],
NaN where not seen."""


@cache
def load_finder(folder: Path | None, name: str) -> KeypointFinder:
    return blazepose.load(folder) if name == BLAZEPOSE else keypoint_rcnn.load(folder)
