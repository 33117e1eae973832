"""What a report or a release says, read at one version of each table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

import pandas as pd

from egolake.lake.contracts import contracts
from egolake.nightly.freshness import has_applied_labels
from egolake.nightly.migrations import awaits_first_run
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.groups import compared_groups
from egolake.results.provenance import ModelUsed, models_used
from egolake.results.study_columns import headings
from egolake.results.validation.check import Validation, validate
from egolake.study.zones import stored_day_start


@dataclass(frozen=True)
class Findings:
    """A cohort's results, how they were made, and how well they agree with coders."""

    cohort: Cohort
    settings: Settings
    """Those of the last run, which made the rows."""
    models: list[ModelUsed]
    extractors: dict[str, str]
    validation: Validation
    compared: dict[str, str]
    """The heading of each column of participants.csv whose groups are compared, by its name."""
    uses_labels: bool
    """Whether a run has applied any coder's label to the results."""
    awaits_first_run: bool
    read_at: datetime
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The tables and views that have been read so far."""

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.frames:
            read = self.cohort.stored if name in contracts() else self.cohort.table
            self.frames[name] = read(name)
        return self.frames[name]

    @property
    def day_starts(self) -> list[time]:
        """The local times at which participants' days start, earliest first."""
        stored = self["participants"]["day_starts_at"]
        return sorted({stored_day_start(each) for each in stored} or {stored_day_start(None)})


def gather(cohort: Cohort, compare_by: Sequence[str] | None = None) -> Findings:
    lake = cohort.lake
    uses_labels = has_applied_labels(lake)
    cohort = cohort.pinned()
    settings = lake.last_settings(Settings)
    groups = compared_groups(cohort, compare_by, "report.compare_by")
    typed = headings(cohort.stored("participants"))
    return Findings(
        cohort,
        settings,
        models_used(cohort, settings),
        lake.extractors(),
        validate(cohort, settings, groups),
        {name: typed.get(name, name) for name in groups},
        uses_labels,
        awaits_first_run(lake),
        datetime.now(UTC),
    )
