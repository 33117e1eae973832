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
    """What labels say of one wearer's moments. `faces` has each face's person and its window."""

    def __init__(self, labels: pd.DataFrame, moments: pd.DataFrame, faces: pd.DataFrame) -> None:
        self._labels, self._moments = with_implied_labels(labels), moments
        self._times = moments["taken_at"]
        on_faces = labels[labels["kind"].isin(["interacting", "present"])].dropna(subset="point_x")
        columns = ["photo_id", *BOX, "person_id", "window_start", "window_end"]
        self._of_people = faces_under(on_faces, faces[columns]).sort_values("entered_at")

    def said(self, kind: str) -> pd.Series:
        """The value that holds at each moment, or None."""
        return label_at(self._times, self._spans(kind))

    def numbers(self, model: np.ndarray, people: pd.DataFrame) -> np.ndarray:
        """Each moment's interaction, given the models' interactions and their members."""
        in_company = model != NO_INTERACTION
        kept = set(self.members(model, people)["interaction"])
        in_company &= ~np.isin(model, list(set(people["interaction"]) - kept))
        in_company = np.where(self._company.notna(), self._company == "yes", in_company)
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
        """The models' members, with those whom coders added and without those they denied."""
        rows = {(row["interaction"], row["person_id"]): row for row in people.to_dict("records")}
        for label, covered in self._covered():
            for number in set(numbers[covered].tolist()) - {NO_INTERACTION}:
                key, own = (number, label.person_id), covered[numbers[covered] == number]
                if label.value == "no" and label.kind == "interacting":
                    rows.pop(key, None)
                elif label.value == "yes" and (label.kind == "present" or key not in rows):
                    stay = own[0], own[-1], len(own)
                    rows[key] = dict(zip(people.columns, (*key, *stay), strict=True))
        left = [row for row in rows.values() if len(self.there(row))]
        return pd.DataFrame(left, columns=people.columns).astype(people.dtypes)

    def there(self, stay: dict) -> np.ndarray:
        """The moments from a person's `first` to `last`, but for those of which it is denied."""
        moments = np.arange(stay["first"], stay["last"] + 1)
        is_absent = self._absences.get(stay["person_id"])
        return moments if is_absent is None else moments[~is_absent[moments]]

    def is_denied(self, faces: pd.DataFrame, numbers: np.ndarray) -> np.ndarray:
        """Marks the faces of people who, a coder says, took no part at that `moment`."""
        moments, denied = faces["moment"].to_numpy(), np.zeros(len(faces), bool)
        for label, covered in self._covered():
            if label.kind == "interacting":
                covered = np.flatnonzero(np.isin(numbers, numbers[covered]))
            is_about = (faces["person_id"] == label.person_id).to_numpy() & np.isin(
                moments, covered
            )
            denied[is_about] = label.value == "no"
        return denied

    def touched(self, numbers: np.ndarray, model: np.ndarray) -> list[bool]:
        """For each interaction, whether a coder spoke of it or of the model's behind it."""
        spoken = np.zeros(len(numbers), bool)
        for kind in KINDS:
            spoken |= self.said(kind).notna().to_numpy()
        for _, covered in self._covered():
            spoken[covered] = True
        spoken |= np.isin(model, model[spoken & (model != NO_INTERACTION)])
        return [bool(spoken[own].any()) for own in bouts(numbers)]

    @cached_property
    def _company(self) -> pd.Series:
        """A yes on a face also speaks for the time of its window."""
        faces = self._of_people.query("kind == 'interacting'")
        faces = faces.drop_duplicates(["person_id", "window_start"], keep="last")
        windows = faces.assign(started_at=faces["window_start"], ended_at=faces["window_end"])
        said = [self._spans("interacting"), windows[windows["value"] == "yes"]]
        return label_at(self._times, pd.concat([rows for rows in said if len(rows)] or said[:1]))

    @cached_property
    def _absences(self) -> dict[str, np.ndarray]:
        """By person and moment. A later yes, also on a face, takes an absence back."""
        found: dict[str, np.ndarray] = {}
        for label, covered in self._covered():
            if label.kind == "present" or label.value == "yes":
                is_absent = found.setdefault(label.person_id, np.zeros(len(self._times), bool))
                is_absent[covered] = label.value == "no"
        return found

    def _cuts(self, kind: str, value: str) -> list[int]:
        """The first moment at or after each such label that still holds, if only on dark photos."""
        spans = self._spans(kind)
        starts = spans["started_at"][spans["value"] == value].sort_values()
        cuts = self._times.searchsorted(starts[label_at(starts, spans) == value])
        return cuts[cuts < len(self._times)].tolist()

    def _spans(self, kind: str) -> pd.DataFrame:
        return self._labels[(self._labels["kind"] == kind) & self._labels["point_x"].isna()]

    def _covered(self) -> list[tuple[pd.Series, np.ndarray]]:
        """Each label on a person, oldest first, with the moments that it covers."""
        first = self._times.searchsorted(self._of_people["started_at"])
        after = self._times.searchsorted(self._of_people["ended_at"], "right")
        return list(zip(self._of_people.itertuples(), map(np.arange, first, after), strict=True))
