"""Groups a wearer's tracks into people, applies coders' corrections, and keeps the ids."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from egolake.core.boxes import BOX
from egolake.core.runs import seconds_of
from egolake.core.settings import Section
from egolake.core.step import Frames, Step, Work
from egolake.social.people.corrections import locate
from egolake.social.people.identify import TrackedFaces, identify
from egolake.social.people.neighbours import Neighbours
from egolake.social.people.person_ids import carry_over_ids, newly_absorbed
from egolake.social.series.tracks import is_clear
from egolake.social.thresholds import thresholds_for


class PeopleSettings(Section):
    """How a wearer's tracks are grouped into people."""

    dissimilarity: Literal["mean", "paper"] = "mean"
    """Between two face-sets: the mean distance of their faces, or the paper's gap of medians."""
    threshold: float | None = Field(default=None, gt=0, lt=2)
    """Dissimilarity within which face-sets are one person; by default set for the model."""
    find_portraits: bool = True
    """Whether a face that never changes is taken for a picture, and so is no contact."""


def run(work: Work) -> Frames:
    known, previous = work.tables["people"], work.tables["person_faces"]
    # After a crash between the two commits, `person_faces` can still hold a retired id.
    retired = known["person_id"][known["status"] == "retired"]
    previous = previous[~previous["person_id"].isin(retired)]
    people = dict.fromkeys([*known["person_id"], *previous["person_id"]], ("retired", 0))
    absorbed = {
        row.person_id: (row.own_face_id, row.joined_face_id)
        for row in known.dropna(subset="own_face_id").itertuples()
    }
    person_faces = pd.DataFrame()
    if not work.tables["track_faces"].empty:
        faces = (
            work.tables["track_faces"]
            .merge(work.tables["faces"], on="face_id")
            .sort_values(["taken_at", "face_id"], ignore_index=True)
        )
        faces["cluster"], statuses = _identify(faces, work)
        ids = carry_over_ids(work.participant_id, faces, previous, people, absorbed)
        for cluster, count in faces["cluster"].value_counts().items():
            people[ids[cluster]] = statuses[cluster], count
        person_faces = faces[["day", "track_id", "face_id", "photo_id", *BOX]].assign(
            person_id=faces["cluster"].map(ids)
        )
    absorbed |= newly_absorbed(person_faces, previous)
    face_ids = set(person_faces.get("face_id", ()))
    traces = {
        person_id: both
        for person_id, both in absorbed.items()
        if people[person_id][0] == "retired" and face_ids.issuperset(both)
    }
    rows = [(each, *people[each], *traces.get(each, (None, None))) for each in sorted(people)]
    columns = ["person_id", "status", "n_faces", "own_face_id", "joined_face_id"]
    return {"people": pd.DataFrame(rows, columns=columns), "person_faces": person_faces}


def _identify(faces: pd.DataFrame, work: Work) -> tuple[np.ndarray, dict[int, str]]:
    thresholds = thresholds_for(faces["identity_model"].unique())
    tracks, track_ids = pd.factorize(faces["track_id"])
    tracked = TrackedFaces(
        embeddings=np.stack(faces["embedding"].tolist()),
        appearances=np.stack(faces["appearance"].tolist()),
        tracks=tracks,
        frames=pd.factorize(faces["photo_id"])[0],
        seconds=seconds_of(faces["taken_at"]),
        is_clear=is_clear(faces["confidence"].to_numpy(), faces["yaw"].to_numpy()),
    )
    return identify(
        tracked,
        locate(work.tables["corrections"], faces),
        thresholds,
        dissimilarity=work.settings.dissimilarity,
        threshold=work.settings.threshold,
        portraits=work.settings.find_portraits,
        neighbours=_neighbours(work.tables["face_set_links"], track_ids),
    )


def _neighbours(links: pd.DataFrame, track_ids: pd.Index) -> Neighbours | None:
    if links.empty:
        return None
    links = links.set_index("track_id").loc[track_ids]
    nearest = track_ids.get_indexer(np.concatenate(links["neighbours"].tolist()))
    return Neighbours(nearest.reshape(len(links), -1), links["beyond"].to_numpy())


STEP = Step(
    name="people",
    version=2,
    grain="participant",
    reads={
        "track_faces": ("day", "track_id", "face_id", "taken_at"),
        "faces": (
            "face_id",
            "photo_id",
            *BOX,
            "confidence",
            "yaw",
            "embedding",
            "appearance",
            "identity_model",
        ),
        "face_set_links": ("track_id", "neighbours", "beyond"),
        "corrections": None,
        "people": ("person_id", "status", "own_face_id", "joined_face_id"),
        "person_faces": ("person_id", "face_id", "photo_id", *BOX),
    },
    writes=("people", "person_faces"),
    run=run,
    section="people",
)
