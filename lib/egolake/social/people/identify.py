"""Joins one wearer's face sets, from all days, into people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.core.runs import groups_of
from egolake.social.people.corrections import (
    Correction,
    apply_merges,
    marked_statuses,
    outcomes,
    vouched_for,
)
from egolake.social.people.dissimilarity import cannot_link, link_face_sets, related_apart
from egolake.social.people.portraits import MIN_VIEWS, find_portraits
from egolake.social.people.settings import PeopleSettings
from egolake.social.thresholds import thresholds_for


def identify(
    sets: pd.DataFrame,
    set_of: np.ndarray,
    frames: np.ndarray,
    corrections: list[Correction],
    settings: PeopleSettings,
) -> pd.DataFrame:
    """For each face: its `cluster`, whether that `is_identified`, its `status` and `correction`.

    `sets` are rows of `face_sets`. `set_of` and `frames` number each face's set and photo.
    """
    thresholds = thresholds_for(sets["identity_model"].unique())
    known = np.flatnonzero(sets["embeddings"].notna())
    descriptors = _unflattened(sets.iloc[known], "embedding")
    apart = cannot_link(set_of, frames, corrections) + related_apart(set_of, corrections)
    apart = apart[known][:, known]
    labels = np.arange(len(sets))
    labels[known] = known[link_face_sets(descriptors, apart, settings, thresholds)]

    is_marked_person = np.zeros(len(sets), bool)
    for index, status in marked_statuses(set_of, corrections).items():
        is_marked_person[index] = status == "person"
    statuses: dict[int, str] = {}
    is_overruled = np.zeros(len(sets), bool)
    for status, find in (("wearer", _reflections), ("portrait", _portraits)):
        if status == "wearer" or settings.find_portraits:
            for group in list(find(sets, labels)):
                if is_marked_person[group].any():
                    is_overruled[group] = True
                else:
                    labels[group] = label = labels.max() + 1
                    statuses[label] = status

    is_recognised = np.isin(set_of, known)
    cluster_of = apply_merges(labels[set_of], frames, corrections, is_recognised)
    is_identified = np.isin(
        cluster_of, [*np.unique(cluster_of[is_recognised]), *cluster_of[vouched_for(corrections)]]
    )
    status_of = pd.Series(cluster_of).map(statuses | marked_statuses(cluster_of, corrections))
    model_status = pd.Series(labels[set_of]).map(statuses)
    is_moved = (cluster_of != labels[set_of]) | is_overruled[set_of]
    is_moved |= _is_contact(status_of) != _is_contact(model_status)
    return pd.DataFrame({"cluster": cluster_of, "is_identified": is_identified}).assign(
        status=status_of.astype(object).mask(status_of.isna() & is_identified, "person"),
        correction=outcomes(cluster_of, is_moved, corrections),
    )


def _is_contact(statuses: pd.Series) -> np.ndarray:
    return (statuses.isna() | (statuses == "person")).to_numpy()


def _unflattened(sets: pd.DataFrame, name: str) -> list[np.ndarray]:
    cells = zip(sets[f"{name}s"], sets[f"{name}_length"], strict=True)
    return [values.reshape(-1, length) for values, length in cells]


def _reflections(sets: pd.DataFrame, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of sets that show the wearer: those in a mirror, and all of a cluster that mostly is.

    So the wearer's reflection never adds to a contact, and a contact never becomes the wearer.
    """
    in_mirror = sets["is_in_mirror"].to_numpy(bool)
    for label in np.unique(labels[in_mirror]):
        own = np.flatnonzero(labels == label)
        share = np.average(in_mirror[own], weights=sets["n_faces"].to_numpy()[own])
        yield own if share >= 0.5 else own[in_mirror[own]]


def _portraits(sets: pd.DataFrame, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of sets that show one picture, perhaps only glimpsed on each of several days."""
    views = sets["n_views"].to_numpy()
    still = np.flatnonzero(sets["appearances"].notna() & ~sets["is_in_mirror"])
    still = still[np.bincount(labels[still], views[still])[labels[still]] >= MIN_VIEWS]
    appearances = _unflattened(sets.iloc[still], "appearance")
    for person in groups_of(labels[still]):
        for found in find_portraits([appearances[at] for at in person], views[still[person]]):
            yield still[person[found]]
