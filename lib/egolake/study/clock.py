"""From what a camera's clock showed to the instant, and which days a reset clock invented."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.cameras.written_times import written_time
from egolake.study.participant import ClockCorrection, Participant
from egolake.study.zones import Zones

FIRST_WEARABLE_CAMERAS = date(2004, 1, 1)
_MONTH, _YEAR = timedelta(days=30), timedelta(days=365)
_CLOCKS_WENT_BACK = timedelta(minutes=10)
_CLOCK_WAS_ADJUSTED = timedelta(seconds=5)
_MOST_SKIPPED_NUMBERS = 20
_BY_THE_CLOCK = (TimeSource.CAMERA_LOG, TimeSource.EXIF, TimeSource.VIDEO)
_RESET_AGAIN = (
    "the clock was reset more than once under one row of clock_corrections.csv; "
    "give each reset a row, with first_file and last_file"
)


class CameraClock:
    """Given each file's stamp by its path, it has either the file's instant or a doubt."""

    def __init__(self, participant: Participant, stamps: Mapping[str, Stamp]) -> None:
        zone = participant.camera_timezone
        self._zones = Zones(zone) if zone else participant.zones
        self._repeated_hours: dict[date, tuple[str, datetime, int]] = {}
        paths = sorted(stamps, key=_by_number)
        self.successive = [
            (one, following)
            for source in _BY_THE_CLOCK
            for one, following in pairwise(p for p in paths if stamps[p].source is source)
            if _series(one) == _series(following) and _counts_on(one, following)
        ]
        """Pairs of files whose numbers show that the camera made one just after the other."""
        latest_first = participant.clock_corrections[::-1]
        corrections = {
            path: next((c for c in latest_first if _applies(c, path, stamps[path].wall)), None)
            for path in paths
        }
        unclear = {
            correction
            for one, following in self.successive
            if (correction := corrections[one])
            and correction.camera_time
            and correction is corrections[following]
            and stamps[one].wall - stamps[following].wall > _CLOCK_WAS_ADJUSTED
        }
        self.instants: dict[str, datetime] = {}
        self.doubts: dict[str, str] = {}
        for path in paths:
            try:
                if corrections[path] in unclear:
                    raise ValueError(_RESET_AGAIN)
                self.instants[path] = self._instant(path, stamps[path], corrections[path])
            except ValueError as doubt:
                self.doubts[path] = str(doubt)

    def _instant(self, path: str, stamp: Stamp, correction: ClockCorrection | None) -> datetime:
        wall = stamp.wall
        if correction and correction.true_time and correction.camera_time:
            return correction.true_time + (wall - correction.camera_time)
        if correction:
            wall += timedelta(seconds=round(correction.add_seconds))
        if stamp.offset is not None:
            return (wall - stamp.offset).replace(tzinfo=UTC)
        if not stamp.zone:
            return self._zones.utc(wall.replace(fold=self._fold(path, wall)))
        for instant in (self._zones.utc(wall.replace(fold=fold)) for fold in (0, 1)):
            if stamp.zone in f"{self._zones.local(instant):%Z %z}".split():
                return instant
        raise ValueError(
            f"its time is marked {stamp.zone}, which the participant's clocks did not show then; "
            "give their camera_timezone, or its time in manifest.csv"
        )

    def _fold(self, path: str, wall: datetime) -> int:
        """Numbered files show the second pass through a repeated hour by stepping back in time."""
        if not self._zones.is_repeated(wall):
            return 0
        previous, shown, fold = self._repeated_hours.get(wall.date(), (path, wall, 0))
        goes_on = _series(previous) == _series(path) or _counts_on(previous, path)
        fold = int(goes_on and (fold or shown - wall > _CLOCKS_WENT_BACK))
        self._repeated_hours[wall.date()] = path, wall, fold
        return fold


def _by_number(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.lower())


def _series(path: str) -> str:
    """The file's folder; a camera that has filled 100GOPRO goes on in 101GOPRO."""
    return re.sub(r"/\d{3}(\w{5})$", r"/\1", path.rpartition("/")[0])


def _counts_on(one: str, following: str) -> bool:
    names = [path.rpartition("/")[2] for path in (one, following)]
    first, second = (re.search(r"(\d{1,4})\.\w+$", name) for name in names)
    return bool(
        first
        and second
        and 0 < (int(second[1]) - int(first[1])) % 10_000 <= _MOST_SKIPPED_NUMBERS
        and not written_time(names[0], TimeSource.FILE_NAME)
    )


def _applies(correction: ClockCorrection, path: str, wall: datetime) -> bool:
    inside, name = f"{path.partition('/')[2]}/".lower(), path.rpartition("/")[2]
    first, own, last = (
        _by_number(re.sub(r"\.\w+$", "", each or name))
        for each in (correction.first_file, name, correction.last_file)
    )
    return (
        (correction.start or wall) <= wall <= (correction.end or wall)
        and (not correction.folder or inside.startswith(f"{correction.folder.lower()}/"))
        and first <= own <= last
    )


def reset_days(days: Iterable[date], steps: Iterable[tuple[date, date]]) -> set[date]:
    """Days that a clock must have invented after losing power; `steps` are successive files'.

    They stand apart from the wearer's other days, and either begin at New Year, long before those,
    or are reached or left by a leap from one file to the next.
    """
    runs = list(_runs(days))
    run_of = {day: run for run in runs for day in run}
    invented = {day for day in run_of if day < FIRST_WEARABLE_CAMERAS}
    for run, following in pairwise(runs):
        # The first hours of New Year belong to the day before.
        if (run[0].month, run[0].day) in ((12, 31), (1, 1)) and following[0] - run[-1] > _YEAR:
            invented.update(run)
    for one, other in set(steps):
        if run_of[one] is not run_of[other] and (other < one or other - one > 3 * _YEAR):
            invented.update(run_of[min(one, other)])
    return invented


def _runs(days: Iterable[date]) -> Iterator[list[date]]:
    run: list[date] = []
    for day in sorted(set(days)):
        if run and day - run[-1] > _MONTH:
            yield run
            run = []
        run.append(day)
    if run:
        yield run
