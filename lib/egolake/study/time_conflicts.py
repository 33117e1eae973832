"""Notices where two sources of a photo's time disagree, so that neither wins in silence."""

from datetime import datetime, timedelta

import pandas as pd

from egolake.study.cameras.cards import Item
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.clock import CameraClock
from egolake.study.participant import Participant
from egolake.study.zones import Zones

NO_TIME_ZONE = "its time is in UTC, and the participant has no time zone"
_TOLERANCE = timedelta(minutes=2)
# These say +00:00 only where the camera's clock was set so. Others use UTC wherever they are.
_LOCAL_OFFSETS = (TimeSource.EXIF, TimeSource.DATE_SAVED, TimeSource.CAMERA_LOG)
_TWICE = (
    "the wearer's clocks showed this time twice, and nothing shows which is meant; "
    "give the time with its UTC offset in manifest.csv"
)
_NEVER = (
    "the wearer's clocks skipped this time, so the camera's clock did not follow summer time or "
    "travel; give the zone that it stayed in as camera_timezone"
)
_GPS = (
    "its GPS time and its camera's time are in different time zones. Correct the participant's "
    "timezone, list travel in timezones.csv, or give a camera_timezone"
)
_UNBROKEN_WEAR = timedelta(minutes=15)
_ZONE_STEP = timedelta(minutes=30)


def time_warning(item: Item, participant: Participant, clock: CameraClock) -> str | None:
    """For a photo that has a time. The text is the same for all photos with the same problem."""
    assert item.stamp
    assert item.header
    stamp, instant = item.stamp, clock.instants[item.file.path]
    is_in_utc = stamp.offset == timedelta(0) and stamp.source not in _LOCAL_OFFSETS
    if is_in_utc and not participant.has_timezone_at(instant):
        return NO_TIME_ZONE
    if item.file.path in clock.ambiguous:
        return _TWICE
    if item.file.path in clock.skipped:
        return _NEVER
    if item.header.gps_time and stamp.source is not TimeSource.MANIFEST:
        # The last GPS fix can be old, so only a difference that a time zone would make counts.
        apart = abs(instant - datetime.fromisoformat(item.header.gps_time)) + _TOLERANCE / 2
        if _ZONE_STEP <= apart < timedelta(days=1) and apart % _ZONE_STEP <= _TOLERANCE:
            return _GPS
    zones = clock.wearer_zones, clock.camera_zones
    if stamp.offset is not None and not is_in_utc and stamp.source is not TimeSource.MANIFEST:
        local = [each.local(instant) for each in zones]
        if all(each.utcoffset() != stamp.offset for each in local):
            return (
                f"the camera recorded the UTC offset {stamp.isoformat()[-6:]}, but the "
                f"participant's time zone has {local[0].isoformat()[-6:]}, which gives the local "
                "times and days. Correct their timezone, list travel in timezones.csv, or give a "
                "camera_timezone if the camera was set to another zone"
            )
    # A video's metadata may hold the time at which the recording ended.
    tolerance = _TOLERANCE + timedelta(seconds=item.header.seconds)
    for other in item.other_stamps:
        if min(_differences(stamp, other, *zones)) > tolerance:
            return (
                f"the time from `{stamp.source}`, which is used, disagrees with that from "
                f"`{other.source}`. Check the participant's time zone, or give the right time in "
                "manifest.csv"
            )
    return None


def _differences(one: Stamp, other: Stamp, *zones: Zones) -> list[timedelta]:
    """Between the two times, in each way that they could be meant."""
    if one.instant and other.instant:
        # Some cameras mark their local time as UTC.
        return [abs(one.instant - other.instant), abs(one.wall - other.wall)]
    absolute, naive = (one, other) if one.instant else (other, one)
    walls = [absolute.wall]
    if absolute.instant:
        walls += [each.local(absolute.instant).replace(tzinfo=None) for each in zones]
    return [abs(wall - naive.wall) for wall in walls]


def describe_warnings(files: pd.DataFrame) -> list[str]:
    """A sentence for each thing to check in the times of one participant's accepted photos."""
    photos = files.loc[files.status == "accepted", ["path", "taken_at", "day", "warning"]]
    return _cut_wear(photos) + [
        f"Check the times of {paths.iloc[0]}"
        + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
        + f": {warning}."
        for warning, paths in photos.groupby("warning").path
    ]


def _cut_wear(photos: pd.DataFrame) -> list[str]:
    """For a participant, such as a night worker, most of whose days begin or end during wear."""
    days = photos.groupby("day").taken_at.agg(["min", "max", "idxmin"])
    is_cut = days["min"] - days["max"].shift() <= _UNBROKEN_WEAR
    if (is_cut | is_cut.shift(-1, fill_value=False)).mean() > 0.5:
        first = photos.path[days["idxmin"][is_cut].iloc[0]]
        return [
            f"Wear crosses the start of the day (04:00 by default), as at {first}, and is cut in "
            "two there. For a night worker, give a day_starts_at in participants.csv."
        ]
    return []
