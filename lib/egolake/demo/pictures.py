"""One staged photo: faces from the ORL database (AT&T Laboratories Cambridge) over a place."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from egolake.demo import rooms

WIDTH, HEIGHT = 800, 600
SWAY = 40
"""How far the camera moves between photos, in pixels."""
FOCAL_PX = 0.9 * WIDTH
HEAD_CM = 18.0
"""What the width of an ORL picture spans."""
NEAR_CM, BYSTANDER_CM, PORTRAIT_CM = 120.0, 255.0, 125.0

PEOPLE = dict(zip("ABCDEFGHIJKL", (10, 22, 5, 35, 26, 11, 40, 12, 18, 34, 6, 27), strict=True))
"""Each letter's subject in the ORL database. images/faces.webp has a row of poses for each."""
POSES = 10
JACKETS = [(96, 110, 140), (44, 48, 60), (150, 160, 180), (96, 84, 76)]

DRAWN_PLACES = {"meeting_room": rooms.meeting_room, "office": rooms.office}
PHOTOGRAPHED_PLACES = {
    "cafe": ("egolake.demo", "images/cafe.webp"),
    "garage": ("egolake.demo", "images/garage.webp"),
    "park": ("sklearn", "datasets/images/china.jpg"),
    "garden": ("sklearn", "datasets/images/flower.jpg"),
}
POCKET = "pocket"
"""The place where every photo is black."""


def compose(
    place: str,
    near: Sequence[str],
    bystanders: Sequence[str],
    portrait: str | None,
    random: np.random.Generator,
) -> Image.Image:
    """People move and change pose from photo to photo; a portrait does not."""
    if place == POCKET:
        dark = Image.fromarray(random.integers(0, 6, (12, 16, 3), np.uint8))
        return dark.resize((WIDTH, HEIGHT))
    canvas = _backdrop(place).copy()
    for seat, person in enumerate(bystanders):
        _seat(canvas, person, 0.72 - 0.2 * seat, BYSTANDER_CM, random)
    for seat, person in enumerate(near):
        _seat(canvas, person, (seat + 0.5) / len(near), NEAR_CM, random)
    if place in DRAWN_PLACES:
        desk = (0, round(rooms.DESK_EDGE * canvas.height), *canvas.size)
        canvas.paste(_backdrop(place).crop(desk), desk)
    if portrait:
        mounted = ImageOps.expand(_head(portrait, 1, PORTRAIT_CM), 8, rooms.WHITE)
        canvas.paste(ImageOps.expand(mounted, 7, (84, 54, 30)), (355, 340))
    left, top = random.integers(0, SWAY, 2).tolist()
    exposure = random.uniform(0.92, 1.05)
    view = canvas.crop((left, top, left + WIDTH, top + HEIGHT))
    return view.point(lambda level: min(255, level * exposure))


@cache
def _shipped(package: str, path: str) -> Image.Image:
    with (files(package) / path).open("rb") as file, Image.open(file) as picture:
        return picture.convert("RGB")


@cache
def _backdrop(place: str) -> Image.Image:
    size = (WIDTH + SWAY, HEIGHT + SWAY)
    if place in DRAWN_PLACES:
        return rooms.draw_room(DRAWN_PLACES[place](), size)
    return _shipped(*PHOTOGRAPHED_PLACES[place]).resize(size)


def _head(person: str, pose: int, distance_cm: float) -> Image.Image:
    sheet = _shipped("egolake.demo", "images/faces.webp")
    width, height = sheet.width // POSES, sheet.height // len(PEOPLE)
    left, top = (pose - 1) * width, list(PEOPLE).index(person) * height
    head = sheet.crop((left, top, left + width, top + height))
    return ImageOps.scale(head, FOCAL_PX * HEAD_CM / distance_cm / head.width)


def _seat(
    canvas: Image.Image, person: str, across: float, distance_cm: float, random: np.random.Generator
) -> None:
    head = _head(
        person, int(random.integers(1, POSES + 1)), distance_cm * random.uniform(0.94, 1.06)
    )
    width, height = head.size
    x = int(SWAY / 2 + WIDTH * (across + random.uniform(-0.03, 0.03)))
    y = int(HEIGHT * random.uniform(0.38, 0.44))
    pen, neck = ImageDraw.Draw(canvas), y + 0.45 * height
    jacket = JACKETS[list(PEOPLE).index(person) % len(JACKETS)]
    pen.rounded_rectangle((x - width, neck, x + width, 2 * HEIGHT), 0.6 * width, jacket)
    pen.regular_polygon((x, neck + 0.2 * width, 0.4 * width), 3, 180, rooms.WHITE)
    rows, columns = np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)
    opacity = np.clip(6 * (1 - np.abs(rows) ** 3 - np.abs(columns) ** 3), 0, 1)
    mask = Image.fromarray((255 * opacity).astype(np.uint8))
    canvas.paste(head, (x - width // 2, y - height // 2), mask)
