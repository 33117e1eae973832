"""Turns a camera's clock times into instants, and finds the days of a clock that was reset."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from egolake.core.runs import split_at_gaps
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.cameras.written_times import written_time
from egolake.study.participant import ClockCorrection, Participant
from egolake.study.paths import folders_of, path_key
from egolake.study.zones import Zones

FIRST_WEARABLE_CAMERAS = date(2004, 1, 1)
_DAY, _YEAR, _MONTH_DAYS = timedelta(days=1), timedelta(days=365), 30
_CLOCKS_WENT_BACK = timedelta(minutes=10)
_CLOCK_WAS_ADJUSTED = timedelta(seconds=5)
_MAX_SKIPPED_NUMBERS = 20
_CLOCK_SOURCES = (TimeSource.CAMERA_LOG, TimeSource.EXIF, TimeSource.VIDEO)
_RESET_AGAIN = (
    "the clock was reset more than once under one row of clock_corrections.csv; "
    "give each reset a row, with first_file and last_file"
)
_SHOWN_TWICE = (
    "the wearer's clocks showed this time twice, and nothing shows which is meant; "
    "give the time with its UTC offset in manifest.csv"
)
_NEVER_SHOWN = (
    "the wearer's clocks skipped this time, so the camera's clock did not follow summer time or "
    "travel; give the zone that it stayed in as camera_timezone"
)


class CameraClock:
    """The instant of each file, from its stamp, the participant's zones and their corrections."""

    def __init__(self, participant: Participant, stamps: Mapping[str, Stamp]) -> None:
        """`stamps` are by path, and must include every file that is `timed_by_neighbours`."""
        self.wearer_zones, zone = participant.zones, participant.camera_timezone
        self.camera_zones = Zones(zone) if zone else self.wearer_zones
        self.instants: dict[str, datetime] = {}
        self.rejections: dict[str, str] = {}
        """For each file that gets no time, the reason."""
        self.warnings: dict[str, str] = {}
        """For each file whose local time occurred twice or never, what to check."""
        self.timed_by_neighbours: set[str] = set()
        """Files whose instant also depends on the files before and after them."""
        after_reset: dict[ClockCorrection, dict[str, Stamp]] = defaultdict(dict)
        repeated: dict[str, datetime] = {}
        latest_first = participant.clock_corrections[::-1]
        for path, stamp in stamps.items():
            correction = next((c for c in latest_first if _applies(c, path, stamp.wall)), None)
            if correction and correction.camera_time:
                after_reset[correction][path] = stamp
                continue
            added = timedelta(seconds=round(correction.add_seconds if correction else 0))
            wall = stamp.wall + added
            if stamp.time.tzinfo:
                self.instants[path] = stamp.time.astimezone(UTC) + added
            elif stamp.zone:
                self._read_in_marked_zone(path, wall, stamp.zone)
            elif len(found := self.camera_zones.instants(wall)) > 1:
                repeated[path] = wall
            elif found:
                self.instants[path] = found[0]
            else:
                self.instants[path] = self.camera_zones.utc(wall)
                self.warnings[path] = _NEVER_SHOWN
        for correction, corrected in after_reset.items():
            self._read_after_reset(correction, corrected)
        for sequence in _sequences(repeated):
            self._read_repeated_times(sequence)

    def _read_in_marked_zone(self, path: str, wall: datetime, mark: str) -> None:
        zones = self.camera_zones
        for instant in zones.instants(wall):
            if mark in f"{zones.local(instant):%Z %z}".split():
                self.instants[path] = instant
                return
        self.rejections[path] = (
            f"its time is marked {mark}, which the participant's clocks did not show then; "
            "give their camera_timezone, or its time in manifest.csv"
        )

    def _read_after_reset(self, correction: ClockCorrection, stamps: Mapping[str, Stamp]) -> None:
        assert correction.true_time
        assert correction.camera_time
        self.timed_by_neighbours.update(stamps)
        pairs = _successive({path: stamp.source for path, stamp in stamps.items()})
        if any(stamps[a].wall - stamps[b].wall > _CLOCK_WAS_ADJUSTED for a, b in pairs):
            self.rejections |= dict.fromkeys(stamps, _RESET_AGAIN)
            return
        for path, stamp in stamps.items():
            self.instants[path] = correction.true_time + (stamp.wall - correction.camera_time)

    def _read_repeated_times(self, walls: Mapping[str, datetime]) -> None:
        """Numbered files step back in time where the second pass through those times begins."""
        self.timed_by_neighbours.update(walls)
        steps = enumerate(pairwise(walls.values()), 1)
        second_pass = next((at for at, (a, b) in steps if a - b > _CLOCKS_WENT_BACK), None)
        for at, (path, wall) in enumerate(walls.items()):
            if second_pass is None:
                self.instants[path] = self.camera_zones.utc(wall)
                self.warnings[path] = _SHOWN_TWICE
            else:
                self.instants[path] = self.camera_zones.instants(wall)[-(at >= second_pass)]


