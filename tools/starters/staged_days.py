"""Days of a chest camera, staged from portraits and places, with what only looks like company."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from egolake.social.surroundings.phrases import WHO
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import ContextSettings
from egolake.vision.context.step import embed
from egolake.vision.context.weights import image_model
from egolake.vision.network import CPU, Network
from tools.starters.staged_scenes import bust

WIDTH, HEIGHT = 640, 480
FOCAL_PX, PORTRAIT_CM = 0.9 * WIDTH, 32
"""A Narrative Clip's lens, and what the width of a portrait spans."""
SITTING = ("coffee_shop", "restaurant", "living_room", "kitchen", "bar", "courtyard", "office")
PEOPLED = {
    "gathering": (True, ("restaurant", "coffee_shop", "bar"), "together", 0.6),
    "presentation": (True, ("conference_room",), "meeting", 0.4),
    "lecture": (False, ("auditorium", "food_court", "airport_terminal"), "strangers", 0.5),
}
"""Whether it is company, where it is, and what a photo must show, how surely."""
START = datetime(2025, 3, 3, 8)


@dataclass(frozen=True)
class Episode:
    kind: str
    in_company: bool
    photos: list[Image.Image]


class Stage:
    """One wearer's episodes. Nobody has two parts."""

    def __init__(self, data: Path, people: Sequence[Path], every_seconds: int, seed: int) -> None:
        self.data, self.every = data, every_seconds
        self.random = np.random.default_rng(seed)
        self.cast = [
            sorted(people[at].glob("*.jpg")) for at in self.random.permutation(len(people))
        ]

    def day(self) -> Iterator[Episode]:
        """Each scene is followed by time alone, as often in the same place as in another."""
        scenes: list[Callable[[Image.Image], Iterator[Episode]]] = [
            lambda place: self.talk(place, seen=0.95),
            lambda place: self.talk(place, seen=0.55),
            lambda place: self.talk(place, seen=0.25),
            self.brief_talk,
            self.bystander,
            self.passer_by,
            self.television,
        ]
        for at in self.random.permutation(len(scenes)):
            place = self.place()
            yield self.alone(place, 2)
            yield from scenes[at](place)
            if self.random.random() < 0.6:
                yield self.alone(place, self.random.uniform(2, 9))
        yield from self.meeting()
        for kind, (in_company, *_) in PEOPLED.items():
            yield self.alone(self.place(), 3)
            yield Episode(kind, in_company, self.faceless(kind))
        yield self.alone(self.place(), 3)
        yield from self.crowd()

    def faceless(self, kind: str) -> list[Image.Image]:
        """The people are the photo's own, too small or too still for their faces to count."""
        _, places, answer, least = PEOPLED[kind]
        place = self.place(places, answer, least)
        photos = self.alone(place, self.random.uniform(4, 8)).photos
        if kind == "gathering":
            # For minutes on end a chest camera sees only the table.
            table = place.resize(place.size, box=(0.2 * WIDTH, 0.6 * HEIGHT, 0.6 * WIDTH, HEIGHT))
            for _ in range(2):
                photos += self.alone(table, self.random.uniform(3, 10)).photos
                photos += self.alone(place, self.random.uniform(2, 5)).photos
        return photos

    def talk(self, place: Image.Image, seen: float) -> Iterator[Episode]:
        """Out of view, the camera sees the same place: a table, or a face that is turned away."""
        count = self.random.choice([1, 1, 2])
        seats = [(self.cast.pop(), self.random.uniform(80, 150)) for _ in range(count)]
        length = self.length(self.random.uniform(6, 10) / seen**0.7)
        is_seen = self.random.random(length) < seen
        is_seen[[0, -1]] = True
        yield Episode("talk", True, [self.shot(place, seats if on else []) for on in is_seen])

    def brief_talk(self, place: Image.Image) -> Iterator[Episode]:
        """The same person twice, with time alone between."""
        seats = [(self.cast.pop(), self.random.uniform(80, 150))]
        for turn in range(2):
            if turn:
                yield self.alone(place, self.random.uniform(11, 16))
            length = max(3, self.length(self.random.uniform(2, 7)))
            yield Episode("talk", True, [self.shot(place, seats) for _ in range(length)])

    def meeting(self) -> Iterator[Episode]:
        place = self.place(["conference_room"])
        seats = [(self.cast.pop(), self.random.uniform(260, 380)) for _ in range(3)]
        yield Episode("meeting", True, [self.shot(place, seats) for _ in range(self.length(8))])

    def bystander(self, place: Image.Image) -> Iterator[Episode]:
        seats = [(self.cast.pop(), self.random.uniform(240, 330))]
        yield Episode("bystander", False, [self.shot(place, seats) for _ in range(self.length(9))])

    def passer_by(self, place: Image.Image) -> Iterator[Episode]:
        seats = [(self.cast.pop(), self.random.uniform(70, 130))]
        length = 1 + (self.every <= 30)
        yield Episode("passer-by", False, [self.shot(place, seats) for _ in range(length)])

    def crowd(self) -> Iterator[Episode]:
        """Near strangers, each seen once: waiting at a counter, or walking among them."""
        place, is_walking = self.place(), self.random.random() < 0.5
        photos: list[Image.Image] = []
        while len(self.cast) > 1 and len(photos) < self.length(14):
            count = self.random.choice([1, 1, 2])
            seats = [(self.cast.pop(), self.random.uniform(70, 150)) for _ in range(count)]
            photos.append(self.shot(self.place() if is_walking else place, seats))
        yield Episode("crowd", False, photos)

    def television(self, place: Image.Image) -> Iterator[Episode]:
        """A presenter, with cuts to groups."""
        presenter, groups = self.cast.pop(), sorted(self.data.glob("group_photos/*/*.jpg"))
        width = int(WIDTH * self.random.uniform(0.4, 0.75))
        height, photos = width * 9 // 16, []
        left, top = (WIDTH - width) // 2, (HEIGHT - height) // 3
        for _ in range(self.length(12)):
            picture = Image.open(self.pick(presenter if self.random.random() < 0.75 else groups))
            room, middle = place.copy(), WIDTH // 2
            pen = ImageDraw.Draw(room)
            pen.rectangle((middle - 40, top, middle + 40, top + height + 40), "#181818")
            pen.rectangle((left - 12, top - 12, left + width + 12, top + height + 14), "#101010")
            room.paste(ImageOps.fit(picture, (width, height)), (left, top))
            photos.append(self.shot(room, []))
        yield Episode("television", False, photos)

    def alone(self, place: Image.Image, minutes: float) -> Episode:
        return Episode("alone", False, [self.shot(place, []) for _ in range(self.length(minutes))])

    def shot(self, place: Image.Image, seats: Sequence[tuple[list[Path], float]]) -> Image.Image:
        view = place.copy()
        for seat, (portraits, distance_cm) in enumerate(seats):
            size = int(FOCAL_PX * PORTRAIT_CM / distance_cm * self.random.uniform(0.92, 1.08))
            middle = int(WIDTH * ((seat + 0.5) / len(seats) + self.random.uniform(-0.04, 0.04)))
            top = int(HEIGHT * self.random.uniform(0.4, 0.48)) - size // 2
            trunk = (
                middle - 0.45 * size,
                top + 0.75 * size,
                middle + 0.45 * size,
                top + 2.2 * size,
            )
            ImageDraw.Draw(view).rounded_rectangle(trunk, 0.25 * size, "#3a4150")
            person = Image.open(self.pick(portraits)).resize((size, size))
            view.paste(person, (middle - size // 2, top), bust(size))
        across, down = (self.random.uniform(0.02, 0.1, 2) * view.size).tolist()
        box = (across, down, across + 0.88 * WIDTH, down + 0.88 * HEIGHT)
        view = view.rotate(self.random.normal(0, 2), Image.Resampling.BILINEAR)
        view = view.resize(view.size, Image.Resampling.BILINEAR, box)
        return ImageEnhance.Brightness(view).enhance(self.random.uniform(0.85, 1.1))

    def place(
        self, kinds: Sequence[str] = SITTING, answer: str = "nobody", least: float = 0.85
    ) -> Image.Image:
        """Many photos of places have people in them, so the image-text model sorts them."""
        paths = sorted(path for kind in kinds for path in self.data.glob(f"scenes/{kind}/*.jpg"))
        while who_is_in(path := self.pick(paths))[answer] < least:
            pass
        return Image.open(path).convert("RGB").resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)

    def pick(self, paths: Sequence[Path]) -> Path:
        return paths[int(self.random.integers(len(paths)))]

    def length(self, minutes: float) -> int:
        return max(1, round(minutes * 60 / self.every))


@cache
def who_is_in(place: Path) -> dict[str, float]:
    network, who = _judges()
    embedding = embed(network, Image.open(place).convert("RGB"), CPU)
    return dict(zip(who.names, who.probabilities(embedding[None])[0], strict=True))


@cache
def _judges() -> tuple[Network, Answers]:
    return Network(image_model(ContextSettings())), Answers.of(ContextSettings(), WHO)


def stage_wearers(data: Path, photos: Path, seeds: Sequence[int]) -> Path:
    """A day for a wearer of each seed. Returns the file of their labels, with each one's kind."""
    people, rows = sorted((data / "identities").iterdir()), []
    for seed in seeds:
        name, taken_at = f"staged-{seed}", START
        stage = Stage(data, people[seed % 2 :: 2], (30, 60, 45)[seed % 3], seed)
        for episode in stage.day():
            times = [
                taken_at + timedelta(seconds=stage.every * n) for n in range(len(episode.photos))
            ]
            for photo, time in zip(episode.photos, times, strict=True):
                path = photos / name / f"{time:%Y/%m/%d/%H%M%S}.jpg"
                path.parent.mkdir(parents=True, exist_ok=True)
                photo.save(path, quality=85)
            value = "yes" if episode.in_company else "no"
            rows.append((name, times[0], times[-1], "interacting", value, episode.kind))
            taken_at = times[-1] + timedelta(seconds=stage.every)
    with (labels := photos.parent / "staged_labels.csv").open("w", newline="") as file:
        header = ("participant_id", "start", "end", "kind", "value", "episode")
        csv.writer(file).writerows([header, *rows])
    return labels
