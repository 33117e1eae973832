"""A time as a camera recorded it."""

from datetime import UTC, datetime, timedelta, timezone
from enum import StrEnum
from typing import NamedTuple


class TimeSource(StrEnum):
    """Where a photo's time came from, the most trusted source first."""

    MANIFEST = "manifest"
    CAMERA_LOG = "camera log"
    NARRATIVE_PATH = "narrative path"
    AUTOGRAPHER_NAME = "autographer name"
    EXIF = "exif"
    FILE_NAME = "file name"
    VIDEO = "video"
    SIDECAR = "sidecar"
    DATE_SAVED = "exif date saved"
    XMP = "xmp"
    UNIX_TIME = "unix time"


class Stamp(NamedTuple):
    """A photo's time from one source, before any time zone or correction is applied."""

    wall: datetime
    """What the camera's clock showed, in whole seconds."""
    source: TimeSource
    offset: timedelta | None = None
    """That clock's offset from UTC, if the source gives it."""
    zone: str = ""
    """An ambiguous abbreviation such as EST, which must match the wearer's time zone."""

    @classmethod
    def of(cls, when: datetime, source: TimeSource) -> "Stamp":
        return cls(when.replace(tzinfo=None, microsecond=0), source, when.utcoffset())

    @property
    def instant(self) -> datetime | None:
        """The time in UTC, if the source gives an offset."""
        return None if self.offset is None else (self.wall - self.offset).replace(tzinfo=UTC)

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
