"""Workplaces drawn from boxes, since no installed package ships a photo of one."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

Colour = tuple[int, int, int]
Range = tuple[float, float]

EYE_HEIGHT_CM = 125
DESK_EDGE = 0.675
"""How far down the picture the near desk begins. It hides those who sit behind it."""
DARK, DESK, WHITE, GREY = (38, 40, 46), (206, 186, 150), (240, 240, 236), (150, 152, 156)


class Box(NamedTuple):
    """In centimetres from the floor below the camera: x to the right, y up, z ahead."""

    x: Range
    y: Range
    z: Range
    colour: Colour


def draw_room(boxes: list[Box], size: tuple[int, int]) -> Image.Image:
    """Paints the boxes in the order given, so list the far ones first."""
    width, height = 2 * size[0], 2 * size[1]
    picture = Image.new("RGB", (width, height))
    pen = ImageDraw.Draw(picture)
    focal = 0.7 * width
    for box in boxes:
        for corners, light in _visible_sides(box):
            outline = [
                (width / 2 + focal * x / z, 0.42 * height - focal * (y - EYE_HEIGHT_CM) / z)
                for x, y, z in corners
            ]
            pen.polygon(outline, fill=tuple(int(light * channel) for channel in box.colour))
    pixels = np.asarray(picture.resize(size, Image.Resampling.BOX))
    rows, columns = np.linspace(-1, 1, size[1])[:, None], np.linspace(-1, 1, size[0])
    vignette = 1 - 0.16 * (rows**2 + columns**2)
    return Image.fromarray((pixels * vignette[..., None]).astype(np.uint8))


def _visible_sides(box: Box) -> Iterator[tuple[list[tuple[float, float, float]], float]]:
    (left, right), (bottom, top), (near, far) = box.x, box.y, box.z
    if left > 0 or right < 0:
        x = left if left > 0 else right
        yield [(x, bottom, near), (x, top, near), (x, top, far), (x, bottom, far)], 0.8
    if bottom > EYE_HEIGHT_CM or top < EYE_HEIGHT_CM:
        y = bottom if bottom > EYE_HEIGHT_CM else top
        yield [(left, y, near), (right, y, near), (right, y, far), (left, y, far)], 1.0
    yield [(left, bottom, near), (right, bottom, near), (right, top, near), (left, top, near)], 0.9


def _shell(depth: float, wall: Colour, floor: Colour) -> list[Box]:
    boxes = [
        Box((-900, 900), (-1, 0), (20, depth), floor),
        Box((-900, 900), (260, 261), (20, depth), (222, 222, 218)),
        Box((-261, -260), (0, 260), (20, depth), wall),
        Box((260, 261), (0, 260), (20, depth), wall),
        Box((-260, 260), (0, 260), (depth, depth), wall),
    ]
    tiles = range(200, int(depth), 60)
    boxes += [Box((-260, 260), (260, 260), (z, z + 2), (190, 190, 188)) for z in tiles]
    boxes += [
        Box((x, x + 1), (260, 260), (100, depth), (190, 190, 188)) for x in range(-210, 260, 60)
    ]
    boxes += [
        Box((x, x + 60), (259, 260), (z, z + 60), (255, 255, 255))
        for x, z in product((-150, 90), tiles[::2])
    ]
    boxes += [
        Box((-260, -259), (y, y + 3), (depth - 260, depth - 40), (255, 255, 255))
        for y in range(100, 225, 5)
    ]
    return boxes


def _chair(x: float, z: float) -> list[Box]:
    back = x + 20 if x > 0 else x - 26
    return [
        Box((x - 24, x + 24), (4, 7), (z + 20, z + 25), DARK),
        Box((x - 2, x + 2), (5, 44), (z + 20, z + 25), GREY),
        Box((x - 22, x + 22), (44, 51), (z, z + 46), DARK),
        Box((back, back + 6), (54, 106), (z, z + 46), DARK),
        Box((x - 16, x + 22), (66, 69), (z - 4, z), DARK),
    ]


def _monitor(x: float, z: float) -> list[Box]:
    return [
        Box((x - 11, x + 11), (75, 77), (z - 6, z + 10), DARK),
        Box((x - 3, x + 3), (76, 90), (z + 2, z + 5), DARK),
        Box((x - 27, x + 27), (86, 122), (z, z + 2), DARK),
        Box((x - 25, x + 25), (88, 120), (z, z), (70, 120, 200)),
        Box((x - 19, x + 12), (93, 117), (z, z), WHITE),
        *(Box((x - 17, x + 8), (y, y + 0.7), (z, z), GREY) for y in range(96, 115, 3)),
        Box((x - 22, x + 22), (75, 77), (z - 38, z - 22), DARK),
        *(
            Box((x + across, x + across + 2), (77, 77.4), (z - deep, z - deep + 2), GREY)
            for across, deep in product(range(-20, 20, 3), (26, 30, 34))
        ),
        Box((x + 30, x + 36), (75, 78), (z - 34, z - 24), DARK),
    ]


def meeting_room() -> list[Box]:
    boxes = _shell(420, (214, 216, 214), (108, 108, 112))
    boxes.append(Box((-250, -70), (110, 215), (419, 419), GREY))
    boxes.append(Box((-246, -74), (114, 211), (418, 418), WHITE))
    writing = zip(range(130, 200, 14), (90, 130, 70, 120, 100), strict=True)
    boxes += [Box((-230, -230 + w), (y, y + 2), (417, 417), (36, 64, 130)) for y, w in writing]
    boxes += _chair(-170, 270) + _chair(170, 270)
    boxes.append(Box((-150, 150), (70, 75), (40, 200), DESK))
    return boxes + _monitor(-58, 170) + _monitor(58, 170) + _monitor(0, 170)


def office() -> list[Box]:
    boxes = _shell(420, (214, 216, 214), (108, 108, 112))
    boxes.append(Box((40, 240), (0, 215), (390, 420), (120, 92, 64)))
    spines = [(36, 64, 130), DARK, WHITE, (160, 44, 40), WHITE, (36, 64, 130), GREY]
    for y, x in product(range(12, 200, 41), range(45, 230, 9)):
        boxes.append(Box((x, x + 8), (y, y + 33), (389, 389), spines[(x // 27 + y) % 7]))
        boxes.append(Box((x + 2, x + 6), (y + 17, y + 29), (388, 388), WHITE))
    boxes.append(Box((-30, 22), (0, 135), (365, 420), (186, 188, 184)))
    boxes += [Box((-14, 6), (y, y + 3), (364, 364), DARK) for y in range(22, 135, 33)]
    boxes.append(Box((-200, -60), (135, 205), (419, 419), (176, 140, 96)))
    boxes += [Box((x, x + 21), (155, 188), (418, 418), WHITE) for x in range(-192, -80, 33)]
    boxes.append(Box((-240, -50), (70, 75), (340, 420), DESK))
    boxes += _monitor(-140, 390) + _chair(-150, 270)
    boxes.append(Box((-150, 150), (70, 75), (60, 190), DESK))
    boxes += _monitor(-66, 165) + _monitor(66, 165)
    boxes.append(Box((-14, 8), (75, 77), (110, 140), WHITE))
    return boxes
