"""Photos as other cameras would have taken them, and a cache of their embeddings.

A classifier learns a data set's sharpness and compression unless every class comes in every look.
"""

import io
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from scipy.ndimage import map_coordinates

from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings

LONGEST_SIDE = 640
FISHEYE_EVERY = 3


def name_of(path: Path) -> str:
    return f"{path.parent.name}-{path.stem}"


def opened(path: Path) -> Image.Image:
    photo = Image.open(path)
    photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BICUBIC)
    return photo.convert("RGB")


def in_look(photo: Image.Image, name: str, look: int) -> Image.Image:
    """Look 0 is the photo as it is. The others are random, but fixed by `name` and `look`."""
    if not look:
        return photo
    random = np.random.default_rng([zlib.crc32(name.encode()), look])
    photo = moved(photo, random)
    if look % FISHEYE_EVERY == 0:
        photo = fisheye(photo, random)
    if random.random() < 0.5:
        photo = ImageOps.mirror(photo)
    side = int(random.choice([128, 176, 224, 320, 480, 640]))
    photo = ImageOps.contain(photo, (side, side), Image.Resampling.BICUBIC)
    if random.random() < 0.25:
        photo = photo.filter(ImageFilter.GaussianBlur(side * random.uniform(0.002, 0.006)))
    photo = ImageEnhance.Brightness(photo).enhance(random.uniform(0.45, 1.2))
    photo = ImageEnhance.Color(photo).enhance(random.uniform(0.6, 1.25))
    photo.save(file := io.BytesIO(), "JPEG", quality=int(random.integers(40, 95)))
    return Image.open(file).convert("RGB")


def moved(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """Slightly turned and cropped, as a worn camera's next photo is."""
    width, height = photo.size
    left, top, right, bottom = random.uniform(0.01, 0.09, 4).tolist()
    box = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    photo = photo.rotate(random.normal(0, 2.5), Image.Resampling.BICUBIC)
    return photo.resize(photo.size, Image.Resampling.BICUBIC, box)


def fisheye(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """Barrel distortion, which leaves the corners black."""
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in photo.size[::-1]), indexing="ij")
    strength, reach = random.uniform(0.15, 0.45), random.uniform(0.9, 1.25)
    stretch = reach * (1 + strength * (across**2 + down**2)) / (1 + strength)
    at = [(down * stretch + 1) / 2 * photo.height, (across * stretch + 1) / 2 * photo.width]
    bands = [map_coordinates(np.asarray(band), at, order=1) for band in photo.split()]
    return Image.fromarray(np.dstack(bands))


def embeddings(paths: Sequence[Path], look: int, folder: Path) -> np.ndarray:
    """A row for each photo. `folder` keeps them for the next call."""

    def of(path: Path) -> np.ndarray:
        name = name_of(path)
        return cached_embedding(f"{name}-{look}", lambda: in_look(opened(path), name, look), folder)

    return np.stack([of(path) for path in paths])


def cached_embedding(name: str, picture: Callable[[], Image.Image], folder: Path) -> np.ndarray:
    if (file := folder / f"{name}.npy").exists():
        return np.load(file)
    folder.mkdir(parents=True, exist_ok=True)
    np.save(file, embedding := _network().embed([picture()])[0])
    return embedding


@cache
def _network() -> ImageEncoder:
    return ImageEncoder(ContextSettings())
