"""Phones, action cameras and archives: the time is in EXIF, or else in the name."""

import re
from datetime import datetime, timedelta

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import Stamp, TimeSource, wall_time

_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ T]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\d{3})?(?!\d)(?:\s?([AP]M)\b|(Z)\b)?"
)


def exif_stamp(header: Header) -> Stamp | None:
    return Stamp.of(datetime.fromisoformat(header.time), TimeSource.EXIF) if header.time else None


def name_stamp(name: str) -> Stamp | None:
    found = _NAME.search(name)
    wall = wall_time(*found.groups()[:6]) if found else None
    if not (found and wall):
        return None
    if found[7]:
        wall = wall.replace(hour=wall.hour % 12 + (12 if found[7] == "PM" else 0))
    return Stamp(wall, TimeSource.FILE_NAME, timedelta(0) if found[8] else None)
