"""Days of a chest camera, staged from portraits and places, with what only looks like company."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance

from tools.starters.looks import fisheye, moved, opened
from tools.starters.staged_people import HEIGHT, WIDTH, backdrop, with_people, with_screen
from tools.starters.who_photos import N_FOLDS, labelled_photos

ROOMS = ("coffee_shop", "restaurant", "living_room", "kitchen", "dining_room", "office")
PEOPLED = {
    "gathering": (True, "together", ("restaurant", "coffee_shop", "bar", "tagged", "asked")),
    "presentation": (True, "meeting", ("conference_room", "office", "classroom")),
    "lecture": (False, "strangers", ("auditorium", "food_court", "airport_terminal")),
}
"""Whether it is company, the label of its photo, and the folders that it comes from."""
START = datetime(2025, 3, 3, 8)


@dataclass(frozen=True)
class Episode:
    """The photos of one staged situation."""

    kind: str
    in_company: bool
    photos: list[Image.Image]


class Stage:
    """One wearer's episodes. Nobody has two parts."""

    def __init__(self, data: Path, photos: pd.DataFrame, seed: int) -> None:
        self.data, self.photos = data, photos
        self.every = (30, 60, 45)[(seed + seed // N_FOLDS) % 3]
        people = sorted((data / "identities").iterdir())[seed % 2 :: 2]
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
            yield self.alone(self.place(["tagged", "asked"]), 5)
            yield Episode(kind, in_company, self.faceless(kind))
        yield self.alone(self.place(), 3)
        yield from self.crowd()

    def faceless(self, kind: str) -> list[Image.Image]:
        """The people are the photo's own, too small or too still for their faces to count."""
        _, who, folders = PEOPLED[kind]
        place = self.place(folders, who)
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
        spot, photos = self.random.integers(2**32), []
        for _ in range(self.length(12)):
            shown = opened(self.pick(presenter if self.random.random() < 0.75 else groups))
            room = with_screen(place, shown, "television", np.random.default_rng(spot))
            photos.append(self.shot(room, []))
        yield Episode("television", False, photos)

    def alone(self, place: Image.Image, minutes: float) -> Episode:
        return Episode("alone", False, [self.shot(place, []) for _ in range(self.length(minutes))])

    def shot(self, place: Image.Image, seats: Sequence[tuple[list[Path], float]]) -> Image.Image:
        seated = [(opened(self.pick(portraits)), distance_cm) for portraits, distance_cm in seats]
        return next_view(with_people(place, seated, self.random), self.random)

    def place(self, folders: Sequence[str] = ROOMS, who: str = "nobody") -> Image.Image:
        paths = self.photos["path"][self.photos["who"] == who]
        return backdrop(opened(self.pick([path for path in paths if path.parent.name in folders])))

    def pick(self, paths: Sequence[Path]) -> Path:
        return paths[int(self.random.integers(len(paths)))]

    def length(self, minutes: float) -> int:
        return max(1, round(minutes * 60 / self.every))


def next_view(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    return ImageEnhance.Brightness(moved(photo, random)).enhance(random.uniform(0.85, 1.1))


def stage_wearers(data: Path, photos: Path, seeds: Sequence[int]) -> pd.DataFrame:
    """A day for a wearer of each seed, with its labels.

    A day's places come from one fold of the labelled photos: its seed modulo the number of folds.
    """
    labelled = labelled_photos(data).query("not is_held_out")
    labels: list[dict] = []
    for seed in seeds:
        stage = Stage(data, labelled[labelled["fold"] == seed % N_FOLDS], seed)
        labels += _written(stage.day(), photos / f"staged-{seed}", stage.every)
    return pd.DataFrame(labels)


def stage_held_out_frames(data: Path, photos: Path) -> pd.DataFrame:
    """Each held-out single photo as ten minutes of slightly moved views, with its label."""
    random = np.random.default_rng(0)

    def episodes() -> Iterator[Episode]:
        for row in labelled_photos(data).query("is_held_out and source != 'streams'").itertuples():
            photo, kind = opened(row.path), "companion in view"
            if row.who != "together":
                kind = "alone"
            elif row.path.parent.name == "table":
                kind = "partner across a table"
            elif row.source == "scenes":
                photo, kind = fisheye(backdrop(photo), random), "group through a fisheye"
            yield Episode(kind, kind != "alone", [next_view(photo, random) for _ in range(10)])

    return pd.DataFrame(_written(episodes(), photos / "frames", 60, pause_minutes=50))


def _written(
    episodes: Iterable[Episode], folder: Path, every_seconds: int, pause_minutes: int = 0
) -> Iterator[dict]:
    """Saves the photos as a Narrative Clip names them, and gives each episode's label."""
    taken_at = START
    for episode in episodes:
        times = pd.date_range(taken_at, periods=len(episode.photos), freq=f"{every_seconds}s")
        for photo, time in zip(episode.photos, times, strict=True):
            path = folder / f"{time:%Y/%m/%d/%H%M%S}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            photo.save(path, quality=85)
        yield {
            "participant_id": folder.name,
            "start": times[0],
            "end": times[-1],
            "kind": "interacting",
            "value": "yes" if episode.in_company else "no",
            "episode": episode.kind,
        }
        taken_at = times[-1] + timedelta(seconds=every_seconds, minutes=pause_minutes)
