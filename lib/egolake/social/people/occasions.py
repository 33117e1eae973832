"""Compares faces that are close in time, by face, clothes and position together.

This is what gives a profile or a blurred face to the person across the table.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

OCCASION_SECONDS = 30 * 60
"""Faces further apart than this are compared by their embeddings alone."""
MIN_LOG_ODDS = 0.3
"""For a match between simultaneous faces. It rises by 1 over `OCCASION_SECONDS`."""
NEXT_FACES = 24
LATER_FACES = np.unique(np.geomspace(NEXT_FACES, 4096, 30).astype(int))
"""A face is compared with the next faces, then with ever fewer, so that the work is linear."""
TYPICAL_COLOUR_DISTANCE = 0.45
"""Stands in for a region that is out of view: it speaks neither for a match nor against."""
FULL_MATCH = 0.65
"""In units of the match distance. Closer faces are no more alike, so seats tell twins apart."""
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


@dataclass(frozen=True)
class DayFaces:
    """One entry for each face of a day, in order of time."""

    frames: np.ndarray
    """The number of its photo."""
    seconds: np.ndarray
    embeddings: np.ndarray
    distinctness: np.ndarray
    recognisability: np.ndarray
    head: np.ndarray
    torso: np.ndarray
    """Colour histograms; all zero where the region is out of view."""
    middles: np.ndarray
    """Across and down, as shares of the photo's sides."""
    heights: np.ndarray


class Pairs(NamedTuple):
    """Pairs of faces within an occasion. A positive score is a match."""

    first: np.ndarray
    second: np.ndarray
    scores: np.ndarray
    """Minus infinity for two faces of one photo."""


def scored_pairs(faces: DayFaces, weights: np.ndarray, face_unit: float) -> Pairs:
    found = [Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
    for first, second in nearby_pairs(faces):
        wait = (faces.seconds[second] - faces.seconds[first]) / OCCASION_SECONDS
        scores = pair_features(faces, first, second, face_unit) @ weights - MIN_LOG_ODDS - wait
        scores[faces.frames[first] == faces.frames[second]] = -np.inf
        near = np.flatnonzero(wait <= 1).astype(np.int32)
        found.append(Pairs(near, near + second.start, scores[near].astype(np.float32)))
    return Pairs(*(np.concatenate(values) for values in zip(*found, strict=True)))


def nearby_pairs(faces: DayFaces) -> Iterator[tuple[slice, slice]]:
    """The faces, and the same faces shifted by each of the offsets that are compared."""
    dense = np.arange(1, max(NEXT_FACES, np.bincount(faces.frames).max()))
    for offset in map(int, np.union1d(dense, LATER_FACES)):
        if not (faces.seconds[offset:] - faces.seconds[:-offset] <= OCCASION_SECONDS).any():
            return
        yield slice(0, -offset), slice(offset, None)


def pair_features(
    faces: DayFaces, first: Positions, second: Positions, face_unit: float
) -> np.ndarray:
    """The `FEATURES` of each pair. `face_unit` is the identity model's distance for a match."""

    def products(rows: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", rows[first], rows[second])

    def colour_distance(histograms: np.ndarray) -> np.ndarray:
        is_seen = histograms.sum(axis=1) > 0
        hellinger = np.sqrt((1 - products(histograms)).clip(0))
        return 2 * (hellinger - TYPICAL_COLOUR_DISTANCE) * (is_seen[first] & is_seen[second])

    face = ((1 - products(faces.embeddings)) / face_unit).clip(FULL_MATCH) - 1
    worse = np.minimum(faces.recognisability[first], faces.recognisability[second])
    growth = np.abs(np.log(faces.heights[first] / faces.heights[second]))
    movement = np.linalg.norm(faces.middles[first] - faces.middles[second], axis=1)
    return np.column_stack(
        [
            np.ones(len(face)),
            face,
            face * worse,
            worse,
            colour_distance(faces.head),
            colour_distance(faces.torso),
            2 * growth.clip(max=1),
            3 * movement.clip(max=0.4),
        ]
    )
