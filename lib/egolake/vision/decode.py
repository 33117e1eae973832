"""Turns a photo or a video's frame into small, upright pixels."""

import io
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.video import READ_OPTIONS, NoFrame, Video

pillow_heif.register_heif_opener(decode_threads=1)

SUFFIXES = (".jpg", ".jpeg", ".png", ".heic")
Side = float | Callable[[int, int], float]
"""Pixels, or a function that gives them from the full width and height."""

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_BAD_CONTENT = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    Image.DecompressionBombError,
)


class UnreadablePhotoError(EgolakeError):
    """The file could be read, but is not a valid picture, so a retry would not help."""


@dataclass(frozen=True)
class Picture:
    """A decoded photo, and its original size."""

    image: Image.Image
    """Upright RGB, usually reduced."""
    width: int
    """Like `height`, in pixels of the upright photo at full size."""
    height: int


def read_picture(
    path: Path | UPath,
    orientation: int | None = 1,
    video_seconds: float | None = None,
    side: Side = 384,
) -> Picture:
    """Decodes at a reduced size that has at least `side` x `side` pixels.

    `orientation` is an EXIF code, which overrides the file's own. None applies the file's.
    """
    try:
        if video_seconds is None:
            return decode(path.read_bytes(), orientation, side)
        frame = _last_video.frame(UPath(path), video_seconds)
    except OSError as error:
        raise EgolakeError(f"Cannot read {path}: {error.strerror or error}.") from error
    return _upright(frame, frame.size, orientation or 1, side)


def open_upright(path: Path, side: int) -> Image.Image:
    """A picture file that a user names, turned as its own EXIF says."""
    try:
        return read_picture(path, orientation=None, side=side).image
    except UnreadablePhotoError as error:
        raise EgolakeError(f"Cannot use {path}: {error}.") from error


def thumbnail(
    path: Path | UPath, orientation: int = 1, video_seconds: float | None = None, side: int = 320
) -> Image.Image:
    """The upright photo, at most `side` pixels long, with none of the file's metadata."""
    image = read_picture(path, orientation, video_seconds, side).image
    image.thumbnail((side, side))
    return image


def decode(data: bytes, orientation: int | None, side: Side) -> Picture:
    try:
        image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "HEIF"))
        full_size = image.size
        if image.format != "HEIF":  # For HEIF, a draft is only the embedded preview.
            scale = _pixels(side, full_size) / math.sqrt(image.width * image.height)
            image.draft("RGB", (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        image.load()
        if orientation is None:
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except UnidentifiedImageError as error:
        reason = "not a JPEG, PNG or HEIC picture" if data else "the file is empty"
        raise UnreadablePhotoError(reason) from error
    except _BAD_CONTENT as error:
        raise UnreadablePhotoError(str(error).strip()) from error
    return _upright(image, full_size, orientation, side)


def turned(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else image


def _pixels(side: Side, full_size: tuple[int, int]) -> float:
    return side(*full_size) if callable(side) else side


def _upright(
    image: Image.Image, full_size: tuple[int, int], orientation: int, side: Side
) -> Picture:
    if image.mode == "I;16":  # convert() would clip it to white
        image = image.point(lambda value: value / 256)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if (factor := int(math.sqrt(image.width * image.height) / _pixels(side, full_size))) > 1:
        image = image.reduce(factor)
    image = turned(image, orientation)
    image.info.clear()
    return Picture(image, *(full_size[::-1] if orientation in (5, 6, 7, 8) else full_size))


class _LastVideo(threading.local):
    """Keeps the last video open, so that reading its frames in order decodes it only once."""

    def __init__(self) -> None:
        self._open: tuple[str, Video] | None = None

    def frame(self, path: UPath, seconds: float) -> Image.Image:
        import av

        # It is removed from the cache while in use, so that a video that fails is opened again.
        kept, self._open = self._open, None
        version = path.fs.ukey(path.path)
        try:
            if kept is None or kept[0] != version:
                kept = version, Video(path.fs.open(path.path, "rb", **READ_OPTIONS))
            frame = kept[1].frame_at(seconds)
            width, height = kept[1].shown_size(frame)
            image = frame.to_image(width=width, height=height)
        except NoFrame as error:
            raise UnreadablePhotoError(str(error)) from error
        except av.FFmpegError as error:
            raise UnreadablePhotoError(error.strerror) from error
        self._open = kept
        return image


_last_video = _LastVideo()