def _sequences(walls: Mapping[str, datetime]) -> Iterator[dict[str, datetime]]:
    """Runs of files that one camera numbered one after another on one day."""
    sequence: dict[str, datetime] = {}
    for path in sorted(walls, key=_natural_order):
        if previous := next(reversed(sequence), None):
            continues = _series(previous) == _series(path) or _is_next_number(previous, path)
            if not continues or abs(walls[path] - walls[previous]) > _DAY:
                yield sequence
                sequence = {}
        sequence[path] = walls[path]
    yield sequence


def _successive(sources: Mapping[str, str]) -> list[tuple[str, str]]:
    """Pairs of files whose numbers show that the camera made one just after the other."""
    return [
        (one, following)
        for source in _CLOCK_SOURCES
        for one, following in pairwise(
            sorted((path for path in sources if sources[path] == source), key=_natural_order)
        )
        if _series(one) == _series(following) and _is_next_number(one, following)
    ]


def _natural_order(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.lower())


def _series(path: str) -> str:
    """The file's folder; a camera that has filled 100GOPRO goes on in 101GOPRO."""
    return re.sub(r"/\d{3}(\w{5})$", r"/\1", path.rpartition("/")[0])


def _is_next_number(one: str, following: str) -> bool:
    names = [path.rpartition("/")[2] for path in (one, following)]
    first, second = (re.search(r"(\d{1,4})\.\w+$", name) for name in names)
    return bool(
        first
        and second
        and 0 < (int(second[1]) - int(first[1])) % 10_000 <= _MAX_SKIPPED_NUMBERS
        and not written_time(names[0], TimeSource.FILE_NAME)
    )


def _applies(correction: ClockCorrection, path: str, wall: datetime) -> bool:
    participant_id, name = path.partition("/")[0], path.rpartition("/")[2]
    first, own, last = (
        _natural_order(re.sub(r"\.\w+$", "", each or name))
        for each in (correction.first_file, name, correction.last_file)
    )
    return (
        (correction.start or wall) <= wall <= (correction.end or wall)
        and f"{path_key(path)}/".startswith(path_key(f"{participant_id}/{correction.folder}") + "/")
        and first <= own <= last
    )


def reset_days(files: pd.DataFrame) -> set[date]:
    """The days in these rows of `files` that come from a clock which was reset by losing power.

    Such days are over a month from the wearer's others. They either begin at New Year, long before
    the others, or the time leaps to or from them between one numbered file and the next.
    """
    days = sorted(files.day.dropna().unique())
    numbers = np.array([day.toordinal() for day in days])
    runs = [[days[at] for at in run] for run in split_at_gaps(numbers, _MONTH_DAYS)]
    run_of = {day: run for run in runs for day in run}
    reset = {day for day in run_of if day < FIRST_WEARABLE_CAMERAS}
    for run, following in pairwise(runs):
        # The first hours of New Year belong to the day before.
        if (run[0].month, run[0].day) in ((12, 31), (1, 1)) and following[0] - run[-1] > _YEAR:
            reset.update(run)
    if len(runs) < 2:
        return reset
    is_timed = files.day.notna() & files.time_source.isin([each.value for each in _CLOCK_SOURCES])
    dated = files[is_timed].drop_duplicates("path", keep="last")
    # The time can leap between two runs only within a series of files that has days of both.
    codes, folders = folders_of(dated.path)
    series = np.array([_series(f"{folder}/") for folder in folders], object)[codes]
    firsts = dated.day.map({day: run[0] for day, run in run_of.items()})
    dated = dated[firsts.groupby(series).transform("nunique") > 1]
    day_of, sources = (dict(zip(dated.path, dated[c], strict=True)) for c in ("day", "time_source"))
    for one, other in {(day_of[a], day_of[b]) for a, b in _successive(sources)}:
        if run_of[one] is not run_of[other] and (other < one or other - one > 3 * _YEAR):
            reset.update(run_of[min(one, other)])
    return reset
