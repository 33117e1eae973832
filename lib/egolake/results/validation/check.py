"""Compares the models' own results with blind coders', on participants not used in training."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.validation.agreement import DRAWN, Check, coder_checks, model_checks
from egolake.results.validation.evidence import Basis, StudyCheck
from egolake.results.validation.groups import compared
from egolake.results.validation.means import DIFFERENCES, MEANS, corrected, measures
from egolake.results.validation.moved_faces import MovedFaces, moved_faces
from egolake.results.validation.progress import Progress, progress_of


@dataclass(frozen=True)
class Validation:
    """Everything that `egolake validate` finds."""

    checks: list[Check] = field(default_factory=list)
    coders: list[Check] = field(default_factory=list)
    means: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=MEANS))
    differences: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DIFFERENCES))
    progress: Progress = field(default_factory=Progress)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """By subject, the coded participants on whom a model behind it was trained."""
    titles: dict[str, str] = field(default_factory=dict)
    """Each subject's name for use inside a sentence."""
    n_labels_not_blind: int = 0
    moved_faces: MovedFaces | None = None

    def overall(self, subject: str) -> Check | None:
        """The subject's headline."""
        return self._find(subject, None, None)

    def of_days(self, subject: str) -> Check | None:
        """Its check on whole days that were drawn at random."""
        return self._find(subject, DRAWN, "yes")

    def headlines(self) -> list[Check]:
        return [check for check in self.checks if not check.answer and not check.study_column]

    def _find(self, subject: str, column: str | None, group: str | None) -> Check | None:
        wanted = (subject, None, column, group)
        found = (
            c for c in self.checks if (c.subject, c.answer, c.study_column, c.study_group) == wanted
        )
        return next(found, None)


def validate(cohort: Cohort, settings: Settings, by: Sequence[str] = ()) -> Validation:
    """`by` names the columns of participants.csv whose groups get figures of their own."""
    groups = compared(cohort.stored("participants"), cohort.table("group_members"), by)
    study = StudyCheck(cohort, settings)
    answers = study.answers
    evidence = [study.evidence(subject) for subject in answers.labelled]
    correctable = [
        each
        for each in evidence
        if each.subject.has_minutes and each.basis in (Basis.MOMENTS, Basis.DAYS)
    ]
    minutes, measured = {}, []
    if correctable:
        totals = answers.totals([each.subject for each in correctable])
        minutes = totals.minutes
        if study.has_valid_day:
            measured = [measure for each in correctable for measure in measures(each, totals)]
    checks: list[Check] = []
    coders: list[Check] = []
    for each in evidence:
        subject = each.subject
        checks += model_checks(each, minutes.get(subject.name), groups)
        coders += coder_checks(subject, answers.coded, each.left_out, study.drawn_moments)
    return Validation(
        checks,
        coders,
        *corrected(measured, groups),
        progress=progress_of(study, evidence),
        left_out={each.subject.name: each.left_out for each in evidence if each.left_out},
        titles={name: subject.title for name, subject in answers.subjects.items()},
        n_labels_not_blind=answers.n_labels_not_blind,
        moved_faces=moved_faces(cohort),
    )
