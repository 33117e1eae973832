"""Joins one wearer's face sets, from all days, into people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.social.people.corrections import (
    Correction,
    apply_merges,
    confirmed_faces,
    marked_statuses,
    outcomes,
)
from egolake.social.people.dissimilarity import cannot_link, cannot_link_related, link_face_sets
from egolake.social.people.portraits import find_portraits
from egolake.social.people.settings import PeopleSettings
from egolake.social.thresholds import thresholds_for


def identify(
    sets: pd.DataFrame,
    set_of: np.ndarray,
    photo_of: np.ndarray,
    corrections: list[Correction],
    settings: PeopleSettings,
) -> pd.DataFrame:
    """For each face: its `cluster`, whether that `is_identified`, its `status` and `correction`.

    `sets` are rows of `face_sets`. `set_of` and `photo_of` number each face's set and photo.
    """
    thresholds = thresholds_for(sets["identity_model"].unique())
    apart = cannot_link(set_of, photo_of, corrections) + cannot_link_related(set_of, corrections)
    labels = link_face_sets(_matrices(sets, "embedding"), apart, settings, thresholds)

    marked = marked_statuses(set_of, corrections)
    statuses: dict[int, str] = {}
    is_overruled = np.zeros(len(sets), bool)

    def set_apart(groups: list[np.ndarray], status: str) -> None:
        for group in groups:
            if any(marked.get(each) == "person" for each in group):
                is_overruled[group] = True
            else:
                labels[group] = label = labels.max() + 1
                statuses[label] = status

    set_apart(list(_reflections(sets, labels)), "wearer")
    if settings.find_portraits:
        in_person = sets.assign(appearances=sets["appearances"].mask(sets["is_in_mirror"]))
        appearances = _matrices(in_person, "appearance")
        set_apart(find_portraits(labels, appearances, sets["n_views"].to_numpy()), "portrait")

    is_recognised = sets["embeddings"].notna().to_numpy()[set_of]
    cluster_of = apply_merges(labels[set_of], photo_of, corrections, is_recognised)
    is_identified = np.isin(
        cluster_of,
        [*np.unique(cluster_of[is_recognised]), *cluster_of[confirmed_faces(corrections)]],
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


def _matrices(sets: pd.DataFrame, name: str) -> list[np.ndarray | None]:
    """Each set's embeddings or appearances, a row for each, or None."""
    cells = zip(sets[f"{name}s"], sets[f"{name}_length"], strict=True)
    return [values.reshape(-1, length) if np.ndim(values) else None for values, length in cells]


def _reflections(sets: pd.DataFrame, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of sets that show the wearer: those in a mirror, or a whole cluster if most are.

    So the wearer's reflection never adds to a contact, and a contact never becomes the wearer.
    """
    in_mirror = sets["is_in_mirror"].to_numpy(bool)
    for label in np.unique(labels[in_mirror]):
        own = np.flatnonzero(labels == label)
        share = np.average(in_mirror[own], weights=sets["n_faces"].to_numpy()[own])
        yield own if share >= 0.5 else own[in_mirror[own]]
