"""Manual labels, which override the models."""

from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.social.interactions.bouts import NO_INTERACTION, bouts, numbered
from egolake.social.interactions.social_context import with_implied_labels
from egolake.study.labels.spans import label_at

KINDS = ("interacting", "category", "people", "present", "split", "social_context")


class Coded:
    """One wearer's labels, applied to their moments. `faces` has each face's person and window."""

    def __init__(self, labels: pd.DataFrame, moments: pd.DataFrame, faces: pd.DataFrame) -> None:
        self._labels, self._moments = with_implied_labels(labels), moments
        self._times = moments["taken_at"]
        on_faces = labels[labels["kind"].isin(["interacting", "present"])].dropna(subset="point_x")
        columns = ["photo_id", *BOX, "person_id", "window_start", "window_end"]
        self._on_faces = faces_under(on_faces, faces[columns]).sort_values("entered_at")

    def values(self, kind: str) -> pd.Series:
        """The value that holds at each moment, or None."""
        return label_at(self._times, self._spans(kind))

    def numbers(self, model: np.ndarray, people: pd.DataFrame) -> np.ndarray:
        """Each moment's interaction, given the models' interactions and their members."""
        in_company = model != NO_INTERACTION
        kept = set(self.members(model, people)["interaction"])
        in_company &= ~np.isin(model, list(set(people["interaction"]) - kept))
        in_company = np.where(self._interacting.notna(), self._interacting == "yes", in_company)
        # One span is one interaction, also across a gap in the photos.
        spans = self._spans("interacting")
        span = label_at(self._times, spans.assign(value=spans["label_id"]))
        moments = self._moments
        continues = (moments["period"].diff() == 0) | (
            span.notna() & (span == span.shift()) & (moments["day"] == moments["day"].shift())
        )
        continues.iloc[self._cuts("split", "yes") + self._cuts("interacting", "no")] = False
        return numbered(in_company, continues.to_numpy())

    def members(self, numbers: np.ndarray, people: pd.DataFrame) -> pd.DataFrame:
        """The models' members, with the people whom coders added, less those whom they removed."""
        rows = {(row["interaction"], row["person_id"]): row for row in people.to_dict("records")}
        for label, covered in self._face_labels():
            for number in set(numbers[covered].tolist()) - {NO_INTERACTION}:
                key, own = (number, label.person_id), covered[numbers[covered] == number]
                if label.value == "no" and label.kind == "interacting":
                    rows.pop(key, None)
                elif label.value == "yes" and (label.kind == "present" or key not in rows):
                    stay = own[0], own[-1], len(own)
                    rows[key] = dict(zip(people.columns, (*key, *stay), strict=True))
        left = [row for row in rows.values() if len(self.present(row))]
        return pd.DataFrame(left, columns=people.columns).astype(people.dtypes)

    def present(self, stay: dict) -> np.ndarray:
        """The moments from a person's `first` to `last`, except where a label says absent."""
        moments = np.arange(stay["first"], stay["last"] + 1)
        is_absent = self._absences.get(stay["person_id"])
        return moments if is_absent is None else moments[~is_absent[moments]]

    def is_denied(self, faces: pd.DataFrame, numbers: np.ndarray) -> np.ndarray:
        """Marks the faces of people who, a coder says, took no part at that `moment`."""
        moments, denied = faces["moment"].to_numpy(), np.zeros(len(faces), bool)
        for label, covered in self._face_labels():
            if label.kind == "interacting":
                covered = np.flatnonzero(np.isin(numbers, numbers[covered]))
            is_theirs = (faces["person_id"] == label.person_id).to_numpy()
            denied[is_theirs & np.isin(moments, covered)] = label.value == "no"
        return denied

    def has_labels(self, numbers: np.ndarray, model: np.ndarray) -> list[bool]:
        """For each interaction, whether a label covers it, or a model's one that overlaps it."""
        is_labelled = np.zeros(len(numbers), bool)
        for kind in KINDS:
            is_labelled |= self.values(kind).notna().to_numpy()
        for _, covered in self._face_labels():
            is_labelled[covered] = True
        is_labelled |= np.isin(model, model[is_labelled & (model != NO_INTERACTION)])
        return [bool(is_labelled[own].any()) for own in bouts(numbers)]

    @cached_property
    def _interacting(self) -> pd.Series:
        """The `interacting` value at each moment. A yes on a face covers the face's window."""
        faces = self._on_faces.query("kind == 'interacting'")
        faces = faces.drop_duplicates(["person_id", "window_start"], keep="last")
        windows = faces.assign(started_at=faces["window_start"], ended_at=faces["window_end"])
        spans = [self._spans("interacting"), windows[windows["value"] == "yes"]]
        return label_at(self._times, pd.concat([rows for rows in spans if len(rows)] or spans[:1]))

    @cached_property
    def _absences(self) -> dict[str, np.ndarray]:
        """By person, the moments labelled absent. A later yes of either kind cancels that."""
        found: dict[str, np.ndarray] = {}
        for label, covered in self._face_labels():
            if label.kind == "present" or label.value == "yes":
                is_absent = found.setdefault(label.person_id, np.zeros(len(self._times), bool))
                is_absent[covered] = label.value == "no"
        return found

    def _cuts(self, kind: str, value: str) -> list[int]:
        """The first moment at or after the start of each such label that no later one overrides."""
        spans = self._spans(kind)
        starts = spans["started_at"][spans["value"] == value].sort_values()
        cuts = self._times.searchsorted(starts[label_at(starts, spans) == value])
        return cuts[cuts < len(self._times)].tolist()

    def _spans(self, kind: str) -> pd.DataFrame:
        return self._labels[(self._labels["kind"] == kind) & self._labels["point_x"].isna()]

    def _face_labels(self) -> list[tuple[pd.Series, np.ndarray]]:
        """Each label on a person, oldest first, with the moments that it covers."""
        first = self._times.searchsorted(self._on_faces["started_at"])
        after = self._times.searchsorted(self._on_faces["ended_at"], "right")
        return list(zip(self._on_faces.itertuples(), map(np.arange, first, after), strict=True))
