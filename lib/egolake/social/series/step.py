"""Cuts a day into events, tracks its faces, and cuts both into windows for the LSTMs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.digest import digest
from egolake.core.runs import groups_of, seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.social.series.events import segment
from egolake.social.series.tracks import Sightings, find_tracks
from egolake.social.series.windows import sighted_windows, track_windows
from egolake.social.thresholds import thresholds_for
from egolake.vision.expression import EXPRESSIONS

SIGNALS = ("distance_cm", "yaw", "pitch", "roll")
WRITES = ("events", "track_faces", "track_windows", "event_windows")


def run(work: Work) -> Frames:
    photos = work.tables["photos"].merge(work.tables["scenes"], on="photo_id")
    if photos.empty:
        return dict.fromkeys(WRITES, pd.DataFrame())
    photos = photos.sort_values(["taken_at", "photo_id"], ignore_index=True)
    settings, seconds = work.settings, seconds_of(photos["taken_at"])
    gap = settings.event_gap_minutes * 60
    events = segment(seconds, photos["features"].to_numpy(), gap, settings.event_change)
    ids = [digest(work.participant_id, "event", photos["photo_id"].iat[own[0]]) for own in events]
    photos["event_id"] = np.repeat(ids, [len(own) for own in events])
    rows = _spans(photos, events, "event_id").assign(n_photos=[len(own) for own in events])
    found = dict.fromkeys(WRITES, pd.DataFrame()) | {"events": rows}
    # Tracks run on across events: a change of scene says nothing about who is there.
    if len(faces := _tracked_faces(photos, work)):
        found["event_windows"] = _event_windows(photos, events, faces, settings.window_photos)
        found["track_faces"], found["track_windows"] = _tracks(
            photos, faces, settings.window_photos
        )
    return found


def _tracked_faces(photos: pd.DataFrame, work: Work) -> pd.DataFrame:
    """The faces that are in a track, in order, with their `track_id` and their `photo`'s number."""
    faces = work.tables["faces"].merge(photos[["photo_id", "taken_at"]].reset_index(names="photo"))
    if faces.empty:
        return faces
    faces = faces.sort_values(["photo", "face_id"], ignore_index=True)
    threshold = work.settings.track_threshold or thresholds_for(faces["identity_model"]).track
    ids = np.full(len(faces), None)
    for own in find_tracks(Sightings(faces), threshold, work.settings.track_absence_minutes * 60):
        ids[own] = digest(work.participant_id, "track", faces["face_id"].iat[own[0]])
    return faces.assign(track_id=ids).dropna(subset="track_id")


def _event_windows(
    photos: pd.DataFrame, events: Sequence[np.ndarray], faces: pd.DataFrame, size: int
) -> pd.DataFrame:
    """With each photo's scene features, and the mean expression probabilities of its faces."""
    counts = np.bincount(faces["photo"], minlength=len(photos))
    sums = np.zeros((len(photos), len(EXPRESSIONS)))
    np.add.at(sums, faces["photo"].to_numpy(), _expressions(faces))
    means = (sums / np.where(counts, counts, np.nan)[:, None]).astype(np.float32)
    scenes = photos["features"].to_numpy()
    windows = [own[steps] for own in events for steps in sighted_windows(counts[own] > 0, size)]
    return _windows(photos, windows, "event_id").assign(
        scene=[np.concatenate(scenes[own]) for own in windows],
        expressions=[means[own].ravel() for own in windows],
    )


def _tracks(
    photos: pd.DataFrame, faces: pd.DataFrame, size: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A step for every photo in a track's span, with no face where it is occluded; and windows."""
    chances = _expressions(faces)
    faces = faces[["track_id", "photo", "face_id", *SIGNALS]].assign(
        expression=np.where(np.isnan(chances[:, 0]), np.nan, chances.argmax(axis=1) + 1)
    )
    spans = faces.groupby("track_id")["photo"].agg(lambda own: range(own.min(), own.max() + 1))
    steps = spans.explode().astype(int).reset_index().merge(faces, how="left")
    steps = steps.join(photos[["photo_id", "taken_at", "event_id"]], on="photo")
    series = {name: steps[name].to_numpy(np.float32) for name in (*SIGNALS, "expression")}
    series["face_ids"] = steps["face_id"].to_numpy(object, na_value=None)
    windows = [
        track[window]
        for track in groups_of(pd.factorize(steps["track_id"])[0])
        for window in track_windows(series["distance_cm"][track], size)
    ]
    rows = _windows(steps, windows, "track_id").assign(
        **{name: [values[own] for own in windows] for name, values in series.items()}
    )
    return steps[["track_id", "event_id", "photo_id", "taken_at", "face_id"]], rows


def _expressions(faces: pd.DataFrame) -> np.ndarray:
    """[faces, expressions]. NaN where expressions were switched off."""
    unknown, cells = np.full(len(EXPRESSIONS), np.nan), faces["expression_probabilities"]
    return np.array([cell if np.ndim(cell) else unknown for cell in cells], np.float32)


def _spans(steps: pd.DataFrame, runs: Sequence[np.ndarray], owner: str) -> pd.DataFrame:
    """For each run of steps, its start and end, and its value of the column `owner`."""
    first, last = (steps.iloc[[own[end] for own in runs]].reset_index() for end in (0, -1))
    return first[[owner]].assign(started_at=first["taken_at"], ended_at=last["taken_at"])


def _windows(steps: pd.DataFrame, windows: Sequence[np.ndarray], owner: str) -> pd.DataFrame:
    rows, photo_ids = _spans(steps, windows, owner), steps["photo_id"].to_numpy()
    return rows.assign(
        window_id=list(map(digest, rows[owner], (photo_ids[own[0]] for own in windows))),
        photo_ids=[photo_ids[own] for own in windows],
    )


STEP = Step(
    name="series",
    version=1,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at"),
        "scenes": ("photo_id", "features"),
        "faces": (
            "photo_id",
            "face_id",
            "confidence",
            *BOX,
            *SIGNALS,
            "expression_probabilities",
            "embedding",
            "identity_model",
        ),
    },
    writes=WRITES,
    run=run,
    section="series",
)
