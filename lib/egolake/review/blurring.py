"""A photo for a paper, with its faces blurred."""

import math
from collections.abc import Iterable
from functools import lru_cache
from types import ModuleType

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision import weights
from egolake.vision.centerface import likely_faces
from egolake.vision.network import Network
from egolake.vision.settings import VisionSettings

LONGEST_SIDE = 2048
SEARCHES = [(0, 1600), (0, 800), (0, 400), (0, 200), (1, 500), (2, 500), (3, 500)]
"""Quarter turns and sides. The night makes one, upright, at 192 pixels."""
MARGIN = 0.25
"""Of a face's size, on each side: its hair and ears."""
CELLS = 4
"""Mean colours across a blurred patch. Nothing else of it is left to sharpen."""


def opencv() -> ModuleType:
    try:
        import cv2
    except ImportError as error:
        raise EgolakeError(
            "OpenCV cannot load: install the system's libGL and GLib "
            "(`apt install libgl1 libglib2.0-0`) and `pip install opencv-python`."
        ) from error
    return cv2


def search(image: Image.Image, settings: VisionSettings) -> np.ndarray:
    """Boxes around all that may be a face: left, top, right and bottom, as shares of the image."""
    detector, boxes = _detector(weights.centerface(settings)), []
    largest = 2 * math.sqrt(image.width * image.height)
    for turns, side in SEARCHES:
        turned = image.rotate(90 * turns, expand=True)
        for face in likely_faces(detector, turned, min(side, largest)):
            left, top, right, bottom = face.box / (turned.size * 2)
            for _ in range(turns):
                left, top, right, bottom = 1 - bottom, left, 1 - top, right
            boxes.append((left, top, right, bottom))
    return np.reshape(boxes, (-1, 4))


def widened(boxes: np.ndarray) -> np.ndarray:
    margins = MARGIN * (boxes[:, 2:] - boxes[:, :2])
    return boxes + np.hstack([-margins, margins])


def blurred(image: Image.Image, boxes: Iterable[Iterable[float]]) -> Image.Image:
    cv2, pixels = opencv(), np.array(image)
    corners = [(np.clip(list(box), 0, 1) * (image.size * 2)).round().astype(int) for box in boxes]
    for left, top, right, bottom in sorted(corners, key=lambda box: box[2] - box[0]):
        patch = pixels[top:bottom, left:right]
        if patch.size:
            cells = cv2.resize(patch, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
            patch[:] = cv2.resize(cells, patch.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(pixels)


@lru_cache(maxsize=1)
def _detector(model: bytes) -> Network:
    return Network(model)
