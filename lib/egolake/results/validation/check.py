"""The models' own results against the coders', on participants whom they were not trained on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.results.cohort import Cohort
from egolake.results.provenance import models_used
from egolake.results.validation.agreement import (
    DRAWN,
    Check,
    coder_checks,
    model_checks,
    paired_ratings,
)
from egolake.results.validation.answers import Answers
from egolake.results.validation.groups import compared
from egolake.results.validation.means import Sample, corrected, measures
from egolake.results.validation.sampling import in_random_order, is_among
from egolake.training.agreement import DAY
from egolake.training.registry.models import Registry


@dataclass(frozen=True)
class Validation:
    checks: list[Check]
    coders: list[Check]
    left_out: dict[str, list[str]]
    """By subject, the coded participants whom a model behind it was trained on."""
    sample: pd.DataFrame
    """The days of `Sample`, for social time."""
    means: pd.DataFrame
    differences: pd.DataFrame

    def overall(self, subject: str) -> Check | None:
        return next((check for check in self.checks if check.subject == subject), None)


def validate(cohort: Cohort, settings: Settings, by: Sequence[str] = ()) -> Validation:
    groups = compared(cohort.stored("participants"), by)
    answers = Answers(cohort, settings)
    coded = answers.coded()
    trained = _trained_on(cohort, settings) if len(coded.moments) else {}
    days, drawn = _days(cohort, trained.get("interacting", set()))
    checks: list[Check] = []
    coders: list[Check] = []
    left_out, samples = {}, {}
    for subject in answers.subjects:
        seen = trained.get(subject, set())
        rows = paired_ratings(coded, subject, coded.latest, coded.model)
        if names := sorted(seen & set(rows["participant_id"])):
            left_out[subject] = names
        rows = rows[~rows["participant_id"].isin(seen)]
        chosen = {DRAWN: is_among(rows, drawn).map({True: "yes", False: "no"})}
        checks += model_checks(subject, rows.assign(**chosen), groups)
        coders += coder_checks(subject, coded, seen)
        if subject not in ("people", "category"):
            samples[subject] = Sample.of(days[~days["participant_id"].isin(seen)], drawn, rows)
    means = corrected(dict(measures(samples, answers)), groups)
    return Validation(checks, coders, left_out, samples["interacting"].days, *means)


def social_sample(cohort: Cohort, settings: Settings) -> pd.DataFrame:
    """The days that can be drawn, with their social minutes as `inference` takes them."""
    days, drawn = _days(cohort, _trained_on(cohort, settings)["interacting"])
    coded = Answers(cohort, settings).coded()
    sample = Sample.of(days, drawn, paired_ratings(coded, "interacting", coded.latest, coded.model))
    return sample.minutes("yes", days.set_index(DAY)["model_social_minutes"].to_frame("yes"))


def _days(cohort: Cohort, left_out: set[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The valid days, in their random order once there is a sample, and the drawn ones."""
    days, drawn = cohort.stored("participant_days"), cohort.stored("sampled_days")
    days = days[days["is_valid"] & (days["usable_hours"] > 0)]
    days = days[~days["participant_id"].isin(left_out)]
    return in_random_order(days, int(drawn["seed"][0])) if len(drawn) else days, drawn


def _trained_on(cohort: Cohort, settings: Settings) -> dict[str, set[str]]:
    """By subject. Until the next run, the rows may come from versions other than the champions."""
    registry = Registry.of(cohort.lake.root, settings)
    versions = [registry.champion(task) for task in TASKS]
    versions += [
        registry.version(model.task, model.version)
        for model in models_used(cohort, settings)
        if model.is_starter is False
    ]
    trained: dict[str, set[str]] = defaultdict(set)
    for version in filter(None, versions):
        for subject in () if version.is_starter else TASKS[version.task].subjects:
            trained[subject].update(version.participants)
    return trained
