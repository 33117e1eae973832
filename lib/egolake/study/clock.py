"""From what a camera's clock showed to the instant, and which instants the study wants."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from egolake.study.cameras.stamp import Stamp
from egolake.study.participant import ClockCorrection, Participant
from egolake.study.zones import Zones

FIRST_WEARABLE_CAMERAS = date(2004, 1, 1)
_RESET_GAP = timedelta(days=365)
_CLOCKS_WENT_BACK = timedelta(minutes=10)


class CameraClock:
    """Give it a participant's files in order of path."""

    def __init__(self, participant: Participant) -> None:
        zone = participant.camera_timezone
        self._zones = Zones(zone) if zone else participant.zones
        self._corrections = participant.clock_corrections[::-1]
        self._repeated_hours: dict[tuple[str, date], tuple[datetime, int]] = {}

    def instant(self, path: str, stamp: Stamp) -> datetime:
        wall = stamp.wall
        correction = next((each for each in self._corrections if _applies(each, path, wall)), None)
        if correction and correction.true_time and correction.camera_time:
            return correction.true_time + (wall - correction.camera_time)
        if correction:
            wall += timedelta(seconds=round(correction.add_seconds))
        if stamp.offset is not None:
            return (wall - stamp.offset).replace(tzinfo=UTC)
        return self._zones.utc(wall.replace(fold=self._fold(path, wall)))

    def _fold(self, path: str, wall: datetime) -> int:
        """Numbered files show the second pass through a repeated hour by stepping back in time."""
        if not self._zones.is_repeated(wall):
            return 0
        key = path.rpartition("/")[0], wall.date()
        previous, fold = self._repeated_hours.get(key, (wall, 0))
        fold |= previous - wall > _CLOCKS_WENT_BACK
        self._repeated_hours[key] = wall, fold
        return fold


def _applies(correction: ClockCorrection, path: str, wall: datetime) -> bool:
    inside = f"{path.partition('/')[2]}/".lower()
    return (correction.start or wall) <= wall <= (correction.end or wall) and (
        not correction.folder or inside.startswith(f"{correction.folder.lower()}/")
    )


def reset_days(days: Sequence[date]) -> set[date]:
    """Days that a clock must have invented after losing power.

    Such a clock restarts at New Year, long before the wearer's other photos.
    """
    invented = {day for day in days if day < FIRST_WEARABLE_CAMERAS}
    run: list[date] = []
    for day in sorted(set(days)):
        if run and day - run[-1] > _RESET_GAP:
            # The first hours of New Year belong to the day before.
            if (run[0].month, run[0].day) in ((12, 31), (1, 1)):
                invented.update(run)
            run = []
        run.append(day)
    return invented
