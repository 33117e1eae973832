"""Agreement with coders, subject by subject."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.validation.answers import PHOTO, CodedAnswers
from egolake.results.validation.day_sample import interactions_a_day
from egolake.results.validation.evidence import Basis, Evidence, paired
from egolake.results.validation.groups import members_of
from egolake.results.validation.moment_inference import answer_agreement, overall_agreement
from egolake.results.validation.sampling import by_day, is_among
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
    """The agreement on one subject, and what it rests on."""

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
            return f"fewer than {FEWEST_PARTICIPANTS} participants are coded"
        return "too few of the coded days have that answer, or any disagreement"


def model_checks(
    evidence: Evidence, totals: pd.DataFrame | None, groups: pd.DataFrame
) -> Iterator[Check]:
    """The headline first, then each answer, each group, and the drawn and the picked days.

    `totals` has the model's minutes by day and answer. Only a sample of moments needs them.
    """
    subject, basis = evidence.subject, evidence.basis
    if basis == Basis.MOMENTS:
        yield from _from_moments(evidence, totals, groups)
    elif basis:
        rows = evidence.days.rows if basis == Basis.DAYS else evidence.picked
        yield from _from_time(subject, rows, basis, groups)
    for group, rows, source in (
        ("yes", evidence.days.rows, Basis.DAYS),
        ("no", evidence.picked, Basis.PICKED),
    ):
        if len(rows):
            check = _check(subject, rows, _figures(subject, rows), source)
            yield replace(check, study_column=DRAWN, study_group=group)


def coder_checks(
    subject: Subject, coded: CodedAnswers, left_out: Collection[str], sampled: pd.DataFrame
) -> Iterator[Check]:
    """Each two coders on the time that both coded, beside the model against each on that time."""
    for pair in combinations(coded.by_coder, 2):
        first, second = (coded.by_coder[name] for name in pair)
        rows = paired(coded, subject, first, second)
        if rows.empty:
            continue
        are_moments = is_among(rows, sampled, PHOTO).all()
        wanted = ("kappa", "accuracy") if are_moments else _BETWEEN_CODERS
        found = _figures(subject, rows)
        figures = {name: found[name] for name in found if name.startswith(wanted)}
        if "kappa" in figures:
            unseen = rows.index[~rows["participant_id"].isin(left_out)]
            for place, said in (("first", first), ("second", second)):
                own = paired(coded, subject, said.loc[unseen], coded.model)
                if len(own):
                    figures[f"model_kappa_with_{place}"] = _figures(subject, own)["kappa"]
        check = _check(subject, rows, figures)
        yield replace(check, coders=pair, n_moments=len(rows) if are_moments else None)


def _from_time(
    subject: Subject, rows: pd.DataFrame, basis: Basis, groups: pd.DataFrame
) -> Iterator[Check]:
    yield _check(subject, rows, _figures(subject, rows), basis)
    for answer in _answers(subject, rows):
        yield replace(_check(subject, rows, _time_of(answer, rows), basis), answer=answer)
    columns = {name: rows["participant_id"].map(groups[name]) for name in groups}
    for name, values in (columns | {"camera": rows["camera"]}).items():
        for group, members in members_of(values).items():
            own = rows.loc[members]
            check = _check(subject, own, _figures(subject, own), basis)
            yield replace(check, study_column=name, study_group=group)


def _from_moments(
    evidence: Evidence, totals: pd.DataFrame | None, groups: pd.DataFrame
) -> Iterator[Check]:
    subject, rows, days = evidence.subject, evidence.moments.rows, evidence.days.days

    def check(participant_ids: pd.Index, answer: str | None = None) -> Check:
        own = rows[rows["participant_id"].isin(participant_ids)]
        sample = evidence.moments.of_participants(participant_ids)
        if of := answer or ("yes" if subject.name == INTERACTING else None):
            own_days = days[days["participant_id"].isin(participant_ids)]
            minutes = minutes_with_and_without(of, totals, own_days).loc[participant_ids]
            figures = answer_agreement(sample.of_answer(of), minutes.to_numpy(), len(own_days))
        elif subject.unit:
            figures = count_agreement(
                own.assign(minutes=own["weight"]), subject.unit, subject.is_whole
            )
        else:
            figures = overall_agreement(sample)
        found = _check(subject, own, figures, Basis.MOMENTS)
        return replace(found, n_moments=len(own), answer=answer)

    everyone = pd.Index(days["participant_id"].unique())
    yield check(everyone)
    for answer in _answers(subject, rows):
        yield check(everyone, answer)
    for name, values in groups.reindex(everyone).items():
        for group, members in members_of(values).items():
            if members.isin(rows["participant_id"]).any():
                yield replace(check(members), study_column=name, study_group=group)


def minutes_with_and_without(answer: str, totals: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    """For each participant, the minutes of these days to which the model gives an answer or not."""
    minutes = by_day(totals, days).groupby(days["participant_id"]).sum()
    found = minutes.reindex(columns=[answer], fill_value=0)[answer]
    return pd.DataFrame({"with": found, "without": minutes.sum(axis=1) - found})


def _answers(subject: Subject, rows: pd.DataFrame) -> list[str]:
    """Those that get a check of their own."""
    if subject.name == INTERACTING or not subject.has_minutes:
        return []
    return sorted({*rows["coder"], *rows["model"]})


def _check(
    subject: Subject, rows: pd.DataFrame, figures: Figures, basis: Basis | None = None
) -> Check:
    return Check(
        subject.name,
        rows["participant_id"].nunique(),
        len(rows.drop_duplicates(DAY)),
        float(rows["minutes"].sum() / 60),
        figures,
        basis,
        is_blindness_unknown=bool(rows["is_blindness_unknown"].any()),
    )


def _figures(subject: Subject, rows: pd.DataFrame) -> Figures:
    if subject.unit:
        return count_agreement(rows, subject.unit, subject.is_whole)
    if subject.name != INTERACTING:
        return class_agreement(rows)
    return _time_of("yes", rows) | daily_agreement(interactions_a_day(rows), "interactions")


def _time_of(answer: str, rows: pd.DataFrame) -> Figures:
    said = rows.assign(coder=rows["coder"] == answer, model=rows["model"] == answer)
    figures = time_agreement(said)
    if said["coder"].all():
        # Where only interactions or only meals were marked, no false minute can be seen.
        figures |= dict.fromkeys(["kappa", "precision", "f1"], Figure(np.nan))
    return figures
