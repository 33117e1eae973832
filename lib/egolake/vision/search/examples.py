"""The embedding of an example photo, which is in the lake or is any picture's file."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ExifTags, Image

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.lake.store import Lake
from egolake.vision.context.settings import ContextSettings
from egolake.vision.context.step import embed
from egolake.vision.context.weights import image_model
from egolake.vision.decode import UnreadablePhotoError, read_picture
from egolake.vision.network import CPU, Network
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

LARGEST_BYTES = 200 * 2**20


class Examples:
    """Uses a stored embedding where there is one, and otherwise runs the image model."""

    def __init__(self, lake: Lake, settings: ContextSettings) -> None:
        self._lake, self._settings = lake, settings

    def of_path(self, written: str) -> np.ndarray:
        """A path under the photo folder, as a search gives it, or the path of any file."""
        root, file = locate(self._lake.photos_root), Path(written).expanduser()
        inside = written
        if file.exists() and not is_remote(root):
            folder, named = Path(root.path).resolve(), file.resolve()
            inside = named.relative_to(folder).as_posix() if named.is_relative_to(folder) else ""
        participant_id = inside.partition("/")[0]
        columns = ["photo_id", "day", *PICTURE_COLUMNS]
        photos = self._lake.read("photos", participant_id, columns)
        if len(own := photos[photos["path"] == inside]) > 1:
            raise EgolakeError(f"{written} is a video; save one of its frames, and give that.")
        if len(own):
            return self.of_photo(participant_id, own["photo_id"].iloc[0], own.iloc[0])
        if not file.is_file():
            raise EgolakeError(f"{written} is neither a file nor the path of a photo in the lake.")
        if file.stat().st_size > LARGEST_BYTES:
            raise EgolakeError(f"{written} is over 200 MB, so it is not a photo.")
        try:
            picture = read_picture(file, _orientation(file), side=self._side).image
        except UnreadablePhotoError as error:
            raise EgolakeError(f"{written} cannot be an example: {error}.") from None
        return embed(self._network, picture, CPU)

    def of_photo(self, participant_id: str, photo_id: str, photo: pd.Series) -> np.ndarray:
        """`photo` is its row of `photos`."""
        rows = self._lake.read("contexts", participant_id, ["photo_id", "embedding"], photo["day"])
        if len(stored := rows["embedding"][rows["photo_id"] == photo_id]):
            return stored.iloc[0]
        picture = picture_of(locate(self._lake.photos_root), photo, self._side)
        return embed(self._network, picture, CPU)

    @property
    def _side(self) -> int:
        return int(self._network.input_shape()[-1])

    @cached_property
    def _network(self) -> Network:
        return Network(image_model(self._settings))


def _orientation(file: Path) -> int:
    try:
        with Image.open(file) as image:
            return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (OSError, Image.DecompressionBombError):  # Decoding says what is wrong with it.
        return 1
