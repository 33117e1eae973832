"""Settings of the lifestyle score."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveFloat

from egolake.core.settings import Section

Group = Annotated[
    Literal["eating", "drinking", "resting", "sedentary", "moving"],
    BeforeValidator(lambda name: str(name).strip().casefold()),
]


class Hunger(Section):
    """How hunger grows and what relieves it."""

    relieved_by: tuple[Group, ...] = ("eating",)
    """Groups of activities during which hunger is 0."""
    onset_hours: PositiveFloat = 5
    """Hours after the last relief at which hunger reaches 0.5."""
    hidden_minutes: PositiveFloat = 15
    """Unobserved time longer than this may hide a meal."""


class Thirst(Section):
    """How thirst grows and what relieves it."""

    relieved_by: tuple[Group, ...] = ("drinking",)
    """Groups of activities during which thirst is 0."""
    onset_hours: PositiveFloat = 2
    """Hours after the last relief at which thirst reaches 0.5."""
    hidden_minutes: PositiveFloat = 5
    """Unobserved time longer than this may hide a drink."""


class Fatigue(Section):
    """How fatigue grows and what relieves it."""

    relieved_by: tuple[Group, ...] = ("resting", "moving")
    """Groups of activities during which fatigue is 0."""
    onset_hours: PositiveFloat = 1
    """Hours after the last relief at which fatigue reaches 0.5."""
    hidden_minutes: PositiveFloat = 5
    """Unobserved time longer than this may hide a break."""


class LifestyleSettings(Section):
    """From activities to hunger, thirst, fatigue and the day's score."""

    groups: dict[str, Group] = Field(default_factory=dict)
    """The study's activity names, each with its group: eating, drinking, resting, sedentary or
    moving. These add to the built-in names, and override them."""
    max_gap_minutes: PositiveFloat = 5
    """Photos further apart than this end a stretch of wear; the time between is unobserved."""
    unseen_start_hours: float = Field(default=4, ge=0, le=24)
    """Hours before the day's first photo that count as a gap, in which hunger, thirst and fatigue
    may already have grown. With 0, as in the paper, short days score higher than long ones."""
    waking_hours: float = Field(default=16, gt=0, le=24)
    """The length of a fully observed day, of which coverage is the share."""
    hunger: Hunger = Hunger()
    """How hunger grows and what relieves it."""
    thirst: Thirst = Thirst()
    """How thirst grows and what relieves it."""
    fatigue: Fatigue = Fatigue()
    """How fatigue grows and what relieves it."""
