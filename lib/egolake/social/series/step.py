"""Cuts a day into events, tracks its faces, and cuts both into windows for the LSTMs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.digest import digest
from egolake.core.runs import seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.social.series.events import segment
from egolake.social.series.settings import SeriesSettings
from egolake.social.series.tracks import Sightings, find_tracks, is_clear
from egolake.social.series.windows import sighted_windows, track_windows
from egolake.social.thresholds import thresholds_for
from egolake.vision.expression import EXPRESSIONS

SIGNALS = ("distance_cm", "yaw", "pitch", "roll")
OCCLUDED = -1
WRITES = ("events", "track_faces", "track_windows", "event_windows")

Row = dict[str, Any]


def run(work: Work) -> Frames:
    rows: dict[str, list[Row]] = {table: [] for table in WRITES}
    if not work.tables["scenes"].empty:
        for table, row in _Day(work).rows():
            rows[table].append(row)
    return {table: pd.DataFrame(rows[table]) for table in WRITES}


class _Day:
    """A day's usable photos and their faces, both in order of time and known by position."""

    def __init__(self, work: Work) -> None:
        self.participant_id = work.participant_id
        self.settings: SeriesSettings = work.settings
        photos = work.tables["photos"].merge(work.tables["scenes"], on="photo_id")
        photos = photos.sort_values(["taken_at", "photo_id"])
        self.photo_ids = photos["photo_id"].to_numpy()
        self.times = photos["taken_at"].tolist()
        self.seconds = seconds_of(photos["taken_at"])
        # One array for each photo. Stacked, they would be a second copy of the largest input.
        self.scenes = photos["features"].to_numpy()

        faces = work.tables["faces"]
        photo_of = pd.Index(self.photo_ids).get_indexer(faces["photo_id"])
        self.faces = faces = faces.assign(photo=photo_of).sort_values(["photo", "face_id"])
        self.photo_of = faces["photo"].to_numpy()
        # These arrays end with an empty entry, which the position OCCLUDED selects.
        self.face_ids = np.array([*faces["face_id"], None])
        unknown = np.full(len(EXPRESSIONS), np.nan)
        self.expressions = np.array(
            [unknown if cell is None else cell for cell in faces["expression_probabilities"]],
            np.float32,
        ).reshape(-1, len(EXPRESSIONS))
        likeliest = self.expressions.argmax(axis=1) + 1
        signals = {name: faces[name].to_numpy(float) for name in SIGNALS}
        signals["expression"] = np.where(np.isnan(self.expressions[:, 0]), np.nan, likeliest)
        self.signals = {
            name: np.append(values, np.nan).astype(np.float32) for name, values in signals.items()
        }

    def rows(self) -> Iterator[tuple[str, Row]]:
        # Tracks run on across events: a change of scene says nothing about who is there.
        tracks = self._tracks()
        is_tracked = np.zeros(len(self.photo_of), bool)
        for track in tracks:
            is_tracked[track] = True
        counts, expressions = self._mean_expressions(is_tracked)
        event_ids = np.empty(len(self.photo_ids), object)
        gap = self.settings.event_gap_minutes * 60
        for event in segment(self.seconds, self.scenes, gap, self.settings.event_change):
            event_ids[event] = event_id = digest(
                self.participant_id, "event", self.photo_ids[event[0]]
            )
            yield "events", {"event_id": event_id, "n_photos": len(event), **self._span(event)}
            for steps in sighted_windows(counts[event] > 0, self.settings.window_photos):
                row = self._window(event_id, event[steps]) | {"event_id": event_id}
                row |= {"scene": np.concatenate(self.scenes[event[steps]])}
                yield "event_windows", row | {"expressions": expressions[event[steps]].ravel()}
        for track in tracks:
            yield from self._track_rows(track, event_ids)

    def _span(self, photos: np.ndarray) -> Row:
        return {"started_at": self.times[photos[0]], "ended_at": self.times[photos[-1]]}

    def _window(self, owner_id: str, photos: np.ndarray) -> Row:
        return {
            "window_id": digest(owner_id, self.photo_ids[photos[0]]),
            "photo_ids": self.photo_ids[photos].tolist(),
            **self._span(photos),
        }

    def _tracks(self) -> list[np.ndarray]:
        faces = self.faces
        if faces.empty:
            return []
        sightings = Sightings(
            photo_of=self.photo_of,
            seconds=self.seconds[self.photo_of],
            embeddings=np.stack(faces["embedding"].tolist()),
            boxes=faces[BOX].to_numpy(float),
            confidence=faces["confidence"].to_numpy(),
            is_clear=is_clear(faces["confidence"].to_numpy(), faces["yaw"].to_numpy()),
        )
        threshold = self.settings.track_threshold or thresholds_for(faces["identity_model"]).track
        return find_tracks(sightings, threshold, self.settings.track_absence_minutes * 60)

    def _track_rows(self, track: np.ndarray, event_ids: np.ndarray) -> Iterator[tuple[str, Row]]:
        track_id = digest(self.participant_id, "track", self.face_ids[track[0]])
        photos = np.arange(self.photo_of[track[0]], self.photo_of[track[-1]] + 1)
        faces = np.full(len(photos), OCCLUDED)
        faces[self.photo_of[track] - photos[0]] = track
        for photo, face in zip(photos, faces, strict=True):
            row = {"photo_id": self.photo_ids[photo], "taken_at": self.times[photo]}
            row |= {"event_id": event_ids[photo], "face_id": self.face_ids[face]}
            yield "track_faces", row | {"track_id": track_id}
        for steps in track_windows(self.signals["distance_cm"][faces], self.settings.window_photos):
            row = self._window(track_id, photos[steps])
            row |= {"track_id": track_id, "face_ids": self.face_ids[faces[steps]].tolist()}
            row |= {name: values[faces[steps]] for name, values in self.signals.items()}
            yield "track_windows", row

    def _mean_expressions(self, is_tracked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each photo, the number of tracked faces and their mean probabilities."""
        counts = np.bincount(self.photo_of[is_tracked], minlength=len(self.photo_ids))
        sums = np.zeros((len(counts), len(EXPRESSIONS)))
        np.add.at(sums, self.photo_of[is_tracked], self.expressions[is_tracked])
        return counts, (sums / np.where(counts, counts, np.nan)[:, None]).astype(np.float32)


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
