"""Photos and faces for the page: upright, reduced, and held in memory only."""

import io
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from flask import Response, current_app
from PIL import Image
from pydantic import BeforeValidator, FiniteFloat, Json, PositiveInt
from upath import UPath

from egolake.core.boxes import BOX, corners
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.review import blurring
from egolake.review.private_app import call
from egolake.review.state import Review
from egolake.review.wearer import Wearer
from egolake.vision.decode import read_picture, thumbnail

SIDES = {"small": 320, "large": 1600}
FACE_SIDE = 160
Box = Annotated[
    tuple[int, int, PositiveInt, PositiveInt], BeforeValidator(lambda text: text.split(","))
]
"""A face's x, y, width and height in pixels."""
Area = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
"""Left, top, right and bottom, as shares of the photo."""


def photo(review: Review, participant: str, photo_id: str, uncover: bool = False) -> Response:
    """Every coder's page gets its photos and faces here, so none can omit a photo's cover."""
    row = review.picture(participant, photo_id)
    if row["is_covered"] and not uncover:
        return current_app.send_static_file("cover.svg")
    return call(reduced_photo, review.lake, row)


def reduced_photo(
    lake: Lake, photo: pd.Series, size: Literal["small", "large"] = "large", box: Box | None = None
) -> Response:
    """Of a row of `photos` or of `files`. Given a `box`, it shows only that face."""
    if box is None:
        return _jpeg(thumbnail(*_source(lake, photo), side=SIDES[size]), 85)
    picture = read_picture(*_source(lake, photo), side=600)
    return _jpeg(_face(picture.image, picture.image.width / picture.width, box), 85)


def blurred_photo(
    wearer: Wearer, photo_id: str, uncover: bool = False, more: Json[Sequence[Area]] = ()
) -> Response:
    """`more` is what the coder wants blurred besides the faces and heads."""
    blurring.opencv()
    photo, settings = wearer.photo(photo_id), wearer.settings
    if photo["is_covered"] and not uncover:
        raise EgolakeError("That photo is covered. Click it first, to see it.")
    image = thumbnail(*_source(wearer.lake, photo), side=blurring.LONGEST_SIDE)

    def detected() -> np.ndarray:
        known = wearer.lake.read("faces", wearer.id, ["photo_id", *BOX], photo["day"])
        boxes = corners(known.loc[known["photo_id"] == photo_id, BOX].to_numpy(float))
        clear = boxes / ([photo["width"], photo["height"]] * 2)
        found = blurring.widened(np.vstack([clear, blurring.search(image, settings.vision)]))
        return np.vstack([found, blurring.heads(image, clear, settings.objects)])

    return _jpeg(blurring.blurred(image, [*wearer.cached("blur", photo_id, detected), *more]), 95)


def _source(lake: Lake, photo: pd.Series) -> tuple[UPath, int, float | None]:
    seconds = None if pd.isna(photo["video_seconds"]) else float(photo["video_seconds"])
    return locate(lake.photos_root) / photo["path"], int(photo["orientation"]), seconds


def _jpeg(image: Image.Image, quality: int) -> Response:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Response(buffer.getvalue(), mimetype="image/jpeg")


def _face(image: Image.Image, scale: float, box: Box) -> Image.Image:
    x, y, width, height = (scale * value for value in box)
    middle_x, middle_y, reach = x + width / 2, y + height / 2, 0.65 * max(width, height)
    square = (middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
    return image.transform(
        (FACE_SIDE, FACE_SIDE), Image.Transform.EXTENT, square, Image.Resampling.BICUBIC
    )
