"""Autographer: the name is the camera's wall time, and only its log has the offset from UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from egolake.study.cameras.stamp import Stamp, TimeSource, wall_time

LOG_NAME = "image_table.txt"

_NAME = re.compile(
    r"([a-z][0-9a-z]{8}_[0-9a-z]{6}_(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d))([0-9a-z]?)", re.I
)
_QUARTER_HOUR = timedelta(minutes=15)


def is_preview(name: str) -> bool:
    found = _NAME.match(name)
    return bool(found and found[8] in ("2", "4"))


def log_key(name: str) -> str | None:
    found = _NAME.match(name)
    return found[1].lower() if found else None


def name_stamp(name: str) -> Stamp | None:
    found = _NAME.match(name)
    wall = wall_time(*found.groups()[1:7]) if found else None
    return Stamp(wall, TimeSource.AUTOGRAPHER_NAME) if wall else None


def read_log(lines: Iterable[str]) -> dict[str, Stamp]:
    """By `log_key`. The log's time can be a second after the name's, which coders' labels use."""
    stamps = {}
    for line in lines:
        time, _, rest = line.partition(",")
        named, key = name_stamp(rest.lstrip()), log_key(rest.lstrip())
        with suppress(ValueError):  # A damaged row is passed over.
            logged = datetime.fromisoformat(time.strip())
            if named and key and logged.tzinfo:
                apart = named.time.replace(tzinfo=UTC) - logged
                zone = timezone(_QUARTER_HOUR * round(apart / _QUARTER_HOUR))
                stamps[key] = Stamp(named.time.replace(tzinfo=zone), TimeSource.CAMERA_LOG)
    return stamps
