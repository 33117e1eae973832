"""Compares faces that are close in time, by face, clothes and position together.

An occasion is half an hour. Within one, even a profile or a blurred face can be matched.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.runs import seconds_of
from egolake.social.people.clothes import BINS, REGIONS
from egolake.social.people.recognition import IdentityStarter, Recognition

OCCASION_SECONDS = 30 * 60
"""Faces further apart than this are compared by their embeddings alone."""
MIN_LOG_ODDS = 0.3
"""For a match between simultaneous faces. It rises by 1 over `OCCASION_SECONDS`."""
NEXT_FACES = 24
LATER_FACES = np.unique(np.geomspace(NEXT_FACES, 4096, 30).astype(int))
"""A face is compared with the next faces, then with ever fewer, so that the work is linear."""
TYPICAL_COLOUR_DISTANCE = 0.45
"""Assumed for a region that is out of view. It is evidence neither for a match nor against."""
FULL_MATCH = 0.65
"""In units of the tracking threshold. Closer faces score no higher, so position can tell twins
apart."""
FEATURES = (
    "intercept",
    "face",
    "face_if_recognisable",
    "recognisability",
    "head",
    "torso",
    "size",
    "position",
)

Positions = np.ndarray | slice


class DayFaces(Recognition):
    """A day's faces in order of time, with what is compared between two of them."""

    def __init__(self, faces: pd.DataFrame, learnt: IdentityStarter | None = None) -> None:
        super().__init__(faces, learnt)
        self.photo_of = pd.factorize(faces["photo_id"])[0]
        self.seconds = seconds_of(faces["taken_at"])
        boxes, sides = faces[BOX].to_numpy(float), faces[["photo_width", "photo_height"]]
        self.centres = (boxes[:, :2] + boxes[:, 2:] / 2) / sides.to_numpy(float)
        self.heights = boxes[:, 3]
        out_of_view = np.zeros(np.prod(BINS), np.float32)
        self.colours = [
            np.stack([cell if np.ndim(cell) else out_of_view for cell in faces[region]])
            for region in REGIONS
        ]


class Pairs(NamedTuple):
    """Pairs of faces within an occasion. A positive score is a match."""

    first: np.ndarray
    second: np.ndarray
    scores: np.ndarray
    """Minus infinity for two faces of one photo."""


def scored_pairs(faces: DayFaces) -> Pairs:
    found = [Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
    for first, second in nearby_pairs(faces):
        wait = (faces.seconds[second] - faces.seconds[first]) / OCCASION_SECONDS
        log_odds = pair_features(faces, first, second) @ faces.learnt.pair_weights
        scores = log_odds - MIN_LOG_ODDS - wait
        scores[faces.photo_of[first] == faces.photo_of[second]] = -np.inf
        near = np.flatnonzero(wait <= 1).astype(np.int32)
        found.append(Pairs(near, near + second.start, scores[near].astype(np.float32)))
    return Pairs(*(np.concatenate(values) for values in zip(*found, strict=True)))


def nearby_pairs(faces: DayFaces) -> Iterator[tuple[slice, slice]]:
    """The faces, and the same faces shifted by each of the offsets that are compared."""
    dense = np.arange(1, max(NEXT_FACES, np.bincount(faces.photo_of).max()))
    for offset in map(int, np.union1d(dense, LATER_FACES)):
        if not (faces.seconds[offset:] - faces.seconds[:-offset] <= OCCASION_SECONDS).any():
            return
        yield slice(0, -offset), slice(offset, None)


def pair_features(faces: DayFaces, first: Positions, second: Positions) -> np.ndarray:
    """The `FEATURES` of each pair."""

    def products(rows: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", rows[first], rows[second])

    def colour_distance(histograms: np.ndarray) -> np.ndarray:
        is_seen = histograms.sum(axis=1) > 0
        hellinger = np.sqrt((1 - products(histograms)).clip(0))
        return 2 * (hellinger - TYPICAL_COLOUR_DISTANCE) * (is_seen[first] & is_seen[second])

    face = ((1 - products(faces.embeddings)) / faces.thresholds.track).clip(FULL_MATCH) - 1
    worse = np.minimum(faces.recognisability[first], faces.recognisability[second])
    growth = np.abs(np.log(faces.heights[first] / faces.heights[second]))
    movement = np.linalg.norm(faces.centres[first] - faces.centres[second], axis=1)
    return np.column_stack(
        [
            np.ones(len(face)),
            face,
            face * worse,
            worse,
            *map(colour_distance, faces.colours),
            2 * growth.clip(max=1),
            3 * movement.clip(max=0.4),
        ]
    )
