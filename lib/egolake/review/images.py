"""Photos and faces for the page: upright, reduced, and held in memory only."""

import io
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from flask import Blueprint, Response, current_app
from PIL import Image
from pydantic import BaseModel, BeforeValidator, FiniteFloat, Json, PositiveInt
from upath import UPath

from egolake.core.boxes import BOX, corners
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.review import blurring, pages
from egolake.review.wearer import Wearer
from egolake.vision.decode import read_picture, thumbnail

SIDES = {"small": 320, "large": 1600}
FACE_SIDE = 160
Box = tuple[int, int, PositiveInt, PositiveInt]

routes = Blueprint("images", __name__)


class PhotoQuery(BaseModel):
    """Whether the coder has asked to see the photo, should it be covered."""

    uncover: bool = False


class ImageQuery(PhotoQuery):
    """How a photo is to be shown."""

    size: Literal["small", "large"] = "large"
    box: Annotated[Box | None, BeforeValidator(lambda text: text.split(","))] = None
    """A face's x, y, width and height, to show instead of the whole photo."""


class PictureQuery(PhotoQuery):
    """How a photo is to be blurred."""

    more: Json[list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]]] = []
    """What the coder wants blurred as well: left, top, right and bottom, as shares of the photo."""


@routes.get("/photo/<photo_id>")
def photo(photo_id: str) -> Response:
    """Every page gets its photos and faces here, so none can leave a sensitive one uncovered."""
    shared = pages.review()
    row = shared.wearers.picture(pages.query(pages.WearerQuery).participant, photo_id)
    if row["is_covered"] and not pages.query(ImageQuery).uncover:
        return current_app.send_static_file("cover.svg")
    return photo_response(shared.lake, row)


@routes.get("/picture/<photo_id>")
def picture(photo_id: str) -> Response:
    jpeg = blurred_jpeg(pages.wearer(), photo_id, pages.query(PictureQuery))
    return Response(jpeg, mimetype="image/jpeg")


def photo_response(lake: Lake, photo: pd.Series) -> Response:
    """`photo` is a row of `photos` or of `files`. The request's query says how to show it."""
    query, source = pages.query(ImageQuery), _source(lake, photo)
    if query.box is None:
        image = thumbnail(*source, side=SIDES[query.size])
    else:
        picture = read_picture(*source, side=600)
        image = _face(picture.image, picture.image.width / picture.width, query.box)
    return Response(_jpeg(image, 85), mimetype="image/jpeg")


def blurred_jpeg(wearer: Wearer, photo_id: str, query: PictureQuery) -> bytes:
    blurring.opencv()
    photo = wearer.photo(photo_id)
    if photo["is_covered"] and not query.uncover:
        raise EgolakeError("That photo is covered. Click it first, to see it.")
    image = thumbnail(*_source(wearer.lake, photo), side=blurring.LONGEST_SIDE)

    def hidden() -> np.ndarray:
        known = wearer.lake.read("faces", wearer.id, ["photo_id", *BOX], photo["day"])
        boxes = corners(known.loc[known["photo_id"] == photo_id, BOX].to_numpy(float))
        clear, settings = boxes / ([photo["width"], photo["height"]] * 2), wearer.session.settings
        found = blurring.widened(np.vstack([clear, blurring.search(image, settings.vision)]))
        return np.vstack([found, blurring.heads(image, clear, settings.objects)])

    return _jpeg(blurring.blurred(image, [*wearer.keep("blur", photo_id, hidden), *query.more]), 95)


def _source(lake: Lake, photo: pd.Series) -> tuple[UPath, int, float | None]:
    seconds = None if pd.isna(photo["video_seconds"]) else float(photo["video_seconds"])
    return locate(lake.photos_root) / photo["path"], int(photo["orientation"]), seconds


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
