"""Portraits and screens pasted into photos of places, for the cases that the real data lacks."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from tools.starters.staged_scenes import bust

WIDTH, HEIGHT = 640, 480
FOCAL_PX, PORTRAIT_CM = 0.9 * WIDTH, 32
"""A Narrative Clip's lens, and what the width of a portrait spans."""
DEVICES = {"television": (16 / 9, 0.3, 0.8), "laptop": (1.6, 0.35, 0.65), "phone": (0.55, 0.2, 0.3)}
"""Each screen's width over its height, and the least and greatest share of the view's width."""


def backdrop(photo: Image.Image) -> Image.Image:
    return photo.convert("RGB").resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)


def with_people(
    place: Image.Image, seats: list[tuple[Image.Image, float]], random: np.random.Generator
) -> Image.Image:
    """Each seat is a portrait and its distance in centimetres."""
    view = place.copy()
    for seat, (portrait, distance_cm) in enumerate(seats):
        size = int(FOCAL_PX * PORTRAIT_CM / distance_cm * random.uniform(0.92, 1.08))
        middle = int(WIDTH * ((seat + 0.5) / len(seats) + random.uniform(-0.04, 0.04)))
        top = int(HEIGHT * random.uniform(0.4, 0.48)) - size // 2
        trunk = (middle - 0.45 * size, top + 0.75 * size, middle + 0.45 * size, top + 2.2 * size)
        clothes = tuple(random.integers(30, 130, 3).tolist())
        ImageDraw.Draw(view).rounded_rectangle(trunk, 0.25 * size, clothes)
        view.paste(portrait.resize((size, size)), (middle - size // 2, top), bust(size))
    return view


def with_screen(
    place: Image.Image, shown: Image.Image, device: str, random: np.random.Generator
) -> Image.Image:
    """The same state of `random` puts the same device in the same spot."""
    shape, least, greatest = DEVICES[device]
    width = int(WIDTH * random.uniform(least, greatest))
    height, bezel = int(width / shape), int(random.integers(4, 15))
    left = int((WIDTH - width) * random.uniform(0.25, 0.75))
    top = int((HEIGHT - height) * random.uniform(0.2, 0.5))
    right, bottom, middle = left + width, top + height, left + width // 2
    view = ImageEnhance.Brightness(place).enhance(random.uniform(0.5, 1))
    pen, grey = ImageDraw.Draw(view), (int(random.integers(10, 45)),) * 3
    if device == "television":
        pen.rectangle((middle - 0.06 * width, top, middle + 0.06 * width, bottom + 40), grey)
        pen.rectangle((middle - 0.2 * width, bottom + 36, middle + 0.2 * width, bottom + 44), grey)
    if device == "laptop":
        base = [(left - bezel, bottom), (right + bezel, bottom)]
        pen.polygon([*base, (right + 60, bottom + 110), (left - 60, bottom + 110)], (150, 150, 155))
        for row in range(4):
            for key in np.linspace(left - 6 * row, right - 18 + 6 * row, 13).tolist():
                pen.rectangle((key, bottom + 20 + 16 * row, key + 15, bottom + 32 + 16 * row), grey)
    frame = (left - bezel, top - bezel, right + bezel, bottom + bezel)
    pen.rounded_rectangle(frame, 18 if device == "phone" else 3, grey)
    view.paste(ImageOps.fit(shown.convert("RGB"), (width, height)), (left, top))
    return view
