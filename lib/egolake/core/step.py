"""What a step declares, and what it is handed."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import pandas as pd

Frames = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Work:
    """One unit for one step, on an executor."""

    participant_id: str
    day: date | None = None
    tables: Frames = field(default_factory=dict)
    """The unit's rows of each table that the step reads, sorted by the table's key."""
    settings: Any = None
    """The section that the step names."""
    tools: Any = None
    """What the step's `prepare` returned."""
    model: Any = None
    """The champion's predictor."""
    model_version: int | None = None
    photos_root: str = ""
    participant: Any = None
    """What the study's files say about the participant, for a step that `reads_folder`."""
    allow_emptied: bool = False
    """Whether the user has said that missing photos really are gone."""
    analysed: set[str] = field(default_factory=set)
    """The step adds the ids of the photos that it measured afresh, for the run's count."""
    part: int = 0
    parts: int = 1


@dataclass(frozen=True)
class Step:
    """A step receives only what it declares here, so its fingerprint misses nothing."""

    name: str
    version: int
    """Raise it when the same inputs would give other rows."""
    grain: Literal["day", "participant"]
    reads: Mapping[str, tuple[str, ...] | None]
    """Columns by table, or None for all. Reading its own table gives the previous run's rows. For
    a day those are only rows known to be whole, and include days that its photos have left."""
    writes: tuple[str, ...]
    """Committed in this order. The runner fills in `participant_id`, and `day` for a day's rows."""
    run: Callable[[Work], Frames]
    section: str | None = None
    """Name of the section of the settings that it depends on."""
    also: tuple[str, ...] = ()
    """Names of further sections that it depends on."""
    prepare: Callable[..., Any] | None = None
    """Called on the driver, only when there is work to do, with the section, the predictor and
    then the further sections."""
    model: str | None = None
    """The task whose champion it uses. Without a champion the step does not run..."""
    label_kinds: Collection[str] | Callable[[Any], Collection[str]] = ()
    """...except for participants who have labels of these kinds, which may follow from the
    section. It is handed no other kind, and for a day only the labels that overlap its photos."""
    enabled: Callable[..., bool] | None = None
    """Whether the section and the further ones switch the step on. Labels also do."""
    code: str = ""
    """A digest of the file of a study's own step, so that editing it redoes the step."""
    reads_folder: bool = False
    """Whether it depends on the participant's files, and on what the study says of them."""
    unmixed: str | None = None
    """The role of an extractor whose outputs must never stand beside another's in the lake."""
    photos_per_part: int | None = None
    """Splits a large unit over tasks; each gets all inputs and does its `part` of `parts`."""

    def kinds(self, section: Any) -> list[str]:
        return sorted(self.label_kinds(section) if callable(self.label_kinds) else self.label_kinds)
