"""A timestamp as a camera recorded it."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from egolake.core.dates import YEARS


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

    time: datetime
    """What the camera's clock showed, with its offset from UTC if the source gives that."""
    source: TimeSource
    zone: str = ""
    """An ambiguous abbreviation such as EST, which must match the wearer's time zone."""

    @property
    def wall(self) -> datetime:
        """The wall-clock time, without any offset."""
        return self.time.replace(tzinfo=None)


def wall_time(*parts: str) -> datetime | None:
    """Year, month, day, hour, minute and second, or None if there is no such time."""
    try:
        year, month, day, hour, minute, second = map(int, parts)
        return datetime(year, month, day, hour, minute, second) if year in YEARS else None
    except ValueError:
        return None
