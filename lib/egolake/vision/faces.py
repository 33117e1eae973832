"""The interface of a face back end, and the geometry that back ends share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL import Image

from egolake.core.boxes import overlap
from egolake.vision.network import Device


@dataclass(frozen=True)
class DetectedFace:
    """A face as a detector found it."""

    box: np.ndarray
    """Left, top, right, bottom. It may reach past the picture's edge."""
    landmarks: np.ndarray
    """5 x 2: the eyes, the nose and the mouth's corners, the picture's left first."""
    confidence: float

    @property
    def centre(self) -> np.ndarray:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])

    def moved(self, scale: np.ndarray | float, shift: np.ndarray | float = 0.0) -> "DetectedFace":
        corners = self.box.reshape(2, 2) * scale + shift
        return DetectedFace(corners.ravel(), self.landmarks * scale + shift, self.confidence)


class FaceBackend(Protocol):
    """A face detector with its identity network."""

    name: str
    face_height_cm: float
    """The real height that the detector's box covers on an average adult."""
    expression_frame: tuple[float, float]
    """FER2013's crop, in box heights: its side, and how far its centre is below the box's."""

    def detect(
        self, images: Sequence[Image.Image], sides: Sequence[float], device: Device
    ) -> list[list[DetectedFace]]:
        """Each image's faces, searched for in about `side` x `side` pixels."""

    def embed(
        self, faces: Sequence[tuple[Image.Image, DetectedFace]], device: Device
    ) -> np.ndarray:
        """One row for each face, not yet scaled to length one."""


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union of every box with every other."""
    return overlap(boxes.reshape(-1, 1, 4), others.reshape(1, -1, 4))


def without_overlaps(faces: Sequence[DetectedFace]) -> list[DetectedFace]:
    """Non-maximum suppression: keeps the most confident of each set of overlapping faces."""
    kept: list[DetectedFace] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if not (overlaps(face.box, np.array([other.box for other in kept])) > 0.3).any():
            kept.append(face)
    return kept


def square(
    image: Image.Image, centre: np.ndarray, side: float, size: int, degrees: float = 0.0
) -> Image.Image:
    """The square of `side` around `centre`, leaning clockwise by `degrees`, in `size` pixels."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    # Pillow's affine transform does not smooth, so shrink in a second step.
    factor = max(1, round(side / size))
    step = side / (size * factor)
    left = centre[0] - side / 2 * (cos - sin)
    top = centre[1] - side / 2 * (sin + cos)
    matrix = (step * cos, -step * sin, left, step * sin, step * cos, top)
    sampled = image.transform(
        (size * factor, size * factor), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    )
    return sampled.reduce(factor)


def aligned(
    image: Image.Image, landmarks: np.ndarray, template: np.ndarray, size: int
) -> Image.Image:
    """The square in which the landmarks best match `template`, given in shares of its side."""
    found, wanted = landmarks @ [1, 1j], (template - 0.5) @ [1, 1j]
    spread = wanted - wanted.mean()
    turn = np.vdot(spread, found) / np.vdot(spread, spread)
    centre = found.mean() - turn * wanted.mean()
    degrees = float(np.angle(turn, deg=True))
    return square(image, np.array([centre.real, centre.imag]), abs(turn), size, degrees)
