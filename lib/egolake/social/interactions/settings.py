"""Settings for wear time and interactions."""

from pydantic import Field

from egolake.core.settings import Section


class SummarySettings(Section):
    """What counts as observed time, as a valid day and as an interaction."""

    valid_day_hours: float = Field(default=4, ge=0, le=24)
    """Observed hours that make a day valid."""
    wear_gap_minutes: float = Field(default=5, gt=0)
    """A longer time without an observed photo ends a wear period, and any interaction in it."""
    handover_minutes: float = Field(default=2, ge=0)
    """Interactions that are at most this far apart are one."""
    min_sightings: int = Field(default=3, ge=1)
    """Photos of an interaction that must show someone, or a quarter of a shorter one's photos."""
    min_seconds: float = Field(default=45, ge=0)
    """Company that starts and ends within a shorter time is a passer-by."""
