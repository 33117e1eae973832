"""Notices where two sources of a photo's time disagree, so that the user can be told."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import pandas as pd

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.clock import CameraClock
from egolake.study.participant import Participant
from egolake.study.zones import Zones

NO_TIME_ZONE = "its time is in UTC, and the participant has no time zone"
_TOLERANCE = timedelta(minutes=2)
# These say +00:00 only where the camera's clock was set so. Others use UTC wherever they are.
_LOCAL_OFFSETS = (TimeSource.EXIF, TimeSource.DATE_SAVED, TimeSource.CAMERA_LOG)
_GPS = (
    "its GPS time and its camera's time are in different time zones. Correct the participant's "
    "timezone, list travel in timezones.csv, or give a camera_timezone"
)
_LONGEST_PAUSE_IN_WEAR = timedelta(minutes=15)
_ZONE_STEP = timedelta(minutes=30)


def time_warning(
    path: str, header: Header, stamps: Sequence[Stamp], participant: Participant, clock: CameraClock
) -> str | None:
    """For a photo that has a time. The text is the same for all photos with the same problem."""
    (stamp, *others), instant = stamps, clock.instants[path]
    offset = stamp.time.utcoffset()
    is_in_utc = offset == timedelta(0) and stamp.source not in _LOCAL_OFFSETS
    if is_in_utc and not participant.has_timezone_at(instant):
        return NO_TIME_ZONE
    if path in clock.warnings or stamp.source is TimeSource.MANIFEST:
        return clock.warnings.get(path)
    if header.gps_time:
        # The last GPS fix can be old, so only a difference that a time zone would make counts.
        apart = abs(instant - datetime.fromisoformat(header.gps_time)) + _TOLERANCE / 2
        if _ZONE_STEP <= apart < timedelta(days=1) and apart % _ZONE_STEP <= _TOLERANCE:
            return _GPS
    zones = clock.wearer_zones, clock.camera_zones
    if offset is not None and not is_in_utc:
        local = [each.local(instant) for each in zones]
        if all(each.utcoffset() != offset for each in local):
            return (
                f"the camera recorded the UTC offset {stamp.time.isoformat()[-6:]}, but the "
                f"participant's time zone has {local[0].isoformat()[-6:]}, which gives the local "
                "times and days. Correct their timezone, list travel in timezones.csv, or give a "
                "camera_timezone if the camera was set to another zone"
            )
    # A video's metadata may hold the time at which the recording ended.
    tolerance = _TOLERANCE + timedelta(seconds=header.seconds)
    for other in others:
        if min(map(abs, _differences(stamp, other, *zones))) > tolerance:
            return (
                f"the time from `{stamp.source}`, which is used, disagrees with that from "
                f"`{other.source}`. Check the participant's time zone, or give the right time in "
                "manifest.csv"
            )
    return None


def _differences(one: Stamp, other: Stamp, *zones: Zones) -> list[timedelta]:
    """Between the two times, in each way that they could be meant."""
    absolute, other = (one, other) if one.time.tzinfo else (other, one)
    found = [absolute.wall - other.wall]  # Some cameras mark their local time as UTC.
    if other.time.tzinfo:
        found.append(absolute.time - other.time)
    elif absolute.time.tzinfo:
        found += [each.local(absolute.time).replace(tzinfo=None) - other.wall for each in zones]
    return found


def describe_warnings(files: pd.DataFrame) -> list[str]:
    """A sentence for each thing to check in the times of one participant's accepted photos."""
    photos = files.loc[files.status == "accepted", ["path", "taken_at", "day", "warning"]]
    return _wear_across_days(photos) + [
        f"Check the times of {paths.iloc[0]}"
        + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
        + f": {warning}."
        for warning, paths in photos.groupby("warning").path
    ]


def _wear_across_days(photos: pd.DataFrame) -> list[str]:
    """For a participant, such as a night worker, most of whose days begin or end during wear."""
    days = photos.groupby("day").taken_at.agg(["min", "max", "idxmin"])
    is_cut = days["min"] - days["max"].shift() <= _LONGEST_PAUSE_IN_WEAR
    if (is_cut | is_cut.shift(-1, fill_value=False)).mean() > 0.5:
        first = photos.path[days["idxmin"][is_cut].iloc[0]]
        return [
            f"Wear crosses the start of the day (04:00 by default), as at {first}, and is cut in "
            "two there. For a night worker, give a day_starts_at in participants.csv."
        ]
    return []
