"""A day's interactions as the next run will have them, computed by the nightly job's own step."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.step import Work
from egolake.nightly.running.step_inputs import Reader, frame_reader, read_inputs
from egolake.review.wearer import Wearer, placed
from egolake.social.interactions.social_context import INTERACTING, with_implied_labels
from egolake.social.interactions.step import STEP
from egolake.study.labels.sampled import is_moment_label
from egolake.study.labels.spans import label_at

NOT_INTERACTING = "not_interacting"
"""Stands for a social context where a coder has said only that there was no interaction."""


@dataclass(frozen=True)
class Interaction:
    """One interaction of the day. `first` and `last` are positions among the day's photos."""

    id: str
    first: int
    last: int
    source: str
    category: str | None
    """None, like `n_people`, if no coder has given it and the models' answer may not be shown."""
    n_people: int | None
    has_coded_category: bool
    has_coded_count: bool
    people: tuple[str, ...]
    formal_probability: float

    @property
    def photos(self) -> slice:
        return slice(self.first, self.last + 1)


@dataclass(frozen=True)
class DayResults:
    """What the models and the labels together say about one day."""

    interactions: list[Interaction]
    """In order of time."""
    moments: np.ndarray
    """Positions of the photos that count as observed."""
    of_models: list[tuple[int, int]]
    """The first and last photo of each interaction that the models found."""
    contexts: np.ndarray
    """Each photo's social context. None if it is not observed, or if the coder is blind."""

    @property
    def version(self) -> str:
        """An edit names the version that the coder saw, and is refused if that is out of date."""
        shown = [
            (it.first, it.last, it.category, it.n_people, it.people) for it in self.interactions
        ]
        return digest(shown, self.contexts.tolist())


def day_labels(wearer: Wearer, day: date) -> pd.DataFrame:
    """The labels that cover a photo of the day, with the positions of their `first` and `last`."""

    def make() -> pd.DataFrame:
        labels = wearer.labels
        if not wearer.session.is_blind and len(labels):
            # They change no result, so the page must not draw them over the models' answers.
            labels = labels[~is_moment_label(labels, wearer.of_day("sampled_moments", day))]
        return placed(labels, wearer.photos_on(day))

    return wearer.keep("day labels", (day, wearer.lake.version("labels")), make)


def coded_values(times: pd.Series, labels: pd.DataFrame, kind: str) -> np.ndarray:
    """What coders have said about each of the sorted times, or None. Face labels are ignored."""
    labels = with_implied_labels(labels) if kind == "interacting" else labels
    return label_at(times, labels[(labels["kind"] == kind) & labels["point_x"].isna()]).to_numpy()


def coded_contexts(times: pd.Series, labels: pd.DataFrame) -> np.ndarray:
    """The social context that coders have given each of the times, NOT_INTERACTING or None."""
    company, context = (coded_values(times, labels, k) for k in ("interacting", "social_context"))
    context = np.where(pd.isna(context) | (context == INTERACTING), NOT_INTERACTING, context)
    return np.where(pd.isna(company), company, np.where(company == "yes", INTERACTING, context))


def day_results(wearer: Wearer, day: date) -> DayResults:
    key = day, wearer.lake.version("labels")
    return wearer.keep("results", key, lambda: results_with(wearer, day, day_labels(wearer, day)))


def results_with(wearer: Wearer, day: date, labels: pd.DataFrame) -> DayResults:
    """The results that these labels would give. They need not be stored."""
    photos = wearer.photos_on(day)
    contexts = np.full(len(photos), None, object)
    nothing = DayResults([], np.empty(0, int), [], contexts)
    if not photos["is_usable"].any():
        return nothing
    section, others = wearer.session.settings.summary, _reader(wearer, day)
    read = frame_reader({"labels": labels[wearer.labels.columns]}, others)
    found = STEP.run(Work(wearer.id, day, read_inputs(STEP, section, read, day), section))
    if found["moments"].empty:
        return nothing
    people = found["encounters"].groupby("interaction_id")["person_id"].agg(tuple)
    moments = photos.index.get_indexer(found["moments"]["photo_id"])
    interactions, shows_models = [], not wearer.session.is_blind
    for row in placed(found["interactions"], photos).itertuples():
        is_category_coded = row.category_source == "coder"
        is_count_coded = row.n_people_source == "coder"
        interactions.append(
            Interaction(
                id=row.interaction_id,
                first=row.first,
                last=row.last,
                source=row.source,
                category=row.category if shows_models or is_category_coded else None,
                n_people=int(row.n_people) if shows_models or is_count_coded else None,
                has_coded_category=is_category_coded,
                has_coded_count=is_count_coded,
                people=people.get(row.interaction_id, ()),
                formal_probability=row.formal_probability,
            )
        )
    if shows_models:
        contexts[moments] = found["moments"]["social_context"]
    models = placed(found["model_interactions"], photos)
    of_models = list(zip(models["first"], models["last"], strict=True))
    return DayResults(interactions, moments, of_models, contexts)


def awaiting_run(wearer: Wearer, day: date) -> np.ndarray:
    """Marks the uncoded photos for which the models' answer is out of date.

    They show someone who was marked as not a person, or as real again, since the last run, or
    lie in an interaction with such a photo. Only a run can tell what the models say then.
    """
    photos, faces = wearer.photos_on(day), wearer.faces
    is_changed = (faces["status"] == "person") != (faces["stored_status"] == "person")
    is_stale = photos.index.isin(faces["photo_id"][is_changed])
    for first, last in day_results(wearer, day).of_models:
        is_stale[first : last + 1] = is_stale[first : last + 1].any()
    company = coded_values(photos["taken_at"], day_labels(wearer, day), "interacting")
    return is_stale & pd.isna(company)


def _reader(wearer: Wearer, day: date) -> Reader:
    """The step's inputs as this coder may see them, with exclusions and corrections applied."""

    def stored(
        table: str, columns: Sequence[str] | None = None, days: Collection[date] | None = None
    ) -> pd.DataFrame:
        return wearer.of_day(table, day, None if columns is None else list(columns))

    photos, faces = wearer.photos_on(day).reset_index(), wearer.faces
    partners = stored("partner_faces")
    real_faces = faces["face_id"][faces["status"] == "person"]
    frames = {
        "photos": photos,
        "files": wearer.files,
        "person_faces": faces,
        # A label can name someone by a face on another day.
        "labelled_faces": faces.drop(columns="day"),
        "partner_faces": partners[partners["face_id"].isin(real_faces)],
    }
    return frame_reader(frames, stored)
