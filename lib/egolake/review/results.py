"""A day's interactions as the next run will have them, worked out by the night's own step."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.step import Frames, Work
from egolake.review.wearer import Wearer, placed
from egolake.social.interactions.step import STEP
from egolake.study.labels.spans import label_at


@dataclass(frozen=True)
class Interaction:
    id: str
    first: int
    last: int
    """Positions among the day's photos."""
    source: str
    category: str | None
    """None where neither a model nor a coder has said, and so is `n_people`."""
    n_people: int | None
    people: tuple[str, ...]
    formal_probability: float


@dataclass(frozen=True)
class DayResults:
    interactions: list[Interaction]
    """In order of time."""
    moments: np.ndarray
    """Positions of the photos that count as observed."""
    of_models: list[tuple[int, int]]
    """The first and last photo of each interaction that the models found."""

    @property
    def version(self) -> str:
        """By which an edit is refused if the coder was looking at something else."""
        return digest([(it.first, it.last, it.category, it.n_people) for it in self.interactions])


def day_results(wearer: Wearer, day: date) -> DayResults:
    key = day, wearer.lake.version("labels")
    return wearer.keep("results", key, lambda: _results(wearer, day))


def _results(wearer: Wearer, day: date) -> DayResults:
    photos = wearer.photos_on(day)
    labels = wearer.labels[wearer.labels["kind"].isin(STEP.kinds(None))]
    labels = placed(labels, photos)[labels.columns]
    if not photos["is_usable"].any():
        return DayResults([], np.empty(0, int), [])
    tables = {**wearer.keep("inputs", day, lambda: _inputs(wearer, day)), "labels": labels}
    found = STEP.run(Work(wearer.id, None, tables, wearer.sitting.settings.summary))
    if found["moments"].empty:
        return DayResults([], np.empty(0, int), [])
    people = found["encounters"].groupby("interaction_id")["person_id"].agg(tuple)
    is_said = {
        kind: label_at(photos["taken_at"], labels[labels["kind"] == kind]).notna().to_numpy()
        for kind in ("category", "people")
    }
    interactions = []
    for row in placed(found["interactions"], photos).itertuples():
        span = slice(row.first, row.last + 1)
        has_category = pd.notna(row.formal_probability) or is_said["category"][span].any()
        has_count = pd.notna(row.company_version) or is_said["people"][span].any()
        interactions.append(
            Interaction(
                id=row.interaction_id,
                first=row.first,
                last=row.last,
                source=row.source,
                category=row.category if has_category else None,
                n_people=int(row.n_people) if has_count else None,
                people=people.get(row.interaction_id, ()),
                formal_probability=row.formal_probability,
            )
        )
    models = placed(found["model_interactions"], photos)
    return DayResults(
        interactions,
        photos.index.get_indexer(found["moments"]["photo_id"]),
        list(zip(models["first"], models["last"], strict=True)),
    )


def _inputs(wearer: Wearer, day: date) -> Frames:
    photos = wearer.photos_on(day).reset_index()
    # A label can name someone by a face on another day.
    own = {"photos": photos, "person_faces": wearer.faces, "files": wearer.files, "labels": None}
    tables = {
        table: own[table] if table in own else wearer.read(table, day, columns)
        for table, columns in STEP.reads.items()
    }
    if tables["company"].empty:
        # The coder is blind, or the lake has not been run since an upgrade.
        stored = wearer.read("interactions", day).assign(value=True, entered_at=0)
        in_company = label_at(photos["taken_at"], stored).notna()
        tables["company"] = photos[["photo_id"]].assign(in_company=in_company, model_version=np.nan)
    return tables
