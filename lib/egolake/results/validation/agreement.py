"""Agreement with coders, subject by subject."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.groups import by_group
from egolake.results.validation.answers import PHOTO
from egolake.results.validation.day_sample import interactions_a_day
from egolake.results.validation.evidence import Basis, CodedStudy, Evidence
from egolake.results.validation.moment_inference import answer_agreement, overall_agreement
from egolake.results.validation.sampling import TOO_FEW_CODED, is_among
from egolake.results.validation.subjects import INTERACTING, Subject
from egolake.training.agreement import (
    DAY,
    Figure,
    Figures,
    class_agreement,
    count_agreement,
    daily_agreement,
    time_agreement,
)

DRAWN = "drawn_at_random"
"""yes for the coded days of the sample, and no for the time that coders picked."""
_BETWEEN_CODERS = ("kappa", "accuracy", "bias", "absolute", "lower", "upper")


@dataclass(frozen=True)
class Check:
    """The agreement on one subject, and how much coded time it was measured on."""

    subject: str
    n_participants: int
    n_days: int
    coded_hours: float
    figures: Figures
    basis: Basis | None = None
    n_moments: int | None = None
    """For a sample of moments."""
    is_blindness_unknown: bool = False
    """Whether it uses labels from a release that did not record if coders were blind."""
    answer: str | None = None
    """For the time of one answer against all the others."""
    study_column: str | None = None
    study_group: str | None = None
    coders: tuple[str, str] | None = None
    """For the second of two coders against the first."""

    @property
    def no_interval_reason(self) -> str | None:
        """Why some of its figures have a value but no interval."""
        figures = (f for name, f in self.figures.items() if not name.startswith("model_"))
        if not any(np.isnan(f.ci_low) and not np.isnan(f.value) for f in figures):
            return None
        if self.n_participants < FEWEST_PARTICIPANTS:
            return TOO_FEW_CODED
        return "that answer, or any disagreement, is too rare in the coded time"


def model_checks(
    evidence: Evidence, totals: pd.DataFrame | None, groups: pd.DataFrame
) -> Iterator[Check]:
    """The main check first, then each answer, each group, and the drawn and the picked days.

    `totals` has the model's minutes by day and answer. Only a sample of moments needs them.
    """
    subject, basis = evidence.subject, evidence.basis
    if basis:
        coded = evidence.rows(basis)
        whole, check = coded, partial(_of_time, subject, basis)
        if basis == Basis.MOMENTS:
            whole, check = evidence.days.days, partial(_of_moments, evidence, totals)
        yield check(whole)
        if subject.has_minutes and subject.name != INTERACTING:
            for answer in sorted({*coded["coder"], *coded["model"]}):
                yield replace(check(whole, answer), answer=answer)
        for column, group, own in by_group(whole, groups):
            if own["participant_id"].isin(coded["participant_id"]).any():
                yield replace(check(own), study_column=column, study_group=group)
    for group, source in (("yes", Basis.DAYS), ("no", Basis.PICKED)):
        if len(rows := evidence.rows(source)):
            yield replace(_of_time(subject, source, rows), study_column=DRAWN, study_group=group)


def coder_checks(study: CodedStudy, subject: Subject) -> Iterator[Check]:
    """Each two coders on the time that both coded, beside the model against each on that time."""
    for pair in combinations(sorted(set(study.answers.labels["coder"])), 2):
        first, second = (study.answers.coded(subject.name, coder) for coder in pair)
        if (first := first[is_among(first, second, PHOTO)]).empty:
            continue
        # Both are in the same order, so their rows then pair up.
        second = second[is_among(second, first, PHOTO)]
        rows = first.assign(
            model=second["coder"].array,
            model_interaction_id=second["coder_interaction"].array,
            is_blindness_unknown=pd.concat([first, second])["is_blindness_unknown"].any(),
        )
        check = _of_time(subject, None, rows)
        are_moments = is_among(rows, study.drawn_moments, PHOTO).all()
        wanted = ("kappa", "accuracy") if are_moments else _BETWEEN_CODERS
        figures = {name: each for name, each in check.figures.items() if name.startswith(wanted)}
        for place, own in (("first", first), ("second", second)):
            own = study.held_out(own.dropna(subset="model"), subject)
            if "kappa" in figures and len(own):
                figures[f"model_kappa_with_{place}"] = _of_time(subject, None, own).figures["kappa"]
        n_moments = len(rows) if are_moments else None
        yield replace(check, figures=figures, coders=pair, n_moments=n_moments)


def _of_time(
    subject: Subject, basis: Basis | None, rows: pd.DataFrame, answer: str | None = None
) -> Check:
    """On time that is coded throughout, such as whole days."""
    if answer:
        figures = _minutes_of(answer, rows)
    elif subject.name == INTERACTING:
        counts = daily_agreement(interactions_a_day(rows), "interactions")
        figures = _minutes_of("yes", rows) | counts
    elif subject.unit:
        figures = count_agreement(rows, subject.unit, is_whole=subject.unit == "people")
    else:
        figures = class_agreement(rows)
    return _check(subject, basis, rows, figures)


def _of_moments(
    evidence: Evidence, totals: pd.DataFrame | None, days: pd.DataFrame, answer: str | None = None
) -> Check:
    """On the sampled moments of the participants who have these days."""
    subject, sample = evidence.subject, evidence.moments
    rows = sample.rows[sample.rows["participant_id"].isin(days["participant_id"])]
    if answer or subject.name == INTERACTING:
        figures = answer_agreement(*sample.of_answer(answer or "yes", totals, days), len(days))
    elif subject.unit:
        figures = _of_time(subject, None, rows.assign(minutes=rows["weight"])).figures
    else:
        figures = overall_agreement(sample.of_participants(days))
    return replace(_check(subject, Basis.MOMENTS, rows, figures), n_moments=len(rows))


def _check(subject: Subject, basis: Basis | None, rows: pd.DataFrame, figures: Figures) -> Check:
    return Check(
        subject.name,
        rows["participant_id"].nunique(),
        len(rows.drop_duplicates(DAY)),
        float(rows["minutes"].sum() / 60),
        figures,
        basis,
        is_blindness_unknown=bool(rows["is_blindness_unknown"].any()),
    )


def _minutes_of(answer: str, rows: pd.DataFrame) -> Figures:
    said = rows.assign(coder=rows["coder"] == answer, model=rows["model"] == answer)
    figures = time_agreement(said)
    if said["coder"].all():
        # If coders marked only the meals, say, the model's false positives cannot be seen.
        figures |= dict.fromkeys(["kappa", "precision", "f1"], Figure(np.nan))
    return figures
