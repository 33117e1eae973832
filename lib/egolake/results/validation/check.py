"""Compares the models' own results with blind coders', on participants not used in training."""

from dataclasses import dataclass

import pandas as pd

from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.groups import compared_groups
from egolake.results.validation.agreement import Check, coder_checks, model_checks
from egolake.results.validation.evidence import Basis, CodedStudy
from egolake.results.validation.means import corrected
from egolake.results.validation.progress import Progress, progress_of


@dataclass(frozen=True)
class MovedFaces:
    """The check of who is who: how many of the faces that coders checked they had to move."""

    share: float
    n_moved: int
    n_checked: int
    n_faces: int
    """All the faces of those participants, checked or not."""
    n_participants: int


@dataclass(frozen=True)
class Validation:
    """Everything that `egolake validate` finds."""

    checks: list[Check]
    coders: list[Check]
    means: pd.DataFrame
    differences: pd.DataFrame
    progress: Progress
    left_out: dict[str, list[str]]
    """By subject, the coded participants on whom a model behind it was trained."""
    titles: dict[str, str]
    """Each subject's name for use inside a sentence."""
    n_labels_not_blind: int
    faces_moved: MovedFaces | None

    @property
    def main(self) -> dict[str, Check]:
        """By subject, its check on all answers and all participants."""
        return {c.subject: c for c in self.checks if not c.answer and not c.study_column}


def validate(cohort: Cohort, settings: Settings, groups: pd.DataFrame | None = None) -> Validation:
    """Each group of `compared_groups` also gets figures of its own."""
    groups = compared_groups(cohort) if groups is None else groups
    study = CodedStudy(cohort, settings)
    answers = study.answers
    coded = [each for each in answers.subjects.values() if len(answers.coded(each.name))]
    evidence = [study.evidence(subject) for subject in coded]
    correctable = [
        each
        for each in evidence
        if each.subject.has_minutes and each.basis in (Basis.MOMENTS, Basis.DAYS)
    ]
    totals = answers.totals([each.subject for each in correctable]) if correctable else {}
    left_out = {
        each.name: sorted(
            study.trained_on[each.name] & set(answers.coded(each.name).participant_id)
        )
        for each in coded
    }
    return Validation(
        [c for each in evidence for c in model_checks(each, totals.get(each.subject.name), groups)],
        [check for subject in coded for check in coder_checks(study, subject)],
        *corrected(correctable if study.has_valid_day else [], totals, groups),
        progress=progress_of(study),
        left_out={name: own for name, own in left_out.items() if own},
        titles={name: subject.title for name, subject in answers.subjects.items()},
        n_labels_not_blind=answers.n_labels_not_blind,
        faces_moved=_faces_moved(cohort),
    )


def _faces_moved(cohort: Cohort) -> MovedFaces | None:
    """None until a run has applied a correction."""
    rows = cohort.sql(
        "SELECT count_if(correction = 'moved') AS n_moved, count(correction) AS n_checked, "
        "count(*) AS n_faces FROM person_faces GROUP BY participant_id HAVING n_checked > 0"
    )
    moved, checked, faces = map(int, rows.sum())
    return MovedFaces(moved / checked, moved, checked, faces, len(rows)) if checked else None
