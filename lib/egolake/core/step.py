"""What a step declares, and what it is given."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import pandas as pd

Frames = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Work:
    """What a step's `run` is given: one unit's rows, with the settings and the model."""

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
    """The step adds the ids of the photos that it measured in this run, for the run's count."""
    part: int = 0
    parts: int = 1


@dataclass(frozen=True)
class Step:
    """One stage of the nightly job, with all that it reads and writes.

    A step receives only what it declares here, so its fingerprint covers all of its inputs.
    """

    name: str
    version: int
    """Raise it when the same inputs would give other rows."""
    grain: Literal["day", "participant"]
    reads: Mapping[str, tuple[str, ...] | None]
    """Columns by table, or None for all. A day step gets only that day's rows of a table that
    has a `day` column, and is redone only when they change. It gets other tables whole.

    Reading its own table gives the previous run's rows. A day step gets only those that are known
    to be intact, including rows of the days on which its photos lay before a clock correction."""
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
    """The task whose champion it uses. Without a champion it runs only where there are labels."""
    optional_models: Callable[[Any], Collection[str]] | None = None
    """A function of its section that names tasks which need no champion. In place of a predictor
    it gets a dict with the predictor and version of each task that has one."""
    label_kinds: Collection[str] | Callable[[Any], Collection[str]] = ()
    """The kinds of label that it reads, or a function of its section that gives them. A day step
    gets only the labels that overlap the day's photos."""
    enabled: Callable[..., bool] | None = None
    """Called with the sections. If false, the step runs only for participants who have labels."""
    is_starter_optional: bool = False
    """Whether the run goes on without its starter when the lake's features are another model's."""
    code: str = ""
    """A digest of the file of a study's own step, so that editing it redoes the step."""
    reads_folder: bool = False
    """Whether it depends on the participant's files, and on what the study says of them."""
    unmixed: str | None = None
    """The role of an extractor whose outputs must never be in the lake with another model's."""
    photos_per_part: int | None = None
    """Splits a large unit over tasks; each gets all inputs and does its `part` of `parts`."""

    def sections(self, settings: Any) -> list[Any]:
        """Its own section of the settings, or None, followed by those in `also`."""
        return [getattr(settings, name) if name else None for name in (self.section, *self.also)]

    def is_enabled(self, settings: Any) -> bool:
        return not self.enabled or self.enabled(*self.sections(settings))

    def kinds(self, section: Any) -> list[str]:
        return sorted(self.label_kinds(section) if callable(self.label_kinds) else self.label_kinds)
