"""A wearer's local time over the study. Nothing here depends on the machine's zone."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from egolake.core.dates import parse_zone

DAY_STARTS = timedelta(hours=4)
DEFAULT_DAY_START = time(4)


class Zones:
    def __init__(self, first: str, changes: Iterable[tuple[datetime, str]] = ()) -> None:
        self._first = parse_zone(first)
        self._latest_first = [(at, parse_zone(name)) for at, name in sorted(changes, reverse=True)]

    def local(self, instant: datetime) -> datetime:
        zone = next((zone for start, zone in self._latest_first if instant >= start), self._first)
        return instant.astimezone(zone)

    def utc(self, when: datetime) -> datetime:
        """A time without an offset is local; its `fold` picks from a repeated hour."""
        if when.tzinfo:
            return when.astimezone(UTC)
        for start, zone in self._latest_first:
            if (instant := when.replace(tzinfo=zone).astimezone(UTC)) >= start:
                return instant
        return when.replace(tzinfo=self._first).astimezone(UTC)

    def is_repeated(self, wall: datetime) -> bool:
        """Whether clocks show this time twice, as they go back."""
        return self.utc(wall.replace(fold=0)) < self.utc(wall.replace(fold=1))

    def span(self, start: date | datetime, end: date | datetime) -> tuple[datetime, datetime]:
        """UTC bounds, both inclusive. A bare date is that whole calendar day.

        In a repeated hour the span takes in both readings.
        """
        first, last = start_of(start), end_of(end)
        latest = max(self.utc(last), self.utc(last.replace(fold=1)))
        return min(self.utc(first), self.utc(first.replace(fold=1))), latest


def start_of(when: date | datetime) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time())


def end_of(when: date | datetime) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time(23, 59, 59))


def local_day(local: datetime, day_starts_at: time = DEFAULT_DAY_START) -> date:
    """The date on which the participant's day that contains this local time started."""
    return local.date() - timedelta(days=local.time() < day_starts_at)


def stored_day_start(text: str | None) -> time:
    """Reads `participants.day_starts_at`."""
    return time.fromisoformat(text) if text else DEFAULT_DAY_START
