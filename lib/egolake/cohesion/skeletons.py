"""Drawing people's keypoints as stick figures, with nothing else of the photo."""

import numpy as np
from PIL import Image, ImageDraw

KEYPOINTS = 17
# COCO's order: nose, then left and right eye, ear, shoulder, elbow, wrist, hip, knee and ankle.
HEAD = ((0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6))
ARMS = ((5, 7), (7, 9), (6, 8), (8, 10))
TRUNK = ((5, 6), (5, 11), (6, 12), (11, 12))
LEGS = ((11, 13), (13, 15), (12, 14), (14, 16))
LIMBS = (*HEAD, *ARMS, *TRUNK, *LEGS)


def in_unit_square(people: np.ndarray, width: int, height: int) -> np.ndarray:
    """From a photo's pixels to shares of the square around it, so that bodies keep their shape."""
    return (people - [width / 2, height / 2]) / max(width, height) + 0.5


def draw_skeletons(people: np.ndarray, side: int) -> Image.Image:
    """One colour for each limb, on black. `people` is [people, 17, 2], NaN where not seen."""
    canvas = Image.new("RGB", (side, side))
    pen = ImageDraw.Draw(canvas)
    for person in people * side:
        for number, limb in enumerate(LIMBS):
            ends = person[list(limb)]
            if np.isfinite(ends).all():
                colour = f"hsv({360 * number // len(LIMBS)},100%,100%)"
                pen.line(ends.ravel().tolist(), colour, max(1, side // 75))
    return canvas
