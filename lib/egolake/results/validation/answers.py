"""What the models and each coder say of every observed moment.

A rater's answers are a frame with a column for each subject, empty where they said nothing. The
subjects are the kinds of label, with `ACTIVITY_GROUP`, and `INTERACTION` to tell one from the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.lifestyle.activity.groups import (
    ActivityGroups,
    class_name,
    given_groups,
    without_group,
)
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.study.labels.spans import label_at
from egolake.training.agreement import DAY

INTERACTION, ACTIVITY_GROUP = "interaction_number", "activity_group"
SOCIAL = ("interacting", "people", "category")
UNNAMED = "(no name)"
_READS = {
    "moments": ["day", "photo_id", "taken_at", "minutes", "model_interaction_id"],
    "wear_periods": ["started_at"],
    "model_interactions": ["interaction_id", "n_people", "category"],
    "activities": ["photo_id", "model_activity"],
    "answers": ["photo_id", "question", "model_answer"],
    "photos": ["photo_id", "camera"],
}


@dataclass(frozen=True)
class Coded:
    """The moments that someone coded. The frames share their index."""

    moments: pd.DataFrame
    """`participant_id`, `day`, `minutes` and `camera`."""
    model: pd.DataFrame
    latest: pd.DataFrame
    """The labels that hold, whoever gave them."""
    by_coder: dict[str, pd.DataFrame]


class Answers:
    """Reads one participant at a time, and only the subjects that have labels."""

    def __init__(self, cohort: Cohort, settings: Settings) -> None:
        labels = cohort.stored("labels")
        # A label on one face says nothing of whether the wearer was with someone else.
        self._labels = labels[labels["point_x"].isna()].fillna({"coder": UNNAMED})
        kinds = set(self._labels["kind"])
        self._questions = [name for name in settings.questions.asked() if name in kinds]
        activity = ["activity", ACTIVITY_GROUP] if "activity" in kinds else []
        self.subjects = [*SOCIAL, *activity, *self._questions]
        self._readers = {
            table: cohort.stored_by_participant(table, columns) for table, columns in _READS.items()
        }
        # The tables have a model's answers without the groups that coders gave them.
        given = given_groups(self._labels["value"][self._labels["kind"] == "activity"])
        self._groups = ActivityGroups(given | settings.lifestyle.groups)
        self._gap_seconds = settings.summary.wear_gap_minutes * 60

    def coded(self) -> Coded:
        moments, model, latest = [], [], []
        by_coder: dict[str, list[pd.DataFrame]] = {}
        count = 0
        for participant_id, labels in self._labels.groupby("participant_id"):
            if participant_id not in self._readers["moments"]:
                continue
            own = self._moments(participant_id)
            starts = self._read("wear_periods", participant_id)["started_at"].sort_values()
            own["period"] = starts.searchsorted(own["taken_at"], "right")
            own.index += count
            count += len(own)
            said = self._said(own, labels).dropna(how="all")
            latest.append(said)
            model.append(self._model(participant_id, own).loc[said.index])
            cameras = self._read("photos", participant_id).set_index("photo_id")["camera"]
            moments.append(own.assign(camera=own["photo_id"].map(cameras)).loc[said.index])
            for coder, theirs in labels.groupby("coder"):
                by_coder.setdefault(coder, []).append(self._said(own, theirs).dropna(how="all"))
        columns = [*self.subjects, INTERACTION]
        return Coded(
            _joined(moments, [*DAY, "minutes", "camera"]),
            _joined(model, columns),
            _joined(latest, columns),
            {coder: _joined(parts, columns) for coder, parts in sorted(by_coder.items())},
        )

    def of_model(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Every participant's moments, coded or not, with the models' answers."""
        for participant_id in self._readers["moments"]:
            moments = self._moments(participant_id)
            yield moments, self._model(participant_id, moments)

    def _read(self, table: str, participant_id: str) -> pd.DataFrame:
        read = self._readers[table].get(participant_id)
        return read() if read else pd.DataFrame(columns=_READS[table])

    def _moments(self, participant_id: str) -> pd.DataFrame:
        rows = self._read("moments", participant_id).assign(participant_id=participant_id)
        return rows.sort_values(["taken_at", "photo_id"], ignore_index=True)

    def _model(self, participant_id: str, moments: pd.DataFrame) -> pd.DataFrame:
        ids, photos = moments["model_interaction_id"], moments["photo_id"]
        found = self._read("model_interactions", participant_id).set_index("interaction_id")
        answers = {
            "interacting": ids.notna().map({True: "yes", False: "no"}),
            INTERACTION: ids,
            "people": ids.map(found["n_people"]),
            "category": ids.map(found["category"]),
        }
        if "activity" in self.subjects:
            rows = self._read("activities", participant_id).set_index("photo_id")
            answers |= self._activities(photos.map(rows["model_activity"]))
        if self._questions:
            rows = self._read("answers", participant_id).set_index("photo_id")
            for name in self._questions:
                answers[name] = photos.map(rows["model_answer"][rows["question"] == name])
        return pd.DataFrame(answers, dtype=object)

    def _said(self, moments: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
        answers = {
            kind: label_at(moments["taken_at"], labels[labels["kind"] == kind])
            for kind in self.subjects
        }
        if "activity" in answers:
            answers |= self._activities(answers["activity"])
        numbers = self._numbers(moments, answers["interacting"].dropna(), labels)
        return pd.DataFrame(answers | {INTERACTION: numbers}, dtype=object)

    def _activities(self, names: pd.Series) -> dict[str, pd.Series]:
        given = names.dropna().unique()
        return {
            "activity": names.map({name: without_group(class_name(name)) for name in given}),
            ACTIVITY_GROUP: names.map({name: self._groups.group(name) for name in given}),
        }

    def _numbers(self, moments: pd.DataFrame, said: pd.Series, labels: pd.DataFrame) -> pd.Series:
        """A coder's interactions, counted as the models' are: a break in wear ends one.

        Photos left uncoded do not, if they are few or the models' interaction runs through them.
        """
        moments = moments.loc[said.index]
        times, models = moments["taken_at"], moments["model_interaction_id"]
        is_near = np.diff(seconds_of(times), prepend=-np.inf) <= self._gap_seconds
        continues = (said.shift() == "yes") & (moments["period"].diff() == 0)
        continues &= is_near | (models == models.shift())
        splits = labels[labels["kind"] == "split"]
        cuts = splits["started_at"].sort_values(ignore_index=True)
        cuts = cuts[label_at(cuts, splits) == "yes"]
        continues &= ~np.isin(np.arange(len(times)), times.searchsorted(cuts))
        return (~continues).cumsum()[said == "yes"]


def _joined(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    parts = [part[columns] for part in parts if len(part)]
    return pd.concat(parts) if parts else pd.DataFrame(columns=columns)
