"""A time as cameras and apps write it, in a file's name or in its metadata."""

import re
from datetime import UTC, datetime, timedelta, timezone

from egolake.core.dates import hour_of_24, is_british_summer
from egolake.study.cameras.stamp import Stamp, TimeSource, wall_time

_DATE = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.:/]?(?P<month>\d\d)[-_.:/]?(?P<day>\d\d)"
_BETWEEN = r"(?P<between>[-_T]|,? +(?:at )?)?"
_TO_THE_SECOND = (
    r"(?P<hour>\d\d|(?<!\d)\d(?=\D))[-_.:h]?(?P<minute>\d\d)[-_.:m]?(?P<second>\d\d)"
    r"(?:\d{3}|[.,]\d+|s)?(?!\d)"
)
# Four digits after a date are usually a counter. Axon's cameras follow them with a serial number.
_TO_THE_MINUTE = (
    r"(?P<hour>\d\d?)(?:[:h]|[-_.]?(?=\d\d(?:[\s_]?[AaPp][Mm]|[ _]X\w{8})))"
    r"(?P<minute>\d\d)(?P<second>)(?!\d)"
)
_HALF = r"(?:[-\s_]?(?P<half>[AaPp])\.? ?[Mm](?![A-Za-z])\.?)?"
_ZONE = (
    r"(?:[-\s_(]{0,2}(?P<zone>(?<=\d)Z|(?i:utc|gmt)|MSK"
    r"|(?:[ECMP][SD]|[CWE]ES?|[BIJKH]S|A[ECWK]?[SD]|NZ[SD])T)(?![A-Za-z]))?"
)
_OFFSET = (
    r"(?P<offset>[ _]?(?P<sign>[-+])(?P<hours>0?\d|1[0-4])[-_.:]?(?P<minutes>00|30|45)?(?!\d))?"
)
_FORMS = [
    re.compile(_DATE + _BETWEEN + clock + _HALF + _ZONE + _OFFSET)
    for clock in (_TO_THE_SECOND, _TO_THE_MINUTE)
]
# Six digits with no separators could be a counter, or a Narrative's time in UTC.
_DATED_FOLDER = re.compile(
    r"/(?P<date>(?:19|20)\d\d[-_./]?\d\d[-_./]?\d\d)/(?:\d\d/)?(?:[^/\d]*[-_ ])?"
    r"(?P<time>\d\d?[-_.:h]\d\d[-_.:m]\d\d[^/]*)$"
)
# Pixel phones and Zoom name files in UTC. Other programs put UTC before the date.
_NAMED_IN_UTC = re.compile(r"(?:PXL_|GMT|(?<![A-Za-z])(?i:utc)[-_ ]?)$")
_XMP_TIME = re.compile(rb"(?:exif:DateTimeOriginal|photoshop:DateCreated)(?:=[\"']|>)([^\"'<]+)")
# Seconds or milliseconds since 1970, from 2011 to 2033. Android's own counters start at 10^9.
_UNIX_TIME = re.compile(r"(?:.*[-_ ]|[A-Za-z]*)(1[3-9]\d{8})(?:\d{3}|\.\d+)?\.\w+")


def time_in_path(path: str) -> Stamp | None:
    """From the file's name, or else from a date in its folders and a time in its name."""
    stamp = written_time(path.rpartition("/")[2], TimeSource.FILE_NAME)
    if not stamp and (found := _DATED_FOLDER.search(path)):
        return written_time(f"{found['date']} {found['time']}", TimeSource.FILE_NAME)
    return stamp


def unix_time_in_name(path: str) -> Stamp | None:
    found = _UNIX_TIME.fullmatch(path.rpartition("/")[2])
    return found and Stamp(datetime.fromtimestamp(int(found[1]), UTC), TimeSource.UNIX_TIME)


def time_in_xmp(data: bytes) -> str | None:
    """The time of capture in ISO form, from a sidecar or a picture that holds XMP metadata."""
    found = _XMP_TIME.search(data)
    stamp = found and written_time(found[1].decode("ascii", "replace"), TimeSource.XMP)
    return stamp.time.isoformat() if stamp else None


def written_time(text: str, source: TimeSource) -> Stamp | None:
    """The first date and time anywhere in the text, with the year first."""
    found = next(filter(None, (form.search(text) for form in _FORMS)), None)
    if not found:
        return None
    # Some phones call the first hour of a day 24.
    hour = 0 if found["hour"] == "24" else int(found["hour"])
    hour = hour_of_24(hour, found["half"]) if hour <= 12 else hour
    day = found.group("year", "month", "day")
    wall = wall_time(*day, str(hour), found["minute"], found["second"] or "0")
    if not wall:
        return None
    zone, written = (found["zone"] or "").upper(), found["offset"] or ""
    if _is_offset(written, zone, is_iso=found["between"] == "T"):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        fixed = timezone(offset if found["sign"] == "+" else -offset)
        return Stamp(wall.replace(tzinfo=fixed), source)
    is_utc = zone in ("Z", "UTC") or (zone == "GMT" and not is_british_summer(wall))
    if is_utc or _NAMED_IN_UTC.search(text, 0, found.start()):
        return Stamp(wall.replace(tzinfo=UTC), source)
    is_offset_or_counter = re.fullmatch(r"-(?!0000)\d{4}", written)
    return Stamp(wall, source, zone=written if is_offset_or_counter else zone)


def _is_offset(written: str, zone: str, is_iso: bool) -> bool:
    """A bare -0500 or +1 can be the number of a copy."""
    if zone in ("UTC", "GMT"):
        return bool(written)
    is_sure = re.search(r"\+\d\d|[ _]-\d{4}|\d:\d", written)
    return bool(is_sure or (is_iso and re.fullmatch(r"-\d\d\D?\d\d", written)))
