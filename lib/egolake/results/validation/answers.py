"""What the models and each coder say of every observed moment.

A rater's answers are a frame with a column for each subject, which is empty where they said
nothing. The column `INTERACTION` tells one interaction from the next.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.validation.subjects import INTERACTING, Subject, all_subjects
from egolake.social.interactions.bouts import NO_INTERACTION
from egolake.social.interactions.coded import Coded
from egolake.social.interactions.social_context import with_implied_labels
from egolake.social.interactions.wear import observed_moments
from egolake.study.labels.spans import label_at
from egolake.training.agreement import DAY

INTERACTION = "interaction_number"
UNNAMED = "(no name)"
PHOTO = ["participant_id", "photo_id"]
_MOMENT = ["day", "photo_id", "taken_at", "minutes", "model_interaction_id", "model_social_context"]
_PHOTO = ["day", "photo_id", "taken_at", "is_usable", "camera"]
_NO_FACES = pd.DataFrame(columns=["photo_id", *BOX, "person_id", "window_start", "window_end"])
_NO_PEOPLE = pd.DataFrame(columns=["interaction", "person_id"])


@dataclass(frozen=True)
class CodedAnswers:
    """The moments that someone coded. The frames share their index."""

    moments: pd.DataFrame
    """`participant_id`, `day`, `photo_id`, `minutes`, `camera` and `is_non_wear`."""
    model: pd.DataFrame
    latest: pd.DataFrame
    """The labels that hold, whoever gave them."""
    blindness_unknown: pd.DataFrame
    """True where that label is from a release that did not record whether it was blind."""
    by_coder: dict[str, pd.DataFrame]
    """Empty unless there are several coders."""


@dataclass(frozen=True)
class ModelTotals:
    """The models' results for the whole cohort, indexed by participant and day."""

    minutes: dict[str, pd.DataFrame]
    """By subject, with a column for each answer."""
    n_interactions: pd.Series


