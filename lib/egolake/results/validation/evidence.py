"""For each subject: the coded time, the random samples, and who must be left out."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import pandas as pd

from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS, subjects_of
from egolake.results.cohort import Cohort
from egolake.results.provenance import models_used
from egolake.results.validation.answers import INTERACTION, PHOTO, Answers, CodedAnswers
from egolake.results.validation.day_sample import DaySample
from egolake.results.validation.moment_sample import MomentSample
from egolake.results.validation.sampling import by_day, is_among
from egolake.results.validation.subjects import INTERACTING, Subject
from egolake.training.agreement import DAY
from egolake.training.registry.models import Registry

MOMENTS_PER_DAY = 20
"""About this many coded moments correct a mean as well as one coded day does."""


class Basis(StrEnum):
    """What a subject's headline figures rest on."""

    MOMENTS = "sampled_moments"
    DAYS = "sampled_days"
    PICKED = "picked"
    """Time that coders chose. It is used only while no sample has been drawn for the subject."""


@dataclass(frozen=True)
class Evidence:
    """What the check of one subject can use."""

    subject: Subject
    rows: pd.DataFrame
    """Every moment that both a coder and the model answered, as `training.agreement` takes them."""
    picked: pd.DataFrame
    """Those of the rows that no sample asked for."""
    left_out: list[str]
    """The coded participants on whom a model behind the subject was trained."""
    days: DaySample
    moments: MomentSample
    is_sampled: bool
    """Whether a sample was drawn for it, coded or not."""

    @property
    def basis(self) -> Basis | None:
        n_moments, n_days = len(self.moments.rows), self.days.count("used")
        if n_moments and n_moments >= MOMENTS_PER_DAY * n_days:
            return Basis.MOMENTS
        if len(self.days.rows):
            return Basis.DAYS
        return Basis.PICKED if len(self.picked) and not self.is_sampled else None


class StudyCheck:
    """A cohort's valid days, samples and answers, from which each subject's evidence comes."""

    def __init__(self, cohort: Cohort, settings: Settings) -> None:
        self.answers = Answers(cohort, settings)
        self.drawn_days = cohort.stored("sampled_days")
        self.drawn_moments = cohort.stored("sampled_moments")
        self._cohort, self._settings = cohort, settings

    @cached_property
    def valid_days(self) -> pd.DataFrame:
        """Or the short days of a study that has no valid one, so that a pilot can be checked.

        Their usable hours include the non-wear in which coders saw an interaction.
        """
        days = self._cohort.stored("participant_days")
        days = days[(days["is_valid"] | ~days["is_valid"].any()) & (days["usable_hours"] > 0)]
        moments = self.answers.coded.moments
        added = moments[moments["is_non_wear"].astype(bool)].groupby(DAY)["minutes"].sum()
        return days.assign(usable_hours=days["usable_hours"] + by_day(added, days) / 60)

    @property
    def has_valid_day(self) -> bool:
        return bool(self.valid_days["is_valid"].any())

    def days_for(self, subject: Subject) -> pd.DataFrame:
        """The valid days of the participants on whom the subject can be checked."""
        return self._without_trained(self.valid_days, subject)

    def trained_on(self, subject: Subject) -> set[str]:
        return self._trained_on.get(subject.name, set())

    def evidence(self, subject: Subject) -> Evidence:
        coded = self.answers.coded
        every = paired(coded, subject, coded.latest, coded.model)
        left_out = sorted(self.trained_on(subject) & set(every["participant_id"]))
        rows, days = self._without_trained(every, subject), self.days_for(subject)
        # A subject without minutes is only asked during interactions, so `interacting` decides
        # whether a day is coded.
        if subject.has_minutes:
            of_days = DaySample.of(days, self.drawn_days, rows)
        else:
            social = paired(coded, self.answers.subjects[INTERACTING], coded.latest, coded.model)
            whole = DaySample.of(days, self.drawn_days, social).days
            of_days = DaySample(whole, rows[is_among(rows, whole[whole["is_used"]])])
        own = self._own_samples(subject)
        is_sampled = bool(own) or (subject.name == INTERACTING and len(self.drawn_days) > 0)
        picked = rows[~is_among(rows, self.drawn_moments, PHOTO)]
        # Unless the drawn days are coded in full, what is coded in them was picked too.
        if is_sampled or len(of_days.rows):
            picked = picked[~is_among(picked, self.drawn_days)]
        moments = self._best_moments(subject, rows, own)
        return Evidence(subject, rows, picked, left_out, of_days, moments, is_sampled)

    def moments_drawn_for(self, name: str, subject: Subject, rows: pd.DataFrame) -> MomentSample:
        """The sample of that name, as far as these rows code it for a subject."""
        drawn = self._without_trained(self._still_observed, subject)
        if not subject.has_minutes:  # The coder cannot answer it outside an interaction.
            coded = self.answers.coded
            denied = coded.moments[coded.latest[INTERACTING] == "no"]
            drawn = drawn[~is_among(drawn, denied, PHOTO)]
        return MomentSample.of(drawn[drawn["subject"] == name], rows, len(self.valid_days))

    def _own_samples(self, subject: Subject) -> list[str]:
        """The names of the samples whose coders are asked about this subject."""
        asked = [subject.label_kind, *(["social_context"] if subject.name == INTERACTING else [])]
        return [name for name in asked if (self.drawn_moments["subject"] == name).any()]

    def _best_moments(self, subject: Subject, rows: pd.DataFrame, own: list[str]) -> MomentSample:
        """Any sample of all observed time can serve, so this takes the one that is coded most."""
        names = [subject.label_kind, *own]
        if subject.has_minutes:
            drawn = set(self.drawn_moments["subject"])
            known = self.answers.subjects
            names += [name for name in known if name in drawn and known[name].has_minutes]
        samples = [self.moments_drawn_for(name, subject, rows) for name in dict.fromkeys(names)]
        return max(samples, key=lambda sample: len(sample.rows))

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

    def _without_trained(self, rows: pd.DataFrame, subject: Subject) -> pd.DataFrame:
        return rows[~rows["participant_id"].isin(self.trained_on(subject))]

    @cached_property
    def _trained_on(self) -> dict[str, set[str]]:
        """By subject. Until the next run, rows may come from versions other than the champions."""
        registry = Registry.of(self._cohort.lake.root, self._settings)
        tasks = [*TASKS, *self._settings.trainable_questions()]
        versions = [registry.champion(task) for task in tasks]
        versions += [
            registry.version(model.task, model.version)
            for model in models_used(self._cohort, self._settings)
            if model.is_starter is False
        ]
        found: dict[str, set[str]] = {}
        for version in versions:
            if version:
                for subject in subjects_of(version.task):
                    found.setdefault(subject, set()).update(version.left_out_of_validation)
        return found


def paired(
    coded: CodedAnswers, subject: Subject, reference: pd.DataFrame, rater: pd.DataFrame
) -> pd.DataFrame:
    """The moments that both answered, with `reference` as the coder and `rater` as the model."""
    coder, model = (
        each.reindex(columns=[subject.name])[subject.name] for each in (reference, rater)
    )
    both = coder.dropna().index.intersection(model.dropna().index)
    unknown = coded.blindness_unknown.loc[both]
    return coded.moments.loc[both].assign(
        coder=coder[both],
        model=model[both],
        coder_interaction=reference[INTERACTION][both],
        model_interaction=rater[INTERACTION][both],
        is_blindness_unknown=unknown.get(subject.name, False),
    )
