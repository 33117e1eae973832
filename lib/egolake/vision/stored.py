"""Opens a photo again, from its row in `photos`."""

from typing import Any

import pandas as pd
from PIL import Image
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.vision.decode import UnreadablePhotoError, read_picture

PICTURE_COLUMNS = ("path", "orientation", "video_seconds")


def picture_of(root: UPath, photo: Any, side: int) -> Image.Image:
    seconds = None if pd.isna(photo.video_seconds) else photo.video_seconds
    try:
        return read_picture(root / photo.path, int(photo.orientation), seconds, side).image
    except UnreadablePhotoError as error:
        raise EgolakeError(f"{photo.path} has changed since it was analysed: {error}.") from error
