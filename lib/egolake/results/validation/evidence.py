"""Chooses the coded time on which each subject is checked, and who must be left out."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import pandas as pd

from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS, subjects_of
from egolake.results.cohort import Cohort
from egolake.results.provenance import models_used
from egolake.results.validation.answers import PHOTO, Answers
from egolake.results.validation.day_sample import DaySample
from egolake.results.validation.moment_sample import MomentSample
from egolake.results.validation.sampling import by_day, is_among
from egolake.results.validation.subjects import INTERACTING, Subject
from egolake.training.agreement import DAY
from egolake.training.registry.models import Registry

MOMENTS_PER_DAY = 20
"""About this many coded moments correct a mean as well as one coded day does."""


class Basis(StrEnum):
    """Which coded time a check uses."""

    MOMENTS = "sampled_moments"
    DAYS = "sampled_days"
    PICKED = "picked"
    """Time that coders chose. It gives the main figures only while no sample has been drawn."""


@dataclass(frozen=True)
class Evidence:
    """The coded time that the check of one subject can use."""

    subject: Subject
    days: DaySample
    moments: MomentSample
    picked: pd.DataFrame
    """The coded moments that no sample asked for."""
    is_sampled: bool
    """Whether a sample was drawn for it, coded or not."""

    @property
    def basis(self) -> Basis | None:
        """That of the main figures: the larger of the two samples."""
        n_moments, n_days = len(self.moments.rows), len(self.days.rows.drop_duplicates(DAY))
        if n_moments and n_moments >= MOMENTS_PER_DAY * n_days:
            return Basis.MOMENTS
        if n_days:
            return Basis.DAYS
        return Basis.PICKED if len(self.picked) and not self.is_sampled else None

    def rows(self, basis: Basis | None) -> pd.DataFrame:
        samples = {Basis.MOMENTS: self.moments.rows, Basis.DAYS: self.days.rows}
        return samples.get(basis or Basis.PICKED, self.picked)


class CodedStudy:
    """A cohort's valid days, samples and answers, from which each subject's evidence comes."""

    def __init__(self, cohort: Cohort, settings: Settings) -> None:
        self.answers = Answers(cohort, settings)
        self.drawn_days, self.drawn_moments = self.answers.drawn_days, self.answers.drawn_moments
        self.sampled = sorted(self.answers.subjects.keys() & set(self.drawn_moments["subject"]))
        """The subjects that have a sample of moments."""
        self._cohort, self._settings = cohort, settings

    @cached_property
    def valid_days(self) -> pd.DataFrame:
        """If the study has no valid day, its short days, so that a pilot can be checked.

        Their usable hours include the non-wear in which coders saw an interaction.
        """
        days = self._cohort.stored("participant_days")
        days = days[(days["is_valid"] | ~days["is_valid"].any()) & (days["usable_hours"] > 0)]
        coded = self.answers.coded(INTERACTING)
        added = coded[coded["is_non_wear"].astype(bool)].groupby(DAY)["minutes"].sum()
        return days.assign(usable_hours=days["usable_hours"] + by_day(added, days) / 60)

    @property
    def has_valid_day(self) -> bool:
        return bool(self.valid_days["is_valid"].any())

    @cached_property
    def trained_on(self) -> defaultdict[str, set[str]]:
        """By subject, the participants on whom a model behind it was trained."""
        registry = Registry.of(self._cohort.lake.root, self._settings)
        tasks = [*TASKS, *self._settings.trainable_questions()]
        # Until the next run, rows may come from versions other than the champions.
        versions = [registry.champion(task) for task in tasks] + [
            registry.version(model.task, model.version)
            for model in models_used(self._cohort, self._settings)
            if model.is_starter is False
        ]
        found = defaultdict[str, set[str]](set)
        for version in filter(None, versions):
            for subject in subjects_of(version.task):
                found[subject].update(version.left_out_of_validation)
        return found

    def held_out(self, rows: pd.DataFrame, subject: Subject) -> pd.DataFrame:
        """The rows of the participants on whom the subject can be checked."""
        return rows[~rows["participant_id"].isin(self.trained_on[subject.name])]

    def evidence(self, subject: Subject) -> Evidence:
        # A label of social context also says whether the wearer is interacting.
        asked = [subject.label_kind, *(["social_context"] if subject.name == INTERACTING else [])]
        is_sampled = any(name in self.sampled for name in asked)
        is_sampled |= subject.name == INTERACTING and len(self.drawn_days) > 0
        days, rows = self.day_sample(subject), self._answered(subject)
        picked = rows[~is_among(rows, self.drawn_moments, PHOTO)]
        # Unless the drawn days are coded in full, what is coded in them was picked too.
        if is_sampled or len(days.rows):
            picked = picked[~is_among(picked, self.drawn_days)]
        # Any sample of all observed time can serve, so the one that is coded most is taken.
        if subject.has_minutes:
            asked += [name for name in self.sampled if self.answers.subjects[name].has_minutes]
        samples = (self.moment_sample(name, subject) for name in dict.fromkeys(asked))
        moments = max(samples, key=lambda sample: len(sample.rows))
        return Evidence(subject, days, moments, picked, is_sampled)

    def day_sample(self, subject: Subject) -> DaySample:
        days, rows = self.held_out(self.valid_days, subject), self._answered(subject)
        if subject.has_minutes:
            return DaySample.of(days, self.drawn_days, rows)
        # It is only asked during interactions, so `interacting` decides whether a day is coded.
        social = DaySample.of(days, self.drawn_days, self.answers.coded(INTERACTING))
        # Sampled moments that happen to fall on such a day do not make it coded for this subject.
        unsampled = rows[~is_among(rows, self.drawn_moments, PHOTO)]
        return replace(social, rows=rows[is_among(rows, social.rows) & is_among(rows, unsampled)])

    def moment_sample(self, name: str, subject: Subject) -> MomentSample:
        """The sample that was drawn for `name`, as far as it is coded for this subject."""
        drawn = self.held_out(self._still_observed, subject)
        if not subject.has_minutes:  # The coder cannot answer it outside an interaction.
            social = self.answers.coded(INTERACTING)
            drawn = drawn[~is_among(drawn, social[social["coder"] == "no"], PHOTO)]
        drawn = drawn[drawn["subject"] == name]
        return MomentSample.of(drawn, self._answered(subject), len(self.valid_days))

    def _answered(self, subject: Subject) -> pd.DataFrame:
        """The moments that both a coder and the model answered."""
        return self.held_out(self.answers.coded(subject.name).dropna(subset="model"), subject)

    @cached_property
    def _still_observed(self) -> pd.DataFrame:
        """The sampled moments, without those that were excluded or are no longer on a valid day."""
        drawn = self.drawn_moments.dropna(subset="position")
        readers = self._cohort.stored_by_participant("moments", [*DAY, "photo_id"])
        parts = [
            own.merge(readers[name]())
            for name, own in drawn.groupby("participant_id")
            if name in readers
        ]
        if not parts:
            return drawn.head(0)
        found = pd.concat(parts, ignore_index=True)
        return found[is_among(found, self.valid_days)]
