"""Settings for events and tracks."""

from pydantic import Field

from egolake.core.settings import Section


class SeriesSettings(Section):
    """How a day is cut into events, and how faces are followed through them."""

    event_gap_minutes: float = Field(default=5, gt=0)
    """A longer time without a usable photo ends an event."""
    event_change: float = Field(default=0.45, gt=0)
    """How much the scene must change to end an event; a higher value gives fewer events."""
    track_threshold: float | None = Field(default=None, gt=0, lt=2)
    """Cosine distance within which faces close in time match; by default set for the model."""
    track_absence_minutes: float = Field(default=10, gt=0)
    """A face that is out of view for longer starts a new track."""
    window_photos: int = Field(default=20, ge=2, le=1000)
    """The most photos in a window of a time series."""
