"""Finds a photo's orientation, since the detector is much more confident of upright faces."""

from collections.abc import Callable
from functools import partial
from typing import Any

from upath import UPath

from egolake.vision import weights
from egolake.vision.centerface import find_faces
from egolake.vision.decode import UnreadablePhotoError, read_picture, turned
from egolake.vision.network import CPU, Network
from egolake.vision.quality import brightened, coarse_grid
from egolake.vision.settings import VisionSettings

ORIENTATIONS = (1, 6, 3, 8)
SEARCH_SIDE, DECODED_SIDE = 192, 346
MIN_SCORE, MIN_LEAD = 0.6, 0.1
"""The confidence that the best rotation's face needs, and its lead over the second best."""


def find_orientation(detector: Network, path: UPath, video_seconds: float | None) -> int:
    """The EXIF orientation with the most confident face, or 0 if no rotation is clearly best."""
    try:
        image = read_picture(path, 1, video_seconds, DECODED_SIDE).image
    except UnreadablePhotoError:
        return 0
    lit = brightened(image, coarse_grid(image))
    images = [turned(lit, orientation) for orientation in ORIENTATIONS]
    found = find_faces(detector, images, [SEARCH_SIDE] * len(images), CPU)
    scores = [max((face.confidence for face in faces), default=0) for faces in found]
    second, best = sorted(scores)[-2:]
    is_clear = best >= MIN_SCORE and best - second >= MIN_LEAD
    return ORIENTATIONS[scores.index(best)] if is_clear else 0


def prepare(_section: Any, _predictor: None, vision: VisionSettings) -> Callable[..., int]:
    return partial(find_orientation, Network(weights.centerface(vision)))
