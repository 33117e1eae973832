"""The embedding of an example photo, from the lake or from any image file."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.lake.store import Lake
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings
from egolake.vision.decode import open_upright
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

LARGEST_BYTES = 200 * 2**20


class Examples:
    """Uses a stored embedding where there is one, and otherwise runs the image encoder."""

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
        return self._encoder.embed([open_upright(file, self._encoder.input_side())])[0]

    def of_photo(self, participant_id: str, photo_id: str, photo: pd.Series) -> np.ndarray:
        """`photo` is its row of `photos`."""
        rows = self._lake.read("contexts", participant_id, ["photo_id", "embedding"], photo["day"])
        if len(stored := rows["embedding"][rows["photo_id"] == photo_id]):
            return stored.iloc[0]
        picture = picture_of(locate(self._lake.photos_root), photo, self._encoder.input_side())
        return self._encoder.embed([picture])[0]

    @cached_property
    def _encoder(self) -> ImageEncoder:
        return ImageEncoder(self._settings)
