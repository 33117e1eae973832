"""A folder of images with a CSV of their values, as GAF and EMOTIC are handed out."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from egolake.cohesion.keypoints import DECODED_SIDE, KeypointFinder
from egolake.cohesion.photo import GroupPhoto, stored_features
from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings
from egolake.vision.decode import SUFFIXES, open_upright
from egolake.vision.extractor import Source
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings

IMAGE_ALIASES = ("file", "filename", "path", "name", "image_name", "image_id", "photo")


class ImageReader:
    """Measures an image file as the nightly job measures a photo."""

    def __init__(self, settings: Sections, finder_named: Callable[[str], KeypointFinder]) -> None:
        context = settings.of(ContextSettings)
        self._embedder = ImageEncoder(context) if context.enabled else None
        self._extractor = load_extractor(settings.of(VisionSettings))
        self._finder_named = finder_named

    def __call__(self, path: Path) -> GroupPhoto:
        opened = partial(open_upright, path, DECODED_SIDE)
        picture = opened()  # This also refuses a file that is not a picture.
        embedding = self._embedder.embed([picture])[0] if self._embedder else None
        [found] = self._extractor.extract([Source(path, orientation=None)])
        assert found.width
        stored = stored_features(embedding, [face.expression_probabilities for face in found.faces])
        boxes = [(face.x, face.y, face.width, face.height) for face in found.faces]
        shares = np.reshape(boxes, (-1, 4)) / found.width
        return GroupPhoto(stored, opened, shares, self._finder_named)


def only_csv(folder: Path) -> Path:
    found = [path for path in folder.glob("*") if path.suffix.lower() == ".csv"]
    if len(found) != 1:
        raise EgolakeError(f"{folder} has {len(found)} CSV files; name one with --image-labels.")
    return found[0]


def read_image_list(
    path: Path, folder: Path, value: str, aliases: tuple[str, ...] = ()
) -> tuple[Sheet, pd.DataFrame]:
    """The sheet, and each image's `path` and `value`. A row with no value is left out."""
    others = dict.fromkeys(IMAGE_ALIASES, "image") | dict.fromkeys(aliases, value)
    sheet = read_sheet(path, ["image", value], ["participant_id", "split"], others)
    rows = pd.DataFrame({"name": sheet.text("image", True), "value": sheet.numbers(value)}).dropna()
    if rows.empty:
        raise EgolakeError(f"{path} gives no image a {value}.")
    images, paths = _by_any_name(folder), []
    for line, name in rows["name"].items():
        found = images.get(PurePosixPath(name.replace("\\", "/")).as_posix().casefold(), [])
        if len(found) != 1:
            advice = "; put its folder before the name" if found else ""
            raise sheet.error(line, f"{folder} has {len(found)} images called {name}{advice}")
        paths.append(found[0])
    rows = rows.assign(path=paths).drop_duplicates(["path", "value"])
    if (twice := rows["path"].duplicated()).any():
        raise sheet.error(twice.idxmax(), f"this image has another {value} on an earlier line")
    return sheet, rows


def _by_any_name(folder: Path) -> dict[str, list[Path]]:
    """Lists name an image with any number of its folders, and with or without its suffix."""
    images = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in SUFFIXES:
            for spelling in (path, path.with_suffix("")):
                parts = spelling.absolute().parts
                for depth in range(1, len(parts) + 1):
                    images[PurePosixPath(*parts[-depth:]).as_posix().casefold()].append(path)
    return images
