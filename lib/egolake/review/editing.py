"""Edits to a day's interactions, each as the labels that bring it about."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.review.entries import on_faces, on_photos, times_from
from egolake.review.questions import track_guesses
from egolake.review.results import Interaction, day_results
from egolake.review.wearer import Wearer, largest, points
from egolake.study.labels.rows import Label
from egolake.study.labels.spans import label_at


class DayEditor:
    def __init__(self, wearer: Wearer, day: date) -> None:
        self.wearer, self.day = wearer, day
        self.photos, self.results = wearer.photos_on(day), day_results(wearer, day)
        self.times = self.photos["taken_at"]

    def interaction(self, interaction_id: str) -> Interaction:
        for interaction in self.results.interactions:
            if interaction.id == interaction_id:
                return interaction
        raise EgolakeError("That interaction is no longer there.")

    def usable_span(self, first: str, last: str) -> tuple[int, int]:
        """Positions of the first and last photo between these that can count as observed."""
        is_inside = self.photos.index.isin(times_from(self.wearer, first, last).index)
        usable = np.flatnonzero(is_inside & self.photos["is_usable"])
        if not len(usable):
            raise EgolakeError("Those photos are too dark or blurred to count as observed time.")
        return usable[0], usable[-1]

    def add(self, first: int, last: int) -> list[Label]:
        """It becomes one with any interaction that it overlaps."""
        met = [it for it in self.results.interactions if it.first <= last and first <= it.last]
        ends = [first, last, *(end for it in met for end in (it.first, it.last))]
        return self._company(min(ends), max(ends))

    def move(self, interaction: Interaction, first: int, last: int) -> list[Label]:
        """What it gives up was spent alone, and a neighbour loses what it takes."""
        is_left = np.zeros(len(self.times), bool)
        is_left[interaction.first : interaction.last + 1] = True
        is_left[first : last + 1] = False
        return self._company(first, last, interaction) + self._alone(is_left)

    def split(self, interaction: Interaction, at: int) -> list[Label]:
        if self.times.iloc[at] <= self.times.iloc[interaction.first] or at > interaction.last:
            raise EgolakeError("Show the first photo of the second part, inside the interaction.")
        return [self._label("split", "yes", at, at)]

    def join(self, interaction: Interaction) -> list[Label]:
        """With the next one, and the time between them."""
        later = [it for it in self.results.interactions if it.first > interaction.first]
        if not later:
            raise EgolakeError("No interaction follows this one on this day.")
        return self._company(interaction.first, later[0].last)

    def attend(self, interaction: Interaction, person_ids: Collection[str]) -> list[Label]:
        """These people were there, and no other whose face is known."""
        now, span = set(person_ids), (interaction.first, interaction.last)
        labels = [] if now else self._company(*span)
        for person_id in sorted(now ^ set(interaction.people)):
            [point] = points(largest(self.wearer.faces_of(person_id), ["person_id"])).to_numpy()
            labels.append(
                self._label("present", "yes" if person_id in now else "no", *span, *point)
            )
        if (counted := interaction.n_people) and self._is_counted(*span):
            # A head count may include people whose faces were never found.
            count = max(counted - max(len(interaction.people) - len(now), 0), len(now), 1)
            labels += [self._label("people", str(count), *span)] if count != counted else []
        return labels

    def confirm(self, interaction: Interaction) -> list[Label]:
        """Makes it the coder's as it is shown, so no earlier answer is changed."""
        span = interaction.first, interaction.last
        said = {"category": interaction.category, "people": interaction.n_people}
        labels = [self._label(kind, str(value), *span) for kind, value in said.items() if value]
        return self._unsaid(self._company(*span) + labels) + self._bystanders(interaction)

    def finish(self, models_are_right: bool) -> list[Label]:
        """Codes all of the day's time: alone, but for the interactions that are kept."""
        labels, is_alone = [], np.ones(len(self.times), bool)
        for it in self.results.interactions:
            if models_are_right or it.source == "coder":
                is_alone[it.first : it.last + 1] = False
                labels += self.confirm(it) if models_are_right else self._company(it.first, it.last)
        return self._unsaid(list(dict.fromkeys(labels)) + self._alone(is_alone))

    def _company(self, first: int, last: int, own: Interaction | None = None) -> list[Label]:
        """Exactly one interaction from here to there, even across a gap in the photos."""
        labels = [self._label("interacting", "yes", first, last)]
        if (inside := self.times.searchsorted(self.times.iloc[first], "right")) <= last:
            labels.append(self._label("split", "no", inside, last))
        moments, others = (
            self.results.moments,
            [it for it in self.results.interactions if it != own],
        )
        edges = [(at, first) for at in moments[moments < first][-1:]]
        edges += [(at, at) for at in moments[moments > last][:1]]
        for beside, start in edges:
            if any(it.first <= beside <= it.last for it in others):
                labels.append(self._label("split", "yes", start, start))
        return labels

    def _is_counted(self, first: int, last: int) -> bool:
        return self._said(self.wearer.labels, "people", first, last).notna().any()

    def _alone(self, is_alone: np.ndarray) -> list[Label]:
        return on_photos(self.wearer, "interacting", "no", self.times, is_alone)

    def _bystanders(self, interaction: Interaction) -> list[Label]:
        """Without labels of their own, training would take their faces for partners'."""
        faces = self.wearer.faces
        faces = faces[
            faces["photo_id"].isin(self.times.index[interaction.first : interaction.last + 1])
        ]
        guesses = track_guesses(self.wearer.of_day("track_scores", self.day), ["track_id"])["guess"]
        is_denied = faces["track_id"].map(guesses).eq("no") & ~faces["person_id"].isin(
            interaction.people
        )
        return on_faces(self.wearer, "no", faces[is_denied], only_open=True)

    def _unsaid(self, labels: list[Label]) -> list[Label]:
        """Without those that this coder has said already, and that still hold."""
        everyones = self.wearer.labels
        rows = everyones, everyones[self.wearer.sitting.is_own(everyones)]
        holding = {
            kind: [self._said(each, kind, 0, len(self.times)) for each in rows]
            for kind in {label.kind for label in labels}
        }

        def is_said(label: Label) -> bool:
            is_inside = self.times.between(label.started_at, label.ended_at)
            return all((values[is_inside] == label.value).all() for values in holding[label.kind])

        return [label for label in labels if label.photo_id or not is_said(label)]

    def _said(self, labels: pd.DataFrame, kind: str, first: int, last: int) -> pd.Series:
        spans = labels[(labels["kind"] == kind) & labels["point_x"].isna()]
        return label_at(self.times.iloc[first : last + 1], spans)

    def _label(self, kind: str, value: str, first: int, last: int, *face: object) -> Label:
        return Label(self.wearer.id, kind, value, *self.times.iloc[[first, last]], *face)
