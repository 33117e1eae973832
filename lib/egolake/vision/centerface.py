"""The default face back end: CenterFace finds faces and dlib's ResNet embeds them.

Most photos hold no face. So a small copy is searched first, at a low threshold, and each candidate
is then confirmed in a close-up. That is faster and more accurate than one search of a larger copy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from egolake.vision.faces import DetectedFace, aligned, overlaps, square, without_overlaps
from egolake.vision.network import Device, Network

CANDIDATE_SCORE, FACE_SCORE = 0.18, 0.45
CLOSE_UP_SIDE, CLOSE_UP_FACE = 96, 44
"""The side of a close-up, and the height of the face in it, in pixels."""
SMALLEST_CANDIDATE = 6
"""In pixels of the first search. Smaller ones are distant crowds, too costly to confirm."""
STRIDE, SIZE_MULTIPLE = 4, 32
CHIP_SIDE = 150
CHIP_LANDMARKS = np.array(
    [[0.314, 0.304], [0.686, 0.304], [0.5, 0.518], [0.345, 0.69], [0.655, 0.69]]
)
"""Where CenterFace's landmarks lie, on average, in the chips that dlib cuts for its network."""


@dataclass
class CenterFace:
    """The face back end that runs CenterFace and dlib's ResNet in ONNX Runtime."""

    detector: Network
    identity: Network
    name: str = "centerface"
    face_height_cm: float = 18.0
    expression_frame: tuple[float, float] = (1.06, -0.03)

    def detect(
        self, images: Sequence[Image.Image], sides: Sequence[float], device: Device
    ) -> list[list[DetectedFace]]:
        return find_faces(self.detector, images, sides, device)

    def embed(
        self, faces: Sequence[tuple[Image.Image, DetectedFace]], device: Device
    ) -> np.ndarray:
        chips = [aligned(image, face.landmarks, CHIP_LANDMARKS, CHIP_SIDE) for image, face in faces]
        return np.array([outputs[0] for outputs in self.identity.run(chips, device)])


def likely_faces(detector: Network, image: Image.Image, side: float) -> list[DetectedFace]:
    """Every candidate from a search at `side` x `side` pixels, without confirming any."""
    copy = _small_copy(image, side)
    [maps] = detector.run([copy])
    return [face.moved(np.divide(image.size, copy.size)) for face in _faces(maps, CANDIDATE_SCORE)]


def find_faces(
    detector: Network, images: Sequence[Image.Image], sides: Sequence[float], device: Device
) -> list[list[DetectedFace]]:
    copies = [_small_copy(image, side) for image, side in zip(images, sides, strict=True)]
    found: list[list[DetectedFace]] = [[] for _ in images]
    candidates = []
    for index, maps in enumerate(detector.run(copies, device)):
        scale = np.divide(images[index].size, copies[index].size)
        for face in _faces(maps, CANDIDATE_SCORE):
            if face.confidence >= FACE_SCORE and face.height >= CLOSE_UP_FACE:
                found[index].append(face.moved(scale))
            elif face.height >= SMALLEST_CANDIDATE:
                candidates.append((index, face.moved(scale)))

    close_ups = [
        square(images[index], face.centre, _close_up_span(face), CLOSE_UP_SIDE)
        for index, face in candidates
    ]
    close_up_maps = detector.run(close_ups, device)
    for (index, face), maps in zip(candidates, close_up_maps, strict=True):
        if confirmed := _confirm(face, _faces(maps, FACE_SCORE)):
            found[index].append(confirmed)
    return [without_overlaps(faces) for faces in found]


def _small_copy(image: Image.Image, side: float) -> Image.Image:
    scale = side / math.sqrt(image.width * image.height) / SIZE_MULTIPLE
    width, height = (max(1, round(length * scale)) * SIZE_MULTIPLE for length in image.size)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=1.0)


def _close_up_span(face: DetectedFace) -> float:
    return float(max(face.box[2:] - face.box[:2])) * CLOSE_UP_SIDE / CLOSE_UP_FACE


def _confirm(candidate: DetectedFace, seen: list[DetectedFace]) -> DetectedFace | None:
    span = _close_up_span(candidate)
    for face in seen:
        placed = face.moved(span / CLOSE_UP_SIDE, candidate.centre - span / 2)
        if overlaps(placed.box, candidate.box).item() > 0.25:
            return placed
    return candidate if candidate.confidence >= FACE_SCORE + 0.05 else None


def _faces(maps: list[np.ndarray], threshold: float) -> list[DetectedFace]:
    """Decodes the network's four output maps, which give coordinates as (y, x)."""
    scores, log_sizes, offsets, points = maps
    faces = []
    for row, column in np.argwhere(scores[0] >= threshold):
        around = scores[0, max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        if scores[0, row, column] < around.max():
            continue
        size = np.exp(log_sizes[::-1, row, column].astype(float)) * STRIDE
        corner = (np.array([column, row]) + offsets[::-1, row, column] + 0.5) * STRIDE - size / 2
        landmarks = corner + points[:, row, column].reshape(5, 2)[:, ::-1] * size
        box = np.concatenate([corner, corner + size])
        faces.append(DetectedFace(box, landmarks, float(scores[0, row, column])))
    return without_overlaps(faces)
