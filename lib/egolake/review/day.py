"""One wearer's day, as the grid and the timeline show and edit it."""

from collections.abc import Collection
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.review.cache import Cache
from egolake.review.frames import equal_runs, face_points, largest_faces, with_positions
from egolake.review.results import Interaction, day_results
from egolake.review.wearer import Wearer
from egolake.social.interactions.social_context import with_implied_labels
from egolake.study.labels.rows import Label
from egolake.study.labels.sampled import is_moment_label
from egolake.study.labels.spans import label_at, stretches


class Day:
    """A day's photos and labels, and the results that these give.

    Its arrays have an element for each photo, and `first` and `last` are positions in them.
    """

    def __init__(self, wearer: Wearer, day: date) -> None:
        self.wearer, self.date, self.photos = wearer, day, wearer.photos_on(day)
        self.times, self._cached = self.photos["taken_at"], Cache()
        self.is_usable = self.photos["is_usable"].to_numpy(bool)
        labels = wearer.labels
        if not wearer.session.is_blind:
            # They change no result, so the page must not draw them over the models' answers.
            labels = labels[~is_moment_label(labels, wearer.stored("sampled_moments", day=day))]
        self.labels = with_positions(labels, self.photos)
        self.results = day_results(wearer, day, self.labels)
        self.interactions = self.results.interactions

    def check_blinding(self, blind: bool | None = None) -> None:
        """`blind` says how the page was drawn. The day may have been sampled since."""
        if blind is False and self.wearer.session.is_blind:
            raise EgolakeError("This day is now in the sample, so it is coded blind; look again.")

    def check_version(self, version: str) -> None:
        if version != self.results.version:
            raise EgolakeError("This day's interactions were changed elsewhere; look again.")

    def stored(self, table: str, *columns: str) -> pd.DataFrame:
        return self.wearer.stored(table, columns or None, self.date)

    def coded(self, kind: str) -> np.ndarray:
        """What coders have said about each photo, or None."""
        return self._cached(kind, None, lambda: coded_values(self.times, self.labels, kind))

    def of_model(self, kind: str) -> np.ndarray:
        """The model's activity, or its answer to a question, for each photo."""
        if kind == "activity":
            rows = self.stored("activities", "photo_id", "model_activity")
        else:
            rows = self.stored("answers", "photo_id", "question", "model_answer")
            rows = rows[rows["question"] == kind].drop(columns="question")
        return rows.set_index("photo_id").reindex(self.photos.index).to_numpy(object)[:, 0]

    def interaction(self, interaction_id: str) -> Interaction:
        for interaction in self.interactions:
            if interaction.id == interaction_id:
                return interaction
        raise EgolakeError("That interaction is no longer there.")

    def within(self, *interactions: Interaction) -> np.ndarray:
        """Marks the photos of these interactions."""
        is_inside = np.zeros(len(self.photos), bool)
        for interaction in interactions:
            is_inside[interaction.photos] = True
        return is_inside

    @cached_property
    def faces(self) -> pd.DataFrame:
        """With each face's `position` among the photos, and whether it `is_partner` there."""
        faces = self.wearer.faces[self.wearer.faces["day"] == self.date]
        position = self.photos.index.get_indexer(faces["photo_id"])
        is_partner = np.zeros(len(faces), bool)
        for it in self.interactions:
            is_partner |= self.within(it)[position] & faces["person_id"].isin(it.people).to_numpy()
        return faces.assign(position=position, is_partner=is_partner)

    @cached_property
    def awaits_run(self) -> np.ndarray:
        """Marks the uncoded photos for which the models' answer is out of date.

        They show someone who was marked as not a person, or as real again, since the last run, or
        lie in an interaction with such a photo. Only a run can tell what the models say then.
        """
        faces = self.faces
        is_changed = (faces["status"] == "person") != (faces["stored_status"] == "person")
        is_stale = self.photos.index.isin(faces["photo_id"][is_changed])
        for first, last in self.results.of_models:
            is_stale[first : last + 1] = is_stale[first : last + 1].any()
        return is_stale & pd.isna(self.coded("interacting"))

    def span_label(self, kind: str, value: str, first: int, last: int, *face: object) -> Label:
        return Label(self.wearer.id, kind, value, *self.times.iloc[[first, last]], *face)

    def photo_labels(self, kind: str, value: str, chosen: np.ndarray) -> list[Label]:
        """Labels that cover the chosen photos, but no long gap between them."""
        return [
            Label(self.wearer.id, kind, value, times.iloc[0], times.iloc[-1])
            for is_chosen, first, last in equal_runs(chosen)
            if is_chosen
            for times in stretches(self.times.iloc[first : last + 1])
        ]

    def face_labels(
        self, value: str, faces: pd.DataFrame, skipped: Collection[str] = ()
    ) -> list[Label]:
        """Whether these faces are interacting: one label for each window that is not skipped."""
        windows = self.stored("track_windows", "window_id", "face_ids").explode("face_ids")
        windows = windows[~windows["window_id"].isin(skipped)]
        faces = faces.merge(windows, left_on="face_id", right_on="face_ids")
        faces = largest_faces(faces, "window_id")
        points = zip(faces["position"], face_points(faces).to_numpy(), strict=True)
        return [self.span_label("interacting", value, at, at, *point) for at, point in points]


def current_day(wearer: Wearer, day: date) -> Day:
    """Cached until the labels change."""
    return wearer.cached("day", (day, wearer.lake.version("labels")), lambda: Day(wearer, day))


def coded_values(times: pd.Series, labels: pd.DataFrame, kind: str) -> np.ndarray:
    """What coders have said about each of the sorted times, or None. Face labels are ignored."""
    labels = with_implied_labels(labels) if kind == "interacting" else labels
    return label_at(times, labels[(labels["kind"] == kind) & labels["point_x"].isna()]).to_numpy()
