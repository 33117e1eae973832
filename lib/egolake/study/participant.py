"""What the study's files say about one participant."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, datetime, time

from pydantic import AwareDatetime, Field, NaiveDatetime

from egolake.core.settings import Section
from egolake.study.zones import DEFAULT_DAY_START, Zones


class ClockCorrection(Section):
    """A row of clock_corrections.csv, for photos in `folder` from camera time `start` to `end`."""

    folder: str = ""
    first_file: str = ""
    last_file: str = ""
    """File names, which tell two resets apart when the clock showed the same times after each."""
    start: NaiveDatetime | None = None
    end: NaiveDatetime | None = None
    add_seconds: float = 0
    camera_time: NaiveDatetime | None = None
    true_time: AwareDatetime | None = None
    """The instant at which the camera's clock showed `camera_time`."""


class Participant(Section):
    """One participant's rows of the study's files, with the settings' defaults filled in."""

    participant_id: str
    timezone: str = "UTC"
    timezone_assumed: bool = False
    has_timezone: bool = True
    """False if neither participants.csv nor the settings give one, so that UTC is a placeholder."""
    timezone_changes: tuple[tuple[AwareDatetime, str], ...] = ()
    day_starts_at: time = DEFAULT_DAY_START
    camera: str | None = None
    camera_timezone: str | None = None
    """The zone that the camera's clock is set to, if it does not follow local time."""
    field_of_view: float | None = None
    frame_interval_seconds: float | None = None
    clock_corrections: tuple[ClockCorrection, ...] = ()
    study_start: date | None = None
    study_end: date | None = None
    on_hold: bool = False
    reviewed_until: date | None = None
    # No photo depends on these, so they are left out of the dump that is fingerprinted.
    hold_stated: bool = Field(default=False, exclude=True)
    """Whether `ingest.hold` is on, or participants.csv gives them a `hold` or `reviewed_until`."""
    attributes: dict[str, str] = Field(default_factory=dict, exclude=True)
    headings: dict[str, str] = Field(default_factory=dict, exclude=True)

    def has_timezone_at(self, instant: datetime) -> bool:
        return self.has_timezone or any(start <= instant for start, _ in self.timezone_changes)

    @property
    def zones(self) -> Zones:
        return Zones(self.timezone, self.timezone_changes)


def matching_ids(written: str, known: Collection[str]) -> list[str]:
    """The id itself, or else those that differ only in case, leading zeros or Unicode form."""
    if written in known:
        return [written]
    return sorted(each for each in known if _normalised(each) == _normalised(written))


def matching_id(written: str, known: Collection[str]) -> str | None:
    """The one of `matching_ids`, if any. Raises ValueError if there are several."""
    if len(found := matching_ids(written, known)) > 1:
        raise ValueError(f"{written!r} could be {' or '.join(found)}")
    return found[0] if found else None


def _normalised(participant_id: str) -> str:
    text = unicodedata.normalize("NFKC", participant_id).strip().casefold()
    return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", text)
