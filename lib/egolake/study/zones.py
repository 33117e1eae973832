"""A wearer's local time over the study. Nothing here depends on the machine's zone."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

import pandas as pd

from egolake.core.dates import parse_zone

DEFAULT_DAY_START = time(4)


class Zones:
    """A wearer's first time zone, and the instants at which they arrived in others."""

    def __init__(self, first: str, changes: Iterable[tuple[datetime, str]] = ()) -> None:
        self._first = parse_zone(first)
        self._latest_first = [(at, parse_zone(name)) for at, name in sorted(changes, reverse=True)]

    def local(self, instant: datetime) -> datetime:
        zone = next((zone for start, zone in self._latest_first if instant >= start), self._first)
        return instant.astimezone(zone)

    def utc(self, when: datetime) -> datetime:
        """A time without an offset is local. In a repeated hour its `fold` says which is meant.

        After travel to the west, a repeated time is read in the new zone.
        """
        if when.tzinfo:
            return when.astimezone(UTC)
        for start, zone in self._latest_first:
            if (instant := when.replace(tzinfo=zone).astimezone(UTC)) >= start:
                return instant
        return when.replace(tzinfo=self._first).astimezone(UTC)

    def instants(self, wall: datetime) -> list[datetime]:
        """Every instant at which the wearer's clocks showed this time, the earliest first.

        There are two when clocks go back, or after travel to the west.
        """
        zones = (self._first, *(zone for _, zone in self._latest_first))
        found = {
            wall.replace(tzinfo=z, fold=fold).astimezone(UTC) for z in zones for fold in (0, 1)
        }
        if len(found) == 1:
            return list(found)
        return sorted(each for each in found if self.local(each).replace(tzinfo=None) == wall)

    def span(self, start: date | datetime, end: date | datetime) -> tuple[datetime, datetime]:
        """UTC bounds, both inclusive. A bare date is that whole calendar day.

        In the hour that repeats when clocks go back, the span covers both occurrences.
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


def local_days(instants: pd.Series, offset_minutes: pd.Series, day_starts_at: time) -> pd.Series:
    """`local_day` for many instants, each with its UTC offset. None where there is no instant."""
    minutes = offset_minutes - (60 * day_starts_at.hour + day_starts_at.minute)
    codes, days = pd.factorize((instants + pd.to_timedelta(minutes, "min")).dt.floor("D"))
    return pd.Series([*days.date, None], dtype=object).take(codes).set_axis(instants.index)


def stored_day_start(text: str | None) -> time:
    """Reads `participants.day_starts_at`."""
    return time.fromisoformat(text) if text else DEFAULT_DAY_START
