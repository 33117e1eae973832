"""Single moments drawn at random for coders, each with a known inclusion probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.results.validation.answers import PHOTO, Answers
from egolake.results.validation.moment_design import pick
from egolake.results.validation.moment_inference import CodedMoments
from egolake.results.validation.sampling import (
    SampleCounts,
    by_day,
    chosen_seed,
    is_among,
    random_part,
)
from egolake.results.validation.subjects import Subject

USUAL_MOMENTS, MOST_MOMENTS = 400, 100_000
FEWEST_MOMENTS = 20
"""With fewer coded, a larger sample is not used yet."""
LEAST_CODED = 2 / 3
"""Coders skip the moments that they cannot judge, but they must code this share."""
MOST_GROWTH = 1.1
"""A sample no longer represents a cohort that has this many times the days that it came from."""


@dataclass(frozen=True)
class MomentSample:
    """A sample of moments, as far as it is coded for one subject."""

    rows: pd.DataFrame
    """The coder's and the model's answers at the moments that are used, with their `weight`."""
    counts: SampleCounts

    @classmethod
    def of(cls, drawn: pd.DataFrame, rows: pd.DataFrame, n_valid_days: int) -> "MomentSample":
        drawn = drawn.sort_values("position", ignore_index=True)
        is_coded = is_among(drawn, rows, PHOTO)
        used = drawn[random_part(is_coded, LEAST_CODED)]
        if len(used) < min(FEWEST_MOMENTS, LEAST_CODED * len(drawn)):
            used = used.head(0)
        counts = SampleCounts(
            n_drawn=len(drawn),
            n_coded=int(is_coded.sum()),
            n_used=len(used),
            needs_new_draw=bool((n_valid_days > MOST_GROWTH * drawn["n_valid_days"]).any()),
            n_skipped=max(used.index + 1, default=0) - len(used),
        )
        rows = rows.join(used.set_index(PHOTO)["inclusion_probability"], on=PHOTO, how="inner")
        rows = rows.assign(weight=rows["minutes"] / rows["inclusion_probability"])
        # Of photos that share a time, all but one stand for no time.
        return cls(rows[rows["weight"] > 0], counts)

    def of_participants(self, days: pd.DataFrame) -> CodedMoments:
        """The moments of these days' participants, who are numbered in sorted order."""
        numbers = pd.Index(np.unique(days["participant_id"])).get_indexer(self.rows.participant_id)
        model, coder = (self.rows[rater].to_numpy(str) for rater in ("model", "coder"))
        weights = self.rows["weight"].to_numpy(float)
        return CodedMoments(numbers, weights, model, coder).where(numbers >= 0)

    def of_answer(
        self, answer: str, totals: pd.DataFrame, days: pd.DataFrame
    ) -> tuple[CodedMoments, np.ndarray]:
        """The same for one answer, and each participant's minutes with it and without it.

        `totals` has the model's minutes by day and answer.
        """
        minutes = by_day(totals, days).groupby(days["participant_id"]).sum()
        found = minutes.reindex(columns=[answer], fill_value=0)[answer]
        strata = np.column_stack([found, minutes.sum(axis=1) - found])
        return self.of_participants(days).of_answer(answer), strata


@dataclass(frozen=True)
class Draw:
    """What a draw did to a subject's sample."""

    size: int
    n_new: int
    n_replaced: int
    """Earlier moments that are no longer in it, since the cohort or the model has changed."""


def draw_moments(
    lake: Lake,
    answers: Answers,
    subject: Subject,
    days: pd.DataFrame,
    n_valid_days: int,
    size: int | None,
    seed: int | None,
) -> Draw:
    """Draws the subject's sample from these days, in place of an earlier one.

    The seed fixes each photo's place in a random order. So the new sample holds all of the earlier
    one if the cohort and the model are unchanged, and as much of it as it can otherwise.
    """
    stored = lake.read("sampled_moments")
    seed = chosen_seed(stored, seed)
    is_own = stored["subject"] == subject.name
    before = stored[is_own & stored["position"].notna()]
    size = max(size or 0, max(before["position"], default=0)) or USUAL_MOMENTS
    sample = _sample(answers, subject, days, int(size), seed).assign(
        subject=subject.name,
        seed=seed,
        n_valid_days=n_valid_days,
        entered_at=pd.Timestamp.now("UTC").floor("us"),
    )
    # A replaced moment that is coded stays on record, since its label is still the sample's.
    replaced = stored[is_own & ~is_among(stored, sample, PHOTO)]
    is_coded = [is_among(replaced, answers.coded(name), PHOTO) for name in answers.subjects]
    replaced = replaced[np.any(is_coded, axis=0)].drop(columns="position")
    rows = pd.concat([part for part in (stored[~is_own], replaced, sample) if len(part)])
    lake.replace("sampled_moments", {*stored["participant_id"], *rows["participant_id"]}, rows)
    n_kept = int(is_among(before, sample, PHOTO).sum())
    return Draw(len(sample), len(sample) - n_kept, len(before) - n_kept)


def _sample(
    answers: Answers, subject: Subject, days: pd.DataFrame, size: int, seed: int
) -> pd.DataFrame:
    """Reads the moments twice, to count them and to take some, so that memory stays small."""
    days_of = {name: set(own) for name, own in days.groupby("participant_id")["day"]}

    def candidates(participant_ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        for name, moments, model in answers.of_model([subject], participant_ids):
            answer = model[subject.name].dropna()
            answer = answer.astype(float).round() if subject.unit else answer
            own = moments.assign(answer=answer.astype(str)).dropna(subset="answer")
            if len(own := own[own["day"].isin(days_of[name]) & (own["minutes"] > 0)]):
                yield name, own

    found = {name: own["answer"].value_counts() for name, own in candidates(sorted(days_of))}
    if not found:
        raise EgolakeError(
            f"The models give no answer for {subject.name} on any valid day, so there is nothing "
            "to check."
        )
    counts = pd.DataFrame(found).T.fillna(0).astype(int).sort_index(axis=1)
    offsets = [[int(digest(seed, name, each), 16) / 2**64 for each in counts] for name in found]
    picks = pick(counts.to_numpy(), np.array(offsets), size)
    wanted = pd.DataFrame(
        {
            "participant_id": counts.index[picks.participant],
            "answer": counts.columns[picks.answer],
            "rank": picks.rank,
            "position": np.arange(len(picks.rank)) + 1,
            "inclusion_probability": picks.inclusion_probability,
        }
    )
    parts = []
    for name, own in candidates(list(wanted["participant_id"].unique())):
        random = pd.util.hash_array(own["photo_id"].to_numpy(), hash_key=digest(seed, name))
        own = own.iloc[np.argsort(random)]
        parts.append(wanted.merge(own.assign(rank=own.groupby("answer").cumcount())))
    return pd.concat(parts)[[*PHOTO, "taken_at", "position", "inclusion_probability"]]
