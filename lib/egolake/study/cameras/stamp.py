"""A time as a camera recorded it."""

from datetime import datetime, timedelta, timezone
from enum import StrEnum
from typing import NamedTuple


class TimeSource(StrEnum):
    """The most trusted first."""

    MANIFEST = "manifest"
    CAMERA_LOG = "camera log"
    NARRATIVE_PATH = "narrative path"
    AUTOGRAPHER_NAME = "autographer name"
    EXIF = "exif"
    FILE_NAME = "file name"
    VIDEO = "video"
    DATE_SAVED = "exif date saved"


class Stamp(NamedTuple):
    wall: datetime
    """What the camera's clock showed, in whole seconds."""
    source: TimeSource
    offset: timedelta | None = None
    """That clock's distance from UTC, where the camera says."""
    zone: str = ""
    """A mark such as EST, which gives the offset only if the wearer's clocks bear it out."""

    @classmethod
    def of(cls, when: datetime, source: TimeSource) -> "Stamp":
        return cls(when.replace(tzinfo=None, microsecond=0), source, when.utcoffset())

    def isoformat(self) -> str:
        zone = None if self.offset is None else timezone(self.offset)
        return self.wall.replace(tzinfo=zone).isoformat()


def wall_time(*parts: str) -> datetime | None:
    """Year, month, day, hour, minute and second, or None if there is no such time."""
    try:
        year, month, day, hour, minute, second = map(int, parts)
        return datetime(year, month, day, hour, minute, second) if 1900 <= year < 2200 else None
    except ValueError:
        return None
