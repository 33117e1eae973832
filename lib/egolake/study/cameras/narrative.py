"""Narrative Clip: the path is the time in UTC, and a sidecar tells which way was up."""

import json
import re
from datetime import UTC

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import Stamp, TimeSource, wall_time

# What follows the time is what file managers add to a second copy.
_NAME = r"(\d\d)(\d\d)(\d\d)(?:[ _(-][^/]*)?\.\w+"
_PATH = re.compile(rf".*/(\d{{4}})/(\d\d)/(\d\d)(?: [^/]*)?/{_NAME}")
_REFILED = re.compile(rf".*/(\d{{4}})[-_.]?(\d\d)[-_.]?(\d\d)/{_NAME}")
_TURNED_FRAMES = {(1944, 2592), (2448, 3264)}


def stamp(path: str, is_named: bool) -> Stamp | None:
    """A folder such as 2014-07-20 counts only if participants.csv names this camera."""
    found = _PATH.fullmatch(path) or (is_named and _REFILED.fullmatch(path))
    wall = wall_time(*found.groups()) if found else None
    return Stamp(wall.replace(tzinfo=UTC), TimeSource.NARRATIVE_PATH) if wall else None


def sidecar_path(path: str) -> str:
    """In lower case."""
    folder, _, name = path.lower().rpartition("/")
    return f"{folder}/meta/{name[:6]}.json"


def read_sidecar(data: bytes) -> Header:
    try:
        x, y = map(float, json.loads(data)["acc_data"]["samples"][0][:2])
    except (ValueError, LookupError, TypeError, RecursionError):
        return Header(problem="the sidecar has no accelerometer reading")
    if abs(x) > abs(y):
        return Header(orientation=1 if x < 0 else 3)
    return Header(orientation=8 if y < 0 else 6)


def orientation(photo: Header, sidecar: Header | None) -> int | None:
    """The sidecar's, unless a script has added an EXIF orientation or rotated the pixels."""
    if photo.orientation or sidecar is None:
        return photo.orientation
    return 1 if (photo.width, photo.height) in _TURNED_FRAMES else sidecar.orientation
