"""From one wearer's tracked faces to people."""

from dataclasses import dataclass

import numpy as np

from egolake.core.runs import groups_of
from egolake.social.people.clustering import cluster
from egolake.social.people.corrections import Correction, apply_merges, divide_sets, marked_statuses
from egolake.social.people.dissimilarity import Dissimilarity, MeanDistance, MedianGap, set_means
from egolake.social.people.neighbours import Neighbours
from egolake.social.people.portraits import find_portraits
from egolake.social.people.small_clusters import merge_small_clusters
from egolake.social.series.tracks import has_enough_clear_faces
from egolake.social.thresholds import Thresholds


@dataclass(frozen=True)
class TrackedFaces:
    """One entry for each face."""

    embeddings: np.ndarray
    appearances: np.ndarray
    tracks: np.ndarray
    """Its track's number, from 0."""
    frames: np.ndarray
    """Its photo's number."""
    seconds: np.ndarray
    is_clear: np.ndarray


def face_sets(set_of: np.ndarray, is_clear: np.ndarray) -> list[np.ndarray]:
    """Positions of the faces that stand for each set: its clear ones, unless they are few."""
    return [
        own[is_clear[own]] if has_enough_clear_faces(is_clear[own]) else own
        for own in groups_of(set_of)
    ]


def identify(
    faces: TrackedFaces,
    corrections: list[Correction],
    thresholds: Thresholds,
    *,
    dissimilarity: str = "mean",
    threshold: float | None = None,
    portraits: bool = True,
    neighbours: Neighbours | None = None,
) -> tuple[np.ndarray, dict[int, str]]:
    """Each face's cluster, and each cluster's status."""
    set_of = divide_sets(faces.tracks, faces.embeddings, corrections)
    sets = face_sets(set_of, faces.is_clear)
    if len(sets) > faces.tracks.max() + 1:
        # The neighbours were found for whole tracks.
        neighbours = None
    measure: Dissimilarity
    if dissimilarity == "paper":
        measure = MedianGap([faces.embeddings[members] for members in sets], thresholds.spread)
    else:
        measure = MeanDistance(set_means(faces.embeddings, sets))
    apart = _seen_together(set_of, faces.frames)
    apart += [sides for correction in corrections for sides in correction.opposed(set_of)]
    labels = cluster(measure, threshold or getattr(thresholds, dissimilarity), apart, neighbours)

    if dissimilarity == "mean":
        adopted = merge_small_clusters(
            labels[set_of],
            set_of,
            faces.embeddings,
            faces.frames,
            faces.seconds,
            threshold or thresholds.mean,
        )
        # What a coder has said of someone is not second-guessed.
        named = [face for correction in corrections for face in correction.faces]
        is_free = ~np.isin(labels[set_of], labels[set_of[named]])
        labels[set_of[is_free]] = adopted[is_free]

    pictures = set()
    if portraits:
        whole_sets = groups_of(set_of)
        marked = marked_statuses(set_of, corrections)
        for person in groups_of(labels):
            own = [whole_sets[index] for index in person]
            for group in find_portraits(faces.appearances, faces.seconds, own):
                if all(marked.get(index) != "person" for index in person[group]):
                    labels[person[group]] = picture = len(sets) + person[group[0]]
                    pictures.add(picture)

    cluster_of = apply_merges(labels[set_of], faces.frames, corrections)
    statuses = {
        label: "portrait" if label in pictures else "person"
        for label in np.unique(cluster_of).tolist()
    }
    return cluster_of, statuses | marked_statuses(cluster_of, corrections)


def _seen_together(set_of: np.ndarray, frames: np.ndarray) -> list[tuple[list[int], list[int]]]:
    crowded = np.bincount(frames)[frames] > 1
    sets = set_of[crowded]
    companies = {frozenset(sets[photo].tolist()) for photo in groups_of(frames[crowded])}
    return [(list(company), list(company)) for company in companies]
