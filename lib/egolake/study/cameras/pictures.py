"""Headers and picture digests of JPEG, PNG and HEIC files. No pixel is decoded."""

import hashlib
import io
import re
import struct
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from PIL import ExifTags, Image

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import TimeSource
from egolake.study.cameras.written_times import time_in_xmp, written_time

Tag = ExifTags.Base

_JPEG_SIZE_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_SCAN, _JPEG_EXIF = 0xDA, 0xE1
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff]")
_JPEG_END = re.compile(rb"\xff\xd9")
_MAX_JPEG_SEGMENTS = 10_000
_XMP_WITHIN_BYTES = 2**17
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
_ANDROID_CONSTANT = "2002:12:08 12:00:00"
_EDITORS = re.compile(r"adobe|photo|gimp|picasa|irfan|xnview|faststone|acdsee|magick|paint", re.I)
_EXIF_OFFSET = re.compile(r"[+-](?:0\d|1[0-4]):[0-5]\d")

# Damaged EXIF is common, and costs at most the time, which the file's reason then says.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


class _Damaged(Exception):
    """The file is not a whole picture. The message says why."""


_Parts = tuple[tuple[int, ...], list[Any], bytes]
"""A picture's width and height, its compressed image data, and its EXIF."""


def read_picture(data: bytes) -> Header:
    """The format is told by the content. The digest leaves out metadata, which scripts rewrite."""
    is_heic = data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS
    try:
        if data.startswith(b"\xff\xd8\xff"):
            size, picture, exif = _jpeg(data)
        elif data.startswith(b"\x89PNG\r\n\x1a\n"):
            size, picture, exif = _png(data)
        elif is_heic:
            size, picture, exif = _heic(data)
        else:
            return Header(problem="mislabelled: the content is not JPEG, PNG or HEIC")
    except _Damaged as damage:
        return Header(problem=str(damage))
    except struct.error:
        return Header(problem="truncated: the file ends inside its header")
    if not (all(size) and any(picture)):
        return Header(problem="the file holds no picture")
    content, fields = hashlib.sha256(repr(size).encode()), _exif(exif)
    for part in picture:
        content.update(part)
    if is_heic:  # Its decoder turns it upright; its EXIF orientation only repeats that.
        fields["orientation"] = 1
    if not fields.get("time"):
        fields["xmp_time"] = time_in_xmp(data[:_XMP_WITHIN_BYTES])
    return Header(content_id=content.hexdigest()[:24], width=size[0], height=size[1], **fields)


def _jpeg(data: bytes) -> _Parts:
    at, exif, size = 2, b"", (0, 0)
    for _ in range(_MAX_JPEG_SEGMENTS):
        found = _JPEG_MARKER.search(data, at)
        if not found:
            break
        at = found.end()
        marker, (length,) = data[at - 1], struct.unpack_from(">H", data, at)
        if marker == _JPEG_SCAN:
            # Phones append previews and clips after the picture's end.
            if end := _JPEG_END.search(data, at):
                return size, [memoryview(data)[at : end.start()]], exif
            break
        if marker in _JPEG_SIZE_MARKERS:
            height, width = struct.unpack_from(">HH", data, at + 3)
            size = width, height
        elif marker == _JPEG_EXIF and not exif and data.startswith(b"Exif\0", at + 2):
            exif = data[at + 2 : at + length]
        at += length
    raise _Damaged("truncated: the JPEG has no end")


def _png(data: bytes) -> _Parts:
    at, exif = 8, b""
    picture: list[memoryview] = []
    while at + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        body = memoryview(data)[at + 8 : at + 8 + length]
        if kind == b"IEND":
            return struct.unpack_from(">II", data, 16), picture, exif
        if kind == b"eXIf":
            exif = bytes(body)
        elif kind in (b"PLTE", b"IDAT"):
            picture.append(body)
        elif not kind.isalpha():
            break
        at += length + 12
    raise _Damaged("truncated: the PNG has no end")


def _heic(data: bytes) -> _Parts:
    import pillow_heif

    stored = b"".join(body for kind, body in _boxes(data) if kind == b"mdat")
    try:
        image = pillow_heif.open_heif(io.BytesIO(data))
        size, exif = image.size, image.info.get("exif") or b""
    except (ValueError, IndexError, EOFError, SyntaxError, RuntimeError, OSError) as error:
        raise _Damaged(f"not a readable HEIC: {str(error).strip()}") from None
    return size, [stored.replace(exif, b"")], exif


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        if length == 1:
            (length,) = struct.unpack_from(">Q", data, at + 8)
        length = length or len(data) - at
        if length < 8 or at + length > len(data):
            raise _Damaged("truncated: the HEIC has no end")
        yield kind, data[at + 8 : at + length]
        at += length


def _exif(data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    exif = Image.Exif()
    try:
        exif.load(data)
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        gps_time = _gps_time(exif)
    except (SyntaxError, ValueError, OSError, TypeError, struct.error):
        return {}
    orientation, focal, make = map(tags.get, (Tag.Orientation, Tag.FocalLengthIn35mmFilm, Tag.Make))
    time = _exif_time(tags, Tag.DateTimeOriginal, Tag.OffsetTimeOriginal)
    time = time or _exif_time(tags, Tag.DateTimeDigitized, Tag.OffsetTimeDigitized)
    is_edited = _EDITORS.search(str(tags.get(Tag.Software)))
    return {
        "orientation": int(orientation or 0) if orientation in range(1, 9) else None,
        "time": time,
        "saved": None if time or is_edited else _exif_time(tags, Tag.DateTime, Tag.OffsetTime),
        "gps_time": gps_time,
        "make": make.strip("\0 ").lower()[:40] or None if isinstance(make, str) else None,
        "focal_35mm": focal if isinstance(focal, int) and focal > 0 else None,
    }


def _gps_time(exif: Image.Exif) -> str | None:
    try:
        tags = exif.get_ifd(ExifTags.IFD.GPSInfo)
        day = datetime.strptime(tags[ExifTags.GPS.GPSDateStamp][:10], "%Y:%m:%d")
        hours, minutes, seconds = map(int, tags[ExifTags.GPS.GPSTimeStamp])
        since_midnight = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        return (day.replace(tzinfo=UTC) + since_midnight).isoformat()
    except (LookupError, ValueError, TypeError, ArithmeticError):
        return None


def _exif_time(tags: dict[int, Any], time_tag: int, offset_tag: int) -> str | None:
    text = str(tags.get(time_tag))
    stamp = None if _ANDROID_CONSTANT in text else written_time(text, TimeSource.EXIF)
    offset = _EXIF_OFFSET.search(str(tags.get(offset_tag)))
    return stamp and (stamp.wall.isoformat() + offset[0] if offset else stamp.time.isoformat())
