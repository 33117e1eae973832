"""How much each face says that its owner is with the wearer."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.core.step import Frames
from egolake.social.people.corrections import individuals
from egolake.social.series.tracks import CLEAR_YAW, is_clear
from egolake.social.thresholds import thresholds_for

READS = {
    "faces": ("face_id", "photo_id", "confidence", "yaw", "embedding", "identity_model"),
    "person_faces": ("face_id", "person_id", "face_set_id", "track_id", "status"),
    "track_windows": ("window_id", "face_ids"),
    "track_scores": ("window_id", "probability"),
}
AGAIN_SECONDS = 40, 30 * 60
"""A face recurs when its like is seen this much earlier or later; sooner is the same glimpse."""
SURE, UNSURE = 0.8, 1.1
"""Shares of the tracking threshold within which a like is surely, and hardly, the same person."""
COMPARED = 256
"""Faces on either side among which a like is sought, which keeps the work linear."""
PICTURED = 0.4, 0.8
"""From this belief in a screen or mirror a face counts for less, and from that for nothing."""


def weighed_faces(photos: pd.DataFrame, tables: Frames) -> pd.DataFrame:
    """The faces in these photos, which have their surroundings, in order of time.

    `live` is 0 for a picture, `engaged` is the detection model's score, `again` says that the
    person recurs, and `stranger` that a face is clear enough to be known and yet does not.
    """
    scores = tables["track_windows"].merge(tables["track_scores"]).explode("face_ids")
    known = tables["person_faces"].dropna(subset="track_id")
    known = known[known["status"].fillna("person") == "person"]
    faces = (
        tables["faces"][list(READS["faces"])]
        .merge(photos[["day", "photo_id", "taken_at", "screen", "mirror"]])
        .merge(known[["face_id"]].assign(person_id=individuals(known)))
        .sort_values(["taken_at", "face_id"], ignore_index=True)
    )
    clear = is_clear(faces["confidence"].to_numpy(), faces["yaw"].to_numpy())
    again = _recurrence(faces, clear) if len(faces) else np.zeros(0)
    pictured = (faces["screen"] + faces["mirror"]).astype(float).fillna(0)
    engaged = faces["face_id"].map(scores.groupby("face_ids")["probability"].max())
    # Someone who is never seen clearly may be sitting with their back to the wearer.
    has_faced = pd.Series(clear).groupby([faces["day"], faces["person_id"]]).transform("any")
    return faces[["day", "photo_id", "face_id", "person_id"]].assign(
        live=np.interp(pictured, PICTURED, [1, 0]),
        engaged=engaged.astype(float).fillna(0) * has_faced.astype(float),
        again=again,
        is_turned_away=~has_faced.astype(bool) & (faces["yaw"].abs() > CLEAR_YAW),
        stranger=(1 - again) * clear,
    )


def partners(faces: pd.DataFrame) -> pd.DataFrame:
    """Of the weighed faces, those that may be counted among an interaction's people."""
    live = faces[faces["live"] >= 0.5]
    return live[["day", "face_id"]].assign(is_engaged=live["engaged"] >= 0.5)


def _recurrence(faces: pd.DataFrame, clear: np.ndarray) -> np.ndarray:
    """One of a pair must be clear, since all profiles and backs of heads look alike."""
    embeddings, seconds = np.stack(faces["embedding"].tolist()), seconds_of(faces["taken_at"])
    nearest = np.empty(len(faces))
    for first in range(0, len(faces), COMPARED):
        own = slice(first, first + COMPARED)
        around = slice(max(first - COMPARED, 0), first + 2 * COMPARED)
        apart = np.abs(seconds[own, None] - seconds[around])
        distances = 1 - embeddings[own] @ embeddings[around].T
        is_later = (apart >= AGAIN_SECONDS[0]) & (apart <= AGAIN_SECONDS[1])
        nearest[own] = np.where(is_later & (clear[own, None] | clear[around]), distances, 2).min(
            axis=1
        )
    threshold = thresholds_for(faces["identity_model"]).track
    return np.interp(nearest / threshold, [SURE, UNSURE], [1, 0])
