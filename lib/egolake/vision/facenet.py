"""The papers' face back end: facenet-pytorch's MTCNN and InceptionResnetV1."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import torch
from facenet_pytorch import MTCNN, InceptionResnetV1, extract_face, fixed_image_standardization
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision.faces import DetectedFace, without_overlaps
from egolake.vision.network import Device

FACE_SCORE = 0.95
SMALLEST_FACE = 9
"""In pixels, at the detector's input size."""
CHIP_SIDE = 160


@dataclass
class FaceNet:
    """The face back end that runs MTCNN and InceptionResnetV1 in torch."""

    weights: bytes = field(repr=False)
    name = "facenet"
    face_height_cm = 18.3
    expression_frame = (0.96, -0.015)

    def detect(
        self, images: Sequence[Image.Image], sides: Sequence[float], device: Device
    ) -> list[list[DetectedFace]]:
        detector = _detector(_place(device))
        found = []
        # One picture at a time: MTCNN's results depend on the rest of a batch.
        for image, side in zip(images, sides, strict=True):
            scale = math.sqrt(image.width * image.height) / side
            detector.min_face_size = max(12, SMALLEST_FACE * scale)
            faces = []
            if min(image.size) > detector.min_face_size:  # or its pyramid is empty, and it fails
                boxes, scores, landmarks = detector.detect(image, landmarks=True)
                faces = [
                    DetectedFace(boxes[n].astype(float), landmarks[n].astype(float), float(score))
                    for n, score in enumerate(scores)
                    if score is not None and score >= FACE_SCORE
                ]
            found.append(without_overlaps(faces))
        return found

    def embed(
        self, faces: Sequence[tuple[Image.Image, DetectedFace]], device: Device
    ) -> np.ndarray:
        identity = identity_network(self.weights, _place(device))
        chips = [extract_face(image, face.box, CHIP_SIDE, margin=14) for image, face in faces]
        batches = fixed_image_standardization(torch.stack(chips)).split(device.batch_size)
        with torch.inference_mode():
            return torch.cat([identity(each.to(_place(device))) for each in batches]).cpu().numpy()


@lru_cache(1)
def _detector(place: str) -> MTCNN:
    torch.set_num_threads(1)
    return MTCNN(keep_all=True, device=place)


@lru_cache(1)
def identity_network(weights: bytes, place: str) -> InceptionResnetV1:
    network = InceptionResnetV1().eval()
    try:
        state = torch.load(io.BytesIO(weights), "cpu", weights_only=True)
        network.load_state_dict({k: v for k, v in state.items() if "logits" not in k})
    except Exception as error:  # torch's reader can raise anything on a damaged file
        raise EgolakeError("FaceNet's weights file is damaged: replace it.") from error
    return network.to(place)


def _place(device: Device) -> str:
    return "cpu" if device.gpu is None else f"cuda:{device.gpu}"
