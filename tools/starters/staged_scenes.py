"""Windows of a worn camera, staged from still photos of places."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from tqdm import tqdm

from egolake.training.examples import Example
from egolake.vision.expression import EXPRESSIONS

FORMAL = ("auditorium", "classroom", "conference_room", "office")
EVERYDAY = (
    *("bakery_shop", "bar", "bedroom", "coffee_shop", "courtyard", "dining_room", "food_court"),
    *("kitchen", "living_room", "restaurant"),
)
"""The informal places where people most often sit and talk, which are staged more often."""
EITHER = ("corridor", "hospital_room", "lobby")
SIDE = 160


@dataclass(frozen=True)
class Views:
    """Scene features of several views of one photo. The first is the photo as it is."""

    place: str
    number: int
    features: np.ndarray
    path: Path
    formal: float = np.nan
    """The image-text model's probability, where it has seen the photo."""


def scene_views(
    data: Path,
    describe: Callable[[Sequence[Image.Image]], np.ndarray],
    views_by_place: Callable[[str], tuple[int, int]],
) -> list[Views]:
    """`views_by_place` gives how many photos of a place to use, and how many views of each."""
    random = np.random.default_rng(0)
    portraits = sorted((data / "identities").glob("*/*.jpg"))
    places = sorted(p for p in (data / "scenes").iterdir() if p.is_dir() and p.name not in EITHER)
    found = []
    for place in tqdm(places, "Scenes", unit="place", leave=False, disable=None):
        n_photos, n_views = views_by_place(place.name)
        for number, path in enumerate(sorted(place.glob("*.jpg"))[:n_photos]):
            photo = Image.open(path).convert("RGB")
            views = [photo] + [worn_view(photo, portraits, random) for _ in range(n_views - 1)]
            found.append(Views(place.name, number, describe(views), path))
    return found


def worn_view(
    photo: Image.Image, portraits: Sequence[Path], random: np.random.Generator
) -> Image.Image:
    """Closer, tilted, dimmer and often filled by a person, who is as likely in any place."""
    view = photo.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    for _ in range(random.choice(3, p=[0.25, 0.55, 0.2])):
        size = int(SIDE * random.uniform(0.45, 0.95))
        person = Image.open(portraits[int(random.integers(len(portraits)))]).resize((size, size))
        left = int(random.uniform(-0.25 * size, SIDE - 0.75 * size))
        view.paste(person, (left, SIDE - int(size * random.uniform(0.9, 1))), bust(size))
    inset = SIDE * random.uniform(0.04, 0.14)
    view = view.rotate(random.normal(0, 9), Image.Resampling.BILINEAR)
    view = view.resize((SIDE, SIDE), box=(inset, inset, SIDE - inset, SIDE - inset))
    if random.random() < 0.5:
        view = view.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    view = ImageEnhance.Color(view).enhance(random.uniform(0.5, 1.2))
    return ImageEnhance.Brightness(view).enhance(random.uniform(0.3, 1.15))


def staged_windows(
    views: Sequence[Views], wearers: int, per_view: float, longest: int = 8
) -> Iterator[Example]:
    """A photo belongs to one wearer. Half of the windows show one photo, the rest up to three."""
    random = np.random.default_rng(0)
    for wearer in range(wearers):
        own = [photo for photo in views if photo.number % wearers == wearer]
        for photo in own:
            same_place = [other for other in own if other.place == photo.place]
            for _ in range(round(per_view * len(photo.features))):
                others = random.integers(len(same_place), size=random.choice([0, 0, 1, 2]))
                shown = [photo, *(same_place[i] for i in others)]
                pool = [(row, one.formal) for one in shown for row in one.features]
                picks = random.integers(len(pool), size=random.integers(1, longest + 1))
                features = {
                    "scene": np.stack([pool[at][0] for at in picks]),
                    "formal": np.array([pool[at][1:] for at in picks], np.float32),
                    "expressions": np.full((len(picks), len(EXPRESSIONS)), np.nan, np.float32),
                }
                yield Example(f"staged-{wearer}", features, int(photo.place in FORMAL))


def bust(size: int) -> Image.Image:
    """The outline of head and shoulders in a centred portrait."""
    mask = Image.new("L", (size, size))
    draw = ImageDraw.Draw(mask)
    for ellipse in ((0.27, 0.13, 0.73, 0.8), (0.02, 0.66, 0.98, 1.5)):
        draw.ellipse([size * share for share in ellipse], fill=255)
    return mask.filter(ImageFilter.GaussianBlur(1))
