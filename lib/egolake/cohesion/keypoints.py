"""The models that find people's keypoints, by their names in the settings."""

from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from egolake.cohesion import blazepose, keypoint_rcnn

BLAZEPOSE, KEYPOINT_RCNN = "blazepose", keypoint_rcnn.NAME
INPUT_NAMES = {BLAZEPOSE: "blazepose_keypoints", KEYPOINT_RCNN: "keypoints"}
"""They place joints differently, so a cohesion model reads only those that it was trained on."""
DECODED_SIDE = 640


class KeypointFinder(Protocol):
    """Finds the 17 keypoints of COCO for the people in a photo."""

    def find(self, image: Image.Image, faces: np.ndarray) -> np.ndarray:
        """[people, 17, 2], NaN where not seen. `faces` has a row of x, y, width and height each."""


@cache
def load_finder(folder: Path | None, name: str) -> KeypointFinder:
    return blazepose.load(folder) if name == BLAZEPOSE else keypoint_rcnn.load(folder)
