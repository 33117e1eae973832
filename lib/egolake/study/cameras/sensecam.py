"""SenseCam and Vicon Revue: files are numbered, and only SENSOR.CSV has their times."""

import re
from collections.abc import Iterable
from datetime import timedelta

from egolake.study.cameras.stamp import Stamp, TimeSource, wall_time

LOG_NAME = "sensor.csv"
CARD_PATH = re.compile(r".*/h\d\d/m\d{4}/\d{8}\.jpg", re.I)
NUMBERED_NAME = re.compile(r"\d{8}\.jpg", re.I)
_MIDNIGHT_STEP = timedelta(hours=1)
"""A SenseCam logs no date with a photo. A time that steps back by more has passed midnight."""


def read_log(lines: Iterable[str]) -> dict[str, tuple[str, Stamp]]:
    """The camera and time of each file name, in lower case. Damaged rows are passed over."""
    photos: dict[str, tuple[str, Stamp]] = {}
    seen = set()
    clock = None
    for line in lines:
        if not line.lstrip('"').startswith(("RTC", "CAM")):
            continue
        kind, *cells = (cell.strip(' "\r\n') for cell in re.split("[,;]", line))
        if kind == "RTC":
            clock = wall_time(*cells[:6]) or clock
            continue
        # A doubled row would look like a second midnight.
        if len(cells) < 2 or tuple(cells) in seen:
            continue
        seen.add(tuple(cells))
        if wall := wall_time(*re.split("[-/ :]", cells[0])):
            photos[cells[1].lower()] = "revue", Stamp(wall, TimeSource.CAMERA_LOG)
        elif clock and len(cells) > 3:
            wall = wall_time(*clock.date().isoformat().split("-"), *cells[:3])
            if wall:
                clock = wall + timedelta(days=clock - wall > _MIDNIGHT_STEP)
                photos[cells[3].lower()] = "sensecam", Stamp(clock, TimeSource.CAMERA_LOG)
    return photos
