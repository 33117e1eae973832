"""Photos and faces for the page: upright, reduced, and held in memory only."""

import io
from typing import Annotated, Literal

import pandas as pd
from PIL import Image
from pydantic import BaseModel, BeforeValidator, PositiveInt

from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.vision.decode import read_picture, thumbnail

SIDES = {"small": 220, "large": 1280}
FACE_SIDE = 160
Box = tuple[int, int, PositiveInt, PositiveInt]


class ImageQuery(BaseModel):
    participant: str
    size: Literal["small", "large"] = "large"
    box: Annotated[Box | None, BeforeValidator(lambda text: text.split(","))] = None
    """A face's x, y, width and height, to show instead of the whole photo."""


def jpeg_of(lake: Lake, photo: pd.Series, query: ImageQuery) -> bytes:
    seconds = None if pd.isna(photo["video_seconds"]) else float(photo["video_seconds"])
    source = locate(lake.photos_root) / photo["path"], int(photo["orientation"]), seconds
    if query.box is None:
        image = thumbnail(*source, side=SIDES[query.size])
    else:
        picture = read_picture(*source, side=600)
        image = _face(picture.image, picture.image.width / picture.width, query.box)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _face(image: Image.Image, scale: float, box: Box) -> Image.Image:
    x, y, width, height = (scale * value for value in box)
    middle_x, middle_y, reach = x + width / 2, y + height / 2, 0.65 * max(width, height)
    square = (middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
    return image.transform(
        (FACE_SIDE, FACE_SIDE), Image.Transform.EXTENT, square, Image.Resampling.BICUBIC
    )