class Answers:
    """Reads the models' answers and the blind labels, one participant at a time."""

    def __init__(self, cohort: Cohort, settings: Settings) -> None:
        labels = cohort.stored("labels")
        self.subjects = all_subjects(settings, labels)
        # A label on one face says nothing of whether the wearer was with someone else.
        labels = labels[labels["point_x"].isna()].fillna({"coder": UNNAMED})
        # A coder who can see the models' answer tends to agree with it.
        is_blind = ~labels["is_blind"].isin([False])
        self.n_labels_not_blind = int((~is_blind).sum())
        self.labels = with_implied_labels(labels[is_blind])
        kinds = {INTERACTING, *self.labels["kind"]}
        self.labelled = [each for each in self.subjects.values() if each.label_kind in kinds]
        self._cohort = cohort
        self._readers: dict[tuple[str, ...], dict[str, Callable[[], pd.DataFrame]]] = {}
        self._gap_seconds = settings.summary.wear_gap_minutes * 60

    @cached_property
    def coded(self) -> CodedAnswers:
        parts: dict[str, list[pd.DataFrame]] = {"moments": [], "model": [], "latest": [], "old": []}
        by_coder: dict[str, list[pd.DataFrame]] = {}
        has_several, count = self.labels["coder"].nunique() > 1, 0
        for participant_id, labels in self.labels.groupby("participant_id"):
            moments = self._moments_with_non_wear(participant_id, labels)
            if moments.empty:
                continue
            moments.index += count
            count += len(moments)
            said = self._said(moments, labels)
            coded = moments.loc[said.index]
            parts["moments"].append(coded)
            parts["latest"].append(said)
            model = self._model(participant_id, coded, self.labelled)
            parts["model"].append(model.assign(**{INTERACTION: coded["model_interaction_id"]}))
            if (is_old := labels["is_blind"].isna()).any():
                parts["old"].append(self._values(coded, labels.assign(value=is_old)))
            for coder, theirs in labels.groupby("coder") if has_several else ():
                own = said if len(theirs) == len(labels) else self._said(moments, theirs)
                by_coder.setdefault(coder, []).append(own)
        names = [subject.name for subject in self.labelled]
        columns = [*names, INTERACTION]
        latest = _joined(parts["latest"], columns)
        return CodedAnswers(
            _joined(parts["moments"], [*DAY, "photo_id", "minutes", "camera", "is_non_wear"]),
            _joined(parts["model"], columns),
            latest,
            _joined(parts["old"], names).reindex(latest.index).isin([True]),
            {coder: _joined(own, columns) for coder, own in sorted(by_coder.items())},
        )

    def totals(self, subjects: Sequence[Subject]) -> ModelTotals:
        minutes: dict[str, list[pd.Series]] = {subject.name: [] for subject in subjects}
        counts = []
        for _, moments, model in self.of_model(subjects):
            days = [moments[key] for key in DAY]
            counts.append(moments["model_interaction_id"].groupby(days).nunique())
            for name, parts in minutes.items():
                parts.append(moments["minutes"].groupby([*days, model[name]]).sum())
        by_answer = {name: pd.concat(own).unstack(fill_value=0) for name, own in minutes.items()}
        return ModelTotals(by_answer, pd.concat(counts))

    def of_model(
        self, subjects: Sequence[Subject], participant_ids: Sequence[str] | None = None
    ) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """Each participant, all their moments, and the models' answers at those moments."""
        every = self._cohort.stored_by_participant("moments") if participant_ids is None else ()
        for participant_id in participant_ids or every:
            moments = self._moments(participant_id)
            yield participant_id, moments, self._model(participant_id, moments, subjects)

    def _read(self, participant_id: str, table: str, columns: list[str]) -> pd.DataFrame:
        if (key := (table, *columns)) not in self._readers:
            self._readers[key] = self._cohort.stored_by_participant(table, columns)
        read = self._readers[key].get(participant_id)
        return read() if read else pd.DataFrame(columns=columns)

    def _moments(self, participant_id: str) -> pd.DataFrame:
        rows = self._read(participant_id, "moments", _MOMENT)
        return rows.assign(participant_id=participant_id, is_non_wear=False)

    def _moments_with_non_wear(self, participant_id: str, labels: pd.DataFrame) -> pd.DataFrame:
        """In order. Where a coder saw an interaction in what the model took for non-wear, the next
        run counts that time as worn. It is added here too, so that the run changes no figure."""
        moments = self._moments(participant_id)
        photos = self._read(participant_id, "photos", _PHOTO)
        photos = photos.sort_values("taken_at", ignore_index=True)
        is_worn = photos["photo_id"].isin(moments["photo_id"])
        said = label_at(photos["taken_at"], labels[labels["kind"] == INTERACTING])
        is_missed = ~is_worn & photos["is_usable"].astype(bool) & (said == "yes")
        if is_missed.any():
            missed = photos.assign(is_observed=is_missed, is_non_wear=True)
            missed = observed_moments(missed, np.array([]), self._gap_seconds)
            missed = missed[["day", "photo_id", "taken_at", "minutes", "is_non_wear"]]
            parts = [part for part in (moments, missed) if len(part)]
            moments = pd.concat(parts).reindex(columns=moments.columns)
        cameras = moments["photo_id"].map(photos.set_index("photo_id")["camera"])
        moments = moments.assign(participant_id=participant_id, camera=cameras)
        return moments.sort_values(["taken_at", "photo_id"], ignore_index=True)

    def _model(
        self, participant_id: str, moments: pd.DataFrame, subjects: Sequence[Subject]
    ) -> pd.DataFrame:
        read = partial(self._read, participant_id)
        answers = {each.name: each.compared(each.model_answers(moments, read)) for each in subjects}
        return pd.DataFrame(answers, moments.index, dtype=object)

    def _values(self, moments: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
        values = {
            each.name: label_at(moments["taken_at"], labels[labels["kind"] == each.label_kind])
            for each in self.labelled
        }
        return pd.DataFrame(values, dtype=object)

    def _said(self, moments: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
        """At the moments to which the labels give any answer."""
        values = self._values(moments, labels).dropna(how="all")
        said = {each.name: each.compared(values[each.name]) for each in self.labelled}
        is_yes = said[INTERACTING] == "yes"
        numbers = pd.Series(np.arange(len(values)), values.index)
        is_next = np.diff(values.index) == 1
        has_spans = (labels["ended_at"] > labels["started_at"]).any()
        # Sampled moments lie apart, or touch only by chance, and need no more than that.
        if is_next.any() and (has_spans or is_next.mean() > 0.5):
            numbers = self._interactions(moments, labels)[values.index]
        return pd.DataFrame(said | {INTERACTION: numbers.where(is_yes)}, dtype=object)

    def _interactions(self, moments: pd.DataFrame, labels: pd.DataFrame) -> pd.Series:
        """Numbered as a run numbers them, but a break in wear ends one, as it ends the models'."""
        starts = self._read(moments["participant_id"].iloc[0], "wear_periods", ["started_at"])
        periods = starts["started_at"].sort_values().searchsorted(moments["taken_at"], "right")
        own = moments.assign(period=periods).reset_index(drop=True)
        model = pd.factorize(own["model_interaction_id"])[0]
        model = np.where(model < 0, NO_INTERACTION, model)
        numbers = Coded(labels, own, _NO_FACES).numbers(model, _NO_PEOPLE)
        is_new = (np.diff(numbers, prepend=-2) != 0) | (np.diff(periods, prepend=-1) != 0)
        return pd.Series(is_new.cumsum(), moments.index)


def _joined(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    parts = [part[columns] for part in parts if len(part)]
    return pd.concat(parts) if parts else pd.DataFrame(columns=columns)
