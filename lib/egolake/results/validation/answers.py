"""The models' answers, and the coders' answers beside them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.lake.contracts import contracts
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.provenance import predates_moments
from egolake.results.validation.sampling import is_among
from egolake.results.validation.subjects import INTERACTING, Subject, all_subjects
from egolake.social.interactions.bouts import NO_INTERACTION
from egolake.social.interactions.coded import Coded
from egolake.social.interactions.social_context import ALONE, with_implied_labels
from egolake.social.interactions.wear import observed_moments
from egolake.study.labels.spans import label_at
from egolake.training.agreement import DAY

PHOTO = ["participant_id", "photo_id"]
N_INTERACTIONS = "number of interactions"
_TIME = [*DAY, "photo_id", "taken_at"]
_CODED = [
    *(*_TIME, "minutes", "camera", "is_non_wear", "is_blindness_unknown"),
    *("coder", "model", "coder_interaction", "model_interaction_id"),
]
_NO_FACES = pd.DataFrame(columns=["photo_id", *BOX, "person_id", "window_start", "window_end"])
_NO_PEOPLE = pd.DataFrame(columns=["interaction", "person_id"])


class Answers:
    """Reads the models' answers and the blind labels, one participant at a time."""

    def __init__(self, cohort: Cohort, settings: Settings) -> None:
        labels = cohort.stored("labels")
        self.subjects = all_subjects(settings, labels)
        # A label on one face says nothing of whether the wearer was with someone else.
        labels = labels[labels["point_x"].isna()].fillna({"coder": "(no name)"})
        # A coder who can see the models' answer tends to agree with it.
        is_blind = ~labels["is_blind"].isin([False])
        self.n_labels_not_blind = int((~is_blind).sum())
        self.labels = with_implied_labels(labels[is_blind])
        self.drawn_days = cohort.stored("sampled_days")
        self.drawn_moments = cohort.stored("sampled_moments")
        self._cohort = cohort
        self._readers: dict[tuple[str, ...], dict[str, Callable[[], pd.DataFrame]]] = {}
        self._gap_seconds = settings.summary.wear_gap_minutes * 60

    def coded(self, subject: str, coder: str | None = None) -> pd.DataFrame:
        """A row for each coded moment, with the `coder`'s answer and the `model`'s, if it has one.

        Without a coder's name, the latest label holds. With one, only that coder's labels are used,
        and only for participants who have another coder too.
        """
        return self._coded.get((subject, coder), pd.DataFrame(columns=_CODED))

    def of_model(
        self, subjects: Sequence[Subject], participant_ids: Iterable[str]
    ) -> Iterator[tuple[str, pd.DataFrame, dict[str, pd.Series]]]:
        """Each participant, all their moments, and the model's answers to each subject."""
        for name in participant_ids:
            moments = self._moments(name)
            yield name, moments, {each.name: self._model(name, each, moments) for each in subjects}

    def totals(self, subjects: Sequence[Subject]) -> dict[str, pd.DataFrame]:
        """By participant and day: each subject's minutes by answer, and `N_INTERACTIONS`."""
        parts = defaultdict(list)
        everyone = self._cohort.stored_by_participant("moments")
        for _, moments, models in self.of_model(subjects, everyone):
            days = [moments[key] for key in DAY]
            parts[N_INTERACTIONS].append(moments[["model_interaction_id"]].groupby(days).nunique())
            for name, answers in models.items():
                parts[name].append(moments["minutes"].groupby([*days, answers]).sum().unstack())
        return {name: pd.concat(own).sort_index(axis=1) for name, own in parts.items()}

    @cached_property
    def _coded(self) -> dict[tuple[str, str | None], pd.DataFrame]:
        if predates_moments(self._cohort.lake):  # Every photo would be taken for non-wear.
            return {}
        parts = defaultdict(list)
        for name, labels in self.labels.groupby("participant_id"):
            moments, kinds = self._moments_with_non_wear(name, labels), set(labels["kind"])
            coders = list(labels.groupby("coder")) if labels["coder"].nunique() > 1 else []
            for subject in self.subjects.values():
                if subject.label_kind not in kinds or moments.empty:
                    continue
                answered = moments.assign(model=self._model(name, subject, moments))
                for coder, theirs in [(None, labels), *coders]:
                    is_asked = subject.label_kind in set(theirs["kind"])
                    if is_asked and len(rows := self._with_labels(subject, answered, theirs)):
                        parts[subject.name, coder].append(rows)
        return {key: pd.concat(own, ignore_index=True) for key, own in parts.items()}

    def _read(self, participant_id: str, table: str, columns: list[str]) -> pd.DataFrame:
        if (key := (table, *columns)) not in self._readers:
            self._readers[key] = self._cohort.stored_by_participant(table, columns)
        read = self._readers[key].get(participant_id)
        return read() if read else pd.DataFrame(columns=columns)

    def _moments(self, participant_id: str) -> pd.DataFrame:
        columns = [*_TIME, "minutes", "model_interaction_id", "model_social_context"]
        return self._read(participant_id, "moments", columns)

    def _moments_with_non_wear(self, participant_id: str, labels: pd.DataFrame) -> pd.DataFrame:
        """The moments in order, with the non-wear in which a coder saw an interaction.

        The next run counts that time as worn. It is added here, so that the run changes no figure.
        """
        moments = self._moments(participant_id).assign(is_non_wear=False)
        photos = self._read(participant_id, "photos", [*_TIME, "is_usable", "camera"])
        photos = photos.sort_values("taken_at", ignore_index=True)
        is_worn = photos["photo_id"].isin(moments["photo_id"])
        said = label_at(photos["taken_at"], labels[labels["kind"] == INTERACTING])
        is_missed = ~is_worn & photos["is_usable"].astype(bool) & (said == "yes")
        if is_missed.any():
            missed = photos.assign(is_observed=is_missed)
            missed = observed_moments(missed, np.array([]), self._gap_seconds)[[*_TIME, "minutes"]]
            missed = missed.assign(model_interaction_id=None, model_social_context=ALONE)
            parts = moments, missed.assign(is_non_wear=True)
            moments = pd.concat(part for part in parts if len(part))
        moments["camera"] = moments["photo_id"].map(photos.set_index("photo_id")["camera"])
        return moments.sort_values(["taken_at", "photo_id"], ignore_index=True)

    def _model(self, participant_id: str, subject: Subject, moments: pd.DataFrame) -> pd.Series:
        """The model's own answer at each moment, or NaN where it gives none."""
        table, column = subject.source.split(".")
        if subject.name == INTERACTING:
            return moments[column].notna().map({True: "yes", False: "no"})
        if table != "moments":
            key = list(contracts()[table].key[1:])
            known = moments.assign(
                question=subject.name, interaction_id=moments.model_interaction_id
            )
            rows = self._read(participant_id, table, [*key, column])
            moments = known[key].merge(rows, "left").set_axis(moments.index)
        return _comparable(subject, moments[column])

    def _with_labels(
        self, subject: Subject, moments: pd.DataFrame, labels: pd.DataFrame
    ) -> pd.DataFrame:
        """The moments to which the labels give an answer for this subject."""
        own = labels[labels["kind"] == subject.label_kind]
        said = _comparable(subject, label_at(moments["taken_at"], own)).dropna()
        rows = moments.loc[said.index].assign(coder=said, is_blindness_unknown=False)
        if (is_old := own["is_blind"].isna()).any():
            rows["is_blindness_unknown"] = label_at(rows["taken_at"], own.assign(value=is_old))
        # Interactions are not counted on single sampled moments, so they need no numbers.
        if subject.name == INTERACTING and (
            is_among(rows, self.drawn_days).any()
            or not is_among(rows, self.drawn_moments, PHOTO).all()
        ):
            rows["coder_interaction"] = self._numbered(moments, labels).where(rows.coder == "yes")
        return rows.reindex(columns=_CODED)

    def _numbered(self, moments: pd.DataFrame, labels: pd.DataFrame) -> pd.Series:
        """The coder's interactions, as a run numbers them. A break in wear also ends one."""
        starts = self._read(moments["participant_id"][0], "wear_periods", ["started_at"])
        periods = starts["started_at"].sort_values().searchsorted(moments["taken_at"], "right")
        model = pd.factorize(moments["model_interaction_id"])[0]
        model = np.where(model < 0, NO_INTERACTION, model)
        coded = Coded(labels, moments.assign(period=periods), _NO_FACES)
        numbers = coded.numbers(model, _NO_PEOPLE)
        is_new = (np.diff(numbers, prepend=-2) != 0) | (np.diff(periods, prepend=-1) != 0)
        return pd.Series(is_new.cumsum())


def _comparable(subject: Subject, answers: pd.Series) -> pd.Series:
    forms = {each: subject.comparable(each) for each in answers.dropna().unique()}
    return answers.map(forms).astype(object)
