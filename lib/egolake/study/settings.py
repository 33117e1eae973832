"""Settings for reading cards."""

from datetime import date, time

from pydantic import Field, field_validator

from egolake.core.dates import DateOrder, parse_datetime, parse_time_of_day, zone_name
from egolake.core.settings import Section
from egolake.study.zones import DEFAULT_DAY_START


class IngestSettings(Section):
    """How cards are read, and defaults for the columns of participants.csv."""

    timezone: str | None = None
    """Time zone of participants who have none in participants.csv. With neither, a camera's local
    times are taken as they are, and a participant whose camera writes UTC is left out."""
    day_starts_at: time = DEFAULT_DAY_START
    """Local time at which a day starts, for participants who have none in participants.csv."""
    study_start: date | None = None
    """First day of the study, for participants who have none in participants.csv."""
    study_end: date | None = None
    """Last day of the study, for participants who have none in participants.csv."""
    hold: bool = False
    """Hold a participant's photos unless participants.csv says `hold` no or `reviewed_until`."""
    date_order: DateOrder | None = None
    """How to read 01/02/2024 in a table. If unset, the table's other dates must show the order."""
    max_megapixels: float = Field(default=120, gt=0, le=170)
    """Larger photos are rejected without being decoded."""
    video_sample_seconds: float = Field(default=30, ge=1)
    """Real time between the frames that are taken from a video or time-lapse."""

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return None if name is None else zone_name(name)

    @field_validator("day_starts_at", mode="before")
    @classmethod
    def _time_of_day(cls, given: object) -> time:
        return parse_time_of_day(str(given))

    @field_validator("study_start", "study_end", mode="before")
    @classmethod
    def _any_spelling(cls, given: object) -> object:
        return given if given is None or isinstance(given, date) else parse_datetime(str(given))
