"""Finds each face-set's neighbours for a wearer who has thousands, shared among tasks."""

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.social.people.dissimilarity import set_means
from egolake.social.people.identify import face_sets
from egolake.social.people.neighbours import find_neighbours
from egolake.social.series.tracks import is_clear
from egolake.social.thresholds import thresholds_for

MIN_TRACKS = 2_000
"""Fewer are clustered faster than their neighbours are stored."""


def run(work: Work) -> Frames:
    sightings = work.tables["track_faces"].dropna(subset="face_id")
    if work.settings.dissimilarity != "mean" or sightings["track_id"].nunique() < MIN_TRACKS:
        return {"face_set_links": pd.DataFrame()}
    faces = sightings.merge(work.tables["faces"], on="face_id")
    thresholds_for(faces["identity_model"])  # Refuses embeddings of two models.
    tracks, track_ids = pd.factorize(faces["track_id"].to_numpy())
    sets = face_sets(tracks, is_clear(faces["confidence"].to_numpy(), faces["yaw"].to_numpy()))
    means = set_means(np.stack(faces["embedding"].tolist()), sets)
    own = np.arange(work.part, len(means), work.parts)
    nearest, beyond = find_neighbours(means, own)
    links = {"track_id": track_ids[own], "neighbours": track_ids[nearest].tolist()}
    return {"face_set_links": pd.DataFrame(links).assign(beyond=beyond)}


STEP = Step(
    name="links",
    version=1,
    grain="participant",
    reads={
        "track_faces": ("track_id", "face_id"),
        "faces": ("face_id", "confidence", "yaw", "embedding", "identity_model"),
    },
    writes=("face_set_links",),
    run=run,
    section="people",
    photos_per_part=100_000,
)
