"""Everything that the pages show, read at one version of each table."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time

import pandas as pd
from tqdm import tqdm

from egolake.nightly.freshness import HALF_UPDATED, check_freshness, has_applied_labels
from egolake.nightly.migrations import awaits_first_run
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.provenance import ModelUsed, models_used
from egolake.results.validation.check import Validation, validate
from egolake.study.zones import stored_day_start

TABLES = ("participants", "participant_days", "interactions", "encounters", "wear_periods")
VIEWS = (
    "wear_summary",
    "file_flow",
    "clock_checks",
    "social_patterns",
    "person_patterns",
    "contacts",
    "contact_rates",
    "contacts_by_relationship",
    "network_sizes",
    "participant_measures",
    "group_members",
    "group_comparisons",
    "group_differences",
    "cohort_hours",
    "time_use",
    "people_by_period",
    "weekly_contact",
    "baseline_changes",
    "lifestyle_contact",
    "cohesion_patterns",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Findings:
    """The tables, views and checks that the report is made from."""

    frames: dict[str, pd.DataFrame]
    activities: dict[str, Callable[[], pd.DataFrame]]
    n_usable_photos: int
    models: list[ModelUsed]
    validation: Validation
    extractors: dict[str, str]
    settings: Settings
    """Those of the last run, which made the rows."""
    is_half_updated: bool
    read_at: datetime
    awaits_first_run: bool = False
    uses_labels: bool = False
    """Whether a run has applied any coder's label to the results."""
    not_applied: Sequence[str] = ()
    """Sentences on the labels and corrections that have changed since the last run."""

    @property
    def day_starts(self) -> list[time]:
        """The local times at which participants' days start, earliest first."""
        stored = self["participants"]["day_starts_at"]
        return sorted({stored_day_start(each) for each in stored} or {stored_day_start(None)})

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.frames[name]


def gather(cohort: Cohort, by: Sequence[str] = ()) -> Findings:
    """`by` names the columns whose groups get corrected means."""
    lake = cohort.lake
    freshness = check_freshness(lake)
    freshness.require("write the report", allow_behind=True)
    for sentence in freshness.problems + freshness.unchecked:
        log.warning(sentence)
    uses_labels = has_applied_labels(lake)
    cohort = cohort.pinned()
    is_half_updated = HALF_UPDATED in freshness.behind or lake.is_half_updated()
    settings = lake.last_settings(Settings)
    frames = {name: cohort.stored(name) for name in (*TABLES, "lifestyle_days", "episodes")}
    for name in tqdm(VIEWS, "Statistics", unit="view", leave=False, disable=None):
        frames[name] = cohort.table(name)
    photos = cohort.stored_by_participant("photos", ["is_usable"])
    return Findings(
        frames=frames,
        activities=cohort.stored_by_participant("activities"),
        n_usable_photos=sum(int(read()["is_usable"].sum()) for read in photos.values()),
        models=models_used(cohort, settings),
        validation=validate(cohort, settings, by),
        extractors=lake.extractors(),
        settings=settings,
        is_half_updated=is_half_updated,
        awaits_first_run=awaits_first_run(lake),
        uses_labels=uses_labels,
        not_applied=[sentence for sentence in freshness.behind if sentence != HALF_UPDATED],
        read_at=datetime.now(UTC),
    )
