"""A day's interactions as the next run will have them, computed by the nightly job's own steps."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.step import Frames, Work
from egolake.nightly.running.step_inputs import frame_reader, read_inputs
from egolake.review.frames import with_positions
from egolake.review.wearer import Wearer
from egolake.social.interactions.labelled_faces import STEP as LABELLED_FACES
from egolake.social.interactions.step import STEP as SUMMARY

DETAILS = {"category": "category", "people": "n_people"}
"""The kinds of label that describe a whole interaction, with their columns of `interactions`."""


@dataclass(frozen=True)
class Interaction:
    """One interaction of the day. `first` and `last` are positions among the day's photos."""

    id: str
    first: int
    last: int
    source: str
    details: dict[str, str]
    """Its category and head count, by kind of label, as far as they may be shown."""
    coded: dict[str, str]
    """Those of the details that a coder gave."""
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
    observed: np.ndarray
    """Positions of the photos that count as observed."""
    of_models: list[tuple[int, int]]
    """The first and last photo of each interaction that the models found."""
    contexts: np.ndarray
    """Each photo's social context. None if it is not observed, or if the coder is blind."""

    @property
    def version(self) -> str:
        """An edit names the version that the coder saw, and is refused if that is out of date."""
        shown = [(it.first, it.last, it.details, it.people) for it in self.interactions]
        return digest(shown, self.contexts.tolist())


def day_results(wearer: Wearer, day: date, labels: pd.DataFrame) -> DayResults:
    """The results that these labels would give. They need not be stored."""
    photos, found = wearer.photos_on(day), _run_steps(wearer, day, labels)
    contexts, is_blind = np.full(len(photos), None, object), wearer.session.is_blind
    if found["moments"].empty:
        return DayResults([], np.empty(0, int), [], contexts)
    people = found["encounters"].groupby("interaction_id")["person_id"].agg(tuple)
    interactions, rows = [], found["interactions"].astype({"n_people": int})
    for row in with_positions(rows, photos).to_dict("records"):
        details = {kind: str(row[column]) for kind, column in DETAILS.items()}
        coded = {k: value for k, value in details.items() if row[f"{DETAILS[k]}_source"] == "coder"}
        interactions.append(
            Interaction(
                id=row["interaction_id"],
                first=row["first"],
                last=row["last"],
                source=row["source"],
                details=coded if is_blind else details,
                coded=coded,
                people=people.get(row["interaction_id"], ()),
                formal_probability=row["formal_probability"],
            )
        )
    observed = photos.index.get_indexer(found["moments"]["photo_id"])
    if not is_blind:
        contexts[observed] = found["moments"]["social_context"]
    models = with_positions(found["model_interactions"], photos)
    of_models = list(zip(models["first"], models["last"], strict=True))
    return DayResults(interactions, observed, of_models, contexts)


def _run_steps(wearer: Wearer, day: date, labels: pd.DataFrame) -> Frames:
    """On the tables as this coder may see them, with exclusions and corrections applied."""
    faces, partners = wearer.faces, wearer.stored("partner_faces", day=day)
    real_faces = faces["face_id"][faces["status"] == "person"]
    corrected = {
        "labels": labels[wearer.labels.columns],
        "photos": wearer.photos_on(day).reset_index(),
        "person_faces": faces,
        "partner_faces": partners[partners["face_id"].isin(real_faces)],
        "files": wearer.files,
    }
    read = frame_reader(
        corrected, lambda table, columns=None, days=None: wearer.stored(table, columns, day)
    )
    labelled = LABELLED_FACES.run(Work(wearer.id, tables=read_inputs(LABELLED_FACES, None, read)))
    section = wearer.settings.summary
    tables = read_inputs(SUMMARY, section, frame_reader(labelled, read), day)
    return SUMMARY.run(Work(wearer.id, day, tables, section))
