"""Photos and faces for the page: upright, reduced, and held in memory only."""

import io
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from flask import Blueprint, Response
from PIL import Image
from pydantic import BaseModel, BeforeValidator, FiniteFloat, Json, PositiveInt
from upath import UPath

from egolake.core.boxes import BOX, corners
from egolake.core.locations import locate
from egolake.review import blurring, pages
from egolake.review.wearer import Wearer
from egolake.vision.decode import read_picture, thumbnail

SIDES = {"small": 320, "large": 1600}
FACE_SIDE = 160
Box = tuple[int, int, PositiveInt, PositiveInt]

routes = Blueprint("images", __name__)


class ImageQuery(BaseModel):
    """How a photo is to be shown."""

    size: Literal["small", "large"] = "large"
    box: Annotated[Box | None, BeforeValidator(lambda text: text.split(","))] = None
    """A face's x, y, width and height, to show instead of the whole photo."""


class PictureQuery(BaseModel):
    """How a photo is to be blurred."""

    more: Json[list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]]] = []
    """What the coder wants blurred as well: left, top, right and bottom, as shares of the photo."""


@routes.get("/photo/<photo_id>")
def photo(photo_id: str) -> Response:
    jpeg = shown_jpeg(pages.wearer(), photo_id, pages.query(ImageQuery))
    return Response(jpeg, mimetype="image/jpeg")


@routes.get("/picture/<photo_id>")
def picture(photo_id: str) -> Response:
    jpeg = blurred_jpeg(pages.wearer(), photo_id, pages.query(PictureQuery))
    return Response(jpeg, mimetype="image/jpeg")


def shown_jpeg(wearer: Wearer, photo_id: str, query: ImageQuery) -> bytes:
    source = _source(wearer, photo_id)
    if query.box is None:
        return _jpeg(thumbnail(*source, side=SIDES[query.size]), 85)
    picture = read_picture(*source, side=600)
    return _jpeg(_face(picture.image, picture.image.width / picture.width, query.box), 85)


def blurred_jpeg(wearer: Wearer, photo_id: str, query: PictureQuery) -> bytes:
    blurring.opencv()
    image = thumbnail(*_source(wearer, photo_id), side=blurring.LONGEST_SIDE)

    def faces() -> np.ndarray:
        photo = wearer.photo(photo_id)
        known = wearer.lake.read("faces", wearer.id, ["photo_id", *BOX], photo["day"])
        boxes = corners(known.loc[known["photo_id"] == photo_id, BOX].to_numpy(float))
        found = blurring.search(image, wearer.session.settings.vision)
        return blurring.widened(np.vstack([boxes / ([photo["width"], photo["height"]] * 2), found]))

    return _jpeg(blurring.blurred(image, [*wearer.keep("blur", photo_id, faces), *query.more]), 95)


def _source(wearer: Wearer, photo_id: str) -> tuple[UPath, int, float | None]:
    photo = wearer.photo(photo_id)
    seconds = None if pd.isna(photo["video_seconds"]) else float(photo["video_seconds"])
    return locate(wearer.lake.photos_root) / photo["path"], int(photo["orientation"]), seconds


def _jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _face(image: Image.Image, scale: float, box: Box) -> Image.Image:
    x, y, width, height = (scale * value for value in box)
    middle_x, middle_y, reach = x + width / 2, y + height / 2, 0.65 * max(width, height)
    square = (middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
    return image.transform(
        (FACE_SIDE, FACE_SIDE), Image.Transform.EXTENT, square, Image.Resampling.BICUBIC
    )
