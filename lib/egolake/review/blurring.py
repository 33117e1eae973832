"""A photo for a paper, with its faces and likely heads blurred."""

import math
from collections.abc import Iterable
from functools import lru_cache
from types import ModuleType

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.lifestyle.objects.detector import ObjectDetector, load_detector
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.vision import weights
from egolake.vision.centerface import likely_faces
from egolake.vision.network import Network
from egolake.vision.settings import VisionSettings

LONGEST_SIDE = 2048
SEARCHES = [(0, 1600), (0, 800), (0, 400), (0, 200), (1, 500), (2, 500), (3, 500)]
"""Each pass of the face detector: the photo's quarter turns, and its side in pixels."""
MARGIN = 0.25
"""Of a face's size, on each side: its hair and ears."""
CELLS = 4
"""A blurred patch keeps only this many mean colours across, so it cannot be sharpened again."""
PERSON_SCORE = 0.4
"""Low, since someone at the edge of the photo or behind a hand scores little."""
EDGE = 0.02
"""As a share of the photo: how far a person's box may be off."""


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


def heads(image: Image.Image, faces: np.ndarray, settings: ObjectsSettings) -> np.ndarray:
    """Boxes over the top of every person who has none of these detected faces."""
    return tops_without_face(_person_detector(settings).boxes(image, "person", PERSON_SCORE), faces)


def tops_without_face(people: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """A face belongs to the smallest of the people's boxes that hold its centre."""
    people = people[np.argsort(np.prod(people[:, 2:] - people[:, :2], axis=1))]
    centres = (faces[:, None, :2] + faces[:, None, 2:]) / 2
    holds = ((people[:, :2] <= centres) & (centres <= people[:, 2:])).all(axis=-1)
    owners = [row.argmax() for row in holds if row.any()]
    left, top, right, bottom = np.delete(people, owners, axis=0).T
    # A close-up is mostly head. So is a sliver at the side of the photo, though it is narrow.
    is_cut = (left < EDGE) | (right > 1 - EDGE)
    depth = np.maximum(right - left, np.where(is_cut, 0.6, 0.3) * (bottom - top))
    return np.column_stack([left, top - EDGE, right, np.minimum(top + depth, bottom)])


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


@lru_cache(maxsize=1)
def _person_detector(settings: ObjectsSettings) -> ObjectDetector:
    return load_detector(settings)
