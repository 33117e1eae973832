"""Agreement with coders, subject by subject."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from egolake.results.validation.answers import INTERACTION, SOCIAL, Coded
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
"""yes for the sample's days, and no for those that a coder picked."""
_BETWEEN_CODERS = ("kappa", "accuracy", "bias", "absolute", "lower", "upper")


@dataclass(frozen=True)
class Check:
    subject: str
    n_participants: int
    n_days: int
    coded_hours: float
    figures: Figures
    answer: str | None = None
    """For the time of one answer against all the others."""
    study_column: str | None = None
    study_group: str | None = None
    coders: tuple[str, str] | None = None
    """For the second of two coders against the first."""


def paired_ratings(
    coded: Coded, subject: str, reference: pd.DataFrame, rater: pd.DataFrame
) -> pd.DataFrame:
    """The moments that both answered, as `training.agreement` takes them."""
    both = reference[subject].dropna().index.intersection(rater[subject].dropna().index)
    return coded.moments.loc[both].assign(
        coder=reference[subject][both],
        model=rater[subject][both],
        coder_interaction=reference[INTERACTION][both],
        model_interaction=rater[INTERACTION][both],
    )


def interactions_a_day(rows: pd.DataFrame) -> pd.DataFrame:
    """The `coder`'s and the `model`'s number of interactions that touch the coded time."""
    counts = rows.groupby(DAY)[["coder_interaction", "model_interaction"]].nunique()
    return counts.set_axis(["coder", "model"], axis=1)


def model_checks(subject: str, rows: pd.DataFrame, groups: pd.DataFrame) -> Iterator[Check]:
    """Over all the rows, then by answer, by camera, by `DRAWN` and by the study's groups."""
    if rows.empty:
        return
    yield Check(subject, *_extent(rows), _figures(subject, rows))
    if subject not in SOCIAL:
        for answer in sorted({*rows["coder"], *rows["model"]}):
            yield Check(subject, *_extent(rows), _time_of(answer, rows), answer)
    columns = {name: rows["participant_id"].map(groups[name]) for name in groups}
    for name, values in (columns | {name: rows[name] for name in ("camera", DRAWN)}).items():
        for group, own in rows.groupby(values, dropna=False):
            group = None if pd.isna(group) else group
            yield Check(subject, *_extent(own), _figures(subject, own), None, name, group)


def coder_checks(subject: str, coded: Coded, left_out: Collection[str]) -> Iterator[Check]:
    """Each two coders on the time that both coded, beside the model against each on that time."""
    for pair in combinations(coded.by_coder, 2):
        first, second = (coded.by_coder[name] for name in pair)
        rows = paired_ratings(coded, subject, first, second)
        if rows.empty:
            continue
        found = _figures(subject, rows)
        figures = {name: found[name] for name in found if name.startswith(_BETWEEN_CODERS)}
        if "kappa" in figures:
            unseen = rows.index[~rows["participant_id"].isin(left_out)]
            for place, said in (("first", first), ("second", second)):
                own = paired_ratings(coded, subject, said.loc[unseen], coded.model)
                if len(own):
                    figures[f"model_kappa_with_{place}"] = _figures(subject, own)["kappa"]
        yield Check(subject, *_extent(rows), figures, coders=pair)


def _extent(rows: pd.DataFrame) -> tuple[int, int, float]:
    n_days = len(rows.drop_duplicates(DAY))
    return rows["participant_id"].nunique(), n_days, float(rows["minutes"].sum() / 60)


def _figures(subject: str, rows: pd.DataFrame) -> Figures:
    if subject == "people":
        return count_agreement(rows, "people")
    if subject != "interacting":
        return class_agreement(rows)
    return _time_of("yes", rows) | daily_agreement(interactions_a_day(rows), "interactions")


def _time_of(answer: str, rows: pd.DataFrame) -> Figures:
    said = rows.assign(coder=rows["coder"] == answer, model=rows["model"] == answer)
    figures = time_agreement(said)
    if said["coder"].all():
        # Where only interactions or only meals were marked, no false minute can be seen.
        figures |= dict.fromkeys(["kappa", "precision", "f1"], Figure(np.nan, np.nan, np.nan))
    return figures
