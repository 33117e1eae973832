"""A face's low-frequency shading, which tells a portrait from a live person.

It is the same in every view of a picture, but changes as a person moves. An identity embedding
cannot do this, since it is trained to ignore pose, and it changes with blur.
"""

import numpy as np
from PIL import Image

from egolake.vision.centerface import CHIP_LANDMARKS
from egolake.vision.faces import DetectedFace, aligned

SIDE, FREQUENCIES = 32, 6
"""The aligned face's side, and DCT frequencies kept on each axis. Higher ones change with blur."""

# Wider than the chip of the identity network, to take in the outline of the head.
_LANDMARKS = 0.5 + (CHIP_LANDMARKS - 0.5) / 1.3
_DCT = np.cos(np.pi * np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE)
_DCT[0] /= np.sqrt(2)
# The lowest frequencies are the strongest but mostly show the lighting, so they weigh less.
_WEIGHTS = np.hypot(*np.ogrid[:FREQUENCIES, :FREQUENCIES])


def appearance(image: Image.Image, face: DetectedFace) -> np.ndarray:
    """35 low-frequency DCT coefficients, as a unit vector."""
    grey = np.asarray(aligned(image, face.landmarks, _LANDMARKS, SIDE).convert("L"))
    coefficients = (_DCT @ grey @ _DCT.T * _WEIGHTS).ravel()[1:]
    return (coefficients / max(np.linalg.norm(coefficients), 1e-9)).astype(np.float32)
