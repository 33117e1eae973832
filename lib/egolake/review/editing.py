"""Edits to a day's interactions. Each method returns the labels that bring its edit about."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.review.entries import on_photos, times_from
from egolake.review.questions import day_faces
from egolake.review.results import (
    NOT_INTERACTING,
    Interaction,
    coded_values,
    day_labels,
    day_results,
)
from egolake.review.wearer import Wearer, largest, points
from egolake.social.interactions.social_context import INTERACTING
from egolake.study.labels.rows import Label


class DayEditor:
    """One wearer's day as it is now. `first` and `last` are positions among its photos."""

    def __init__(self, wearer: Wearer, day: date) -> None:
        self.wearer, self.day = wearer, day
        self.photos, self.results = wearer.photos_on(day), day_results(wearer, day)
        self.times, self.labels = self.photos["taken_at"], day_labels(wearer, day)

    def interaction(self, interaction_id: str) -> Interaction:
        for interaction in self.results.interactions:
            if interaction.id == interaction_id:
                return interaction
        raise EgolakeError("That interaction is no longer there.")

    def between(self, first: str, last: str) -> np.ndarray:
        """Marks the photos from one photo id to the other."""
        return self.photos.index.isin(times_from(self.wearer, first, last).index)

    def usable_span(self, first: str, last: str) -> tuple[int, int]:
        """Positions of the first and last photo between these that can count as observed."""
        usable = np.flatnonzero(self.between(first, last) & self.photos["is_usable"])
        if not len(usable):
            raise EgolakeError("Those photos are too dark or blurred to count as observed time.")
        return usable[0], usable[-1]

    def coded(self, kind: str) -> np.ndarray:
        """What coders have said about each photo, or None."""
        return coded_values(self.times, self.labels, kind)

    def add(self, first: int, last: int, details: dict[str, str] | None = None) -> list[Label]:
        """The wearer was interacting in these photos. `details` has a category and a head count.

        The span joins an interaction that it overlaps or, given details, touches. It stays
        apart from one for which a coder has entered other details.
        """
        details, joined = details or {}, []
        is_company = self.coded("interacting") == "yes"
        for it in self.results.interactions:
            overlaps = it.first <= last and first <= it.last
            agrees = all(details.get(k, value) == value for k, value in self._details(it).items())
            if agrees and (overlaps or (details and self._touches(it, first, last))):
                joined.append(it)
        # Only a single label can bridge a gap in the photos, so it takes in the coded part.
        for it in joined:
            while first > it.first and is_company[first - 1]:
                first -= 1
            while last < it.last and is_company[last + 1]:
                last += 1
        labels = self._company(first, last, joined)
        return labels + [self._label(kind, value, first, last) for kind, value in details.items()]

    def not_interacting(self, chosen: np.ndarray, context: str = NOT_INTERACTING) -> list[Label]:
        labels = on_photos(self.wearer, "interacting", "no", self.times, chosen)
        if context != NOT_INTERACTING:
            labels += on_photos(self.wearer, "social_context", context, self.times, chosen)
        return labels

    def describe(self, chosen: np.ndarray, kind: str, value: str) -> list[Label]:
        """Gives a category or a head count to each interaction that has a chosen photo."""
        met = [it for it in self.results.interactions if chosen[it.photos].any()]
        if not met:
            what = "category" if kind == "category" else "head count"
            raise EgolakeError(f"There is no interaction here to give a {what}. Add one first.")
        return [self._label(kind, value, it.first, it.last) for it in met]

    def move(self, interaction: Interaction, first: int, last: int) -> list[Label]:
        """The photos that it loses are not interacting. It takes photos from any neighbour."""
        is_left = np.zeros(len(self.times), bool)
        is_left[interaction.photos] = True
        is_left[first : last + 1] = False
        details = self._details(interaction).items()
        return [
            *self._company(first, last, [interaction]),
            *(self._label(kind, value, first, last) for kind, value in details),
            *self.not_interacting(is_left),
        ]

    def split(self, interaction: Interaction, at: int) -> list[Label]:
        if self.times.iloc[at] <= self.times.iloc[interaction.first] or at > interaction.last:
            raise EgolakeError("Show the first photo of the second part, inside the interaction.")
        return [self._label("split", "yes", at, at)]

    def join(self, interaction: Interaction) -> list[Label]:
        """Makes one interaction of this one, the next one and the time between them."""
        later = [it for it in self.results.interactions if it.first > interaction.first]
        if not later:
            raise EgolakeError("No interaction follows this one on this day.")
        return self._company(interaction.first, later[0].last, [interaction, later[0]])

    def attend(self, interaction: Interaction, person_ids: Collection[str]) -> list[Label]:
        """These people were there, and nobody else whose face is known."""
        now, span = set(person_ids), (interaction.first, interaction.last)
        # Denying every known person would otherwise remove the interaction.
        labels = [] if now else self._company(*span, [interaction])
        for person_id in sorted(now ^ set(interaction.people)):
            [point] = points(largest(self.wearer.faces_of(person_id), ["person_id"])).to_numpy()
            labels.append(
                self._label("present", "yes" if person_id in now else "no", *span, *point)
            )
        if interaction.has_coded_count and (counted := interaction.n_people):
            # A head count may include people whose faces were never found.
            count = max(counted - max(len(interaction.people) - len(now), 0), len(now), 1)
            labels += [self._label("people", str(count), *span)] if count != counted else []
        return labels

    def track_faces(self, track_id: str) -> pd.DataFrame:
        faces = day_faces(self.wearer, self.day)
        if (faces := faces[faces["track_id"] == track_id]).empty:
            raise EgolakeError("That track is no longer in the lake.")
        return faces

    def on_faces(self, value: str, faces: pd.DataFrame, skip: Collection[str] = ()) -> list[Label]:
        """Whether these faces are interacting: one label for each window that is not skipped."""
        windows = self.wearer.of_day("track_windows", self.day)[["window_id", "face_ids"]]
        steps = windows[~windows["window_id"].isin(skip)].explode("face_ids")
        faces = largest(faces.merge(steps, left_on="face_id", right_on="face_ids"), ["window_id"])
        said = zip(faces["taken_at"], points(faces).to_dict("records"), strict=True)
        return [Label(self.wearer.id, "interacting", value, at, at, **point) for at, point in said]

    def _company(self, first: int, last: int, joined: Collection[Interaction]) -> list[Label]:
        """One interaction throughout, even across a gap, and apart from those not `joined`."""
        labels = [
            self._label("interacting", "yes", first, last),
            self._label("social_context", INTERACTING, first, last),
        ]
        if (inside := self.times.searchsorted(self.times.iloc[first], "right")) <= last:
            labels.append(self._label("split", "no", inside, last))
        moments, is_cut = self.results.moments, self.coded("split") == "yes"
        edges = [(at, first) for at in moments[moments < first][-1:]]
        edges += [(at, at) for at in moments[moments > last][:1]]
        for beside, start in edges:
            for it in self.results.interactions:
                if it.first <= beside <= it.last and (it not in joined or is_cut[start]):
                    value = "no" if it in joined else "yes"
                    labels.append(self._label("split", value, start, start))
        return labels

    def _touches(self, interaction: Interaction, first: int, last: int) -> bool:
        """Whether only unobserved photos, and no break in wear, lie between it and the span."""
        before, after = sorted([(interaction.first, interaction.last), (first, last)])
        moments, gap = self.results.moments, self.times.iloc[after[0]] - self.times.iloc[before[1]]
        is_near = gap.total_seconds() <= 60 * self.wearer.session.settings.summary.wear_gap_minutes
        return is_near and not ((moments > before[1]) & (moments < after[0])).any()

    def _details(self, interaction: Interaction) -> dict[str, str]:
        """Its category and head count, as far as a coder gave them."""
        details = {"category": str(interaction.category)} if interaction.has_coded_category else {}
        return details | (
            {"people": str(interaction.n_people)} if interaction.has_coded_count else {}
        )

    def _label(self, kind: str, value: str, first: int, last: int, *face: object) -> Label:
        return Label(self.wearer.id, kind, value, *self.times.iloc[[first, last]], *face)
