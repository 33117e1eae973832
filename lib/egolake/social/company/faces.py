"""Scores each face as evidence that its owner is with the wearer."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.core.step import Frames
from egolake.social.people.person_faces import individuals
from egolake.social.series.tracks import is_clear
from egolake.social.thresholds import thresholds_for

READS = {
    "faces": ("face_id", "photo_id", "confidence", "yaw", "embedding", "identity_model"),
    "person_faces": ("face_id", "person_id", "face_set_id", "track_id", "status"),
    "track_windows": ("window_id", "face_ids"),
    "track_scores": ("window_id", "probability"),
}
RECURS_AFTER_SECONDS = 40, 30 * 60
"""A face recurs when a matching face is seen this much earlier or later. A sooner match may be
the same passer-by."""
MATCH_DISTANCE = 0.8, 1.1
"""A match's weight falls from 1 to 0 over this range, in units of the tracking threshold."""
COMPARED = 256
"""The number of neighbouring faces searched for a match, which keeps the work linear."""
CROWD_WINDOW, CROWD_SHARE = "8min", (0.25, 0.5)
"""Among many strangers some faces match by chance. A match's weight falls from 1 to 0 as the share
of clear faces that do not recur rises through this range."""
SCREEN_OR_MIRROR = 0.3, 0.6
"""A face's weight falls from 1 to 0 as the probability of a screen or mirror crosses this range."""
MIN_IN_PERSON = 0.5
"""A face with less weight than this is neither a partner nor part of a head count."""


def in_person(surroundings: pd.DataFrame) -> np.ndarray:
    """For each row, the weight of a face in that photo. It is 1 without the image-text model."""
    pictured = (surroundings["screen"] + surroundings["mirror"]).astype(float).fillna(0)
    return np.interp(pictured, SCREEN_OR_MIRROR, [1, 0])


def scored_faces(photos: pd.DataFrame, tables: Frames) -> pd.DataFrame:
    """The faces in order of time. `photos` have their columns of `surroundings`.

    `in_person` is 0 on a screen or in a mirror, `engaged` is the detection model's score, and
    `recurs` is 1 if the person is seen again.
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
    clear = is_clear(faces)
    recurs = _recurrence(faces, clear) if len(faces) else np.zeros(0)
    engaged = faces["face_id"].map(scores.groupby("face_ids")["probability"].max())
    # Someone who is never seen clearly may be sitting with their back to the wearer.
    has_faced = pd.Series(clear).groupby([faces["day"], faces["person_id"]]).transform("any")
    return faces[["day", "photo_id", "face_id", "person_id"]].assign(
        in_person=in_person(faces),
        engaged=engaged.astype(float).fillna(0) * has_faced.astype(float),
        recurs=recurs * _outside_crowds(faces["taken_at"], (1 - recurs) * clear),
    )


def partners(faces: pd.DataFrame) -> pd.DataFrame:
    """Of the scored faces, those that may be counted among an interaction's people."""
    faces = faces[faces["in_person"] >= MIN_IN_PERSON]
    return faces[["day", "face_id"]].assign(is_engaged=faces["engaged"] >= 0.5)


def _outside_crowds(times: pd.Series, is_stranger: np.ndarray) -> np.ndarray:
    near = pd.Series(is_stranger, pd.DatetimeIndex(times)).rolling(CROWD_WINDOW, center=True)
    return np.interp(near.sum() / (near.count() + 1), CROWD_SHARE, [1, 0])


def _recurrence(faces: pd.DataFrame, clear: np.ndarray) -> np.ndarray:
    """One of a pair must be clear, since all profiles and backs of heads look alike."""
    embeddings, seconds = np.stack(faces["embedding"].tolist()), seconds_of(faces["taken_at"])
    nearest = np.empty(len(faces))
    for first in range(0, len(faces), COMPARED):
        own = slice(first, first + COMPARED)
        around = slice(max(first - COMPARED, 0), first + 2 * COMPARED)
        apart = np.abs(seconds[own, None] - seconds[around])
        distances = 1 - embeddings[own] @ embeddings[around].T
        in_range = (apart >= RECURS_AFTER_SECONDS[0]) & (apart <= RECURS_AFTER_SECONDS[1])
        may_match = in_range & (clear[own, None] | clear[around])
        nearest[own] = np.where(may_match, distances, 2).min(axis=1)
    threshold = thresholds_for(faces["identity_model"]).track
    return np.interp(nearest / threshold, MATCH_DISTANCE, [1, 0])
