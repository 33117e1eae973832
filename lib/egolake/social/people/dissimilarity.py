"""Clusters face sets by their faces alone, under either of the two dissimilarities."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from egolake.core.errors import EgolakeError
from egolake.core.runs import groups_of
from egolake.social.people.clustering import link_matrix, link_vectors
from egolake.social.people.corrections import Correction
from egolake.social.people.settings import PeopleSettings
from egolake.social.thresholds import Thresholds

PAPER_MAX_SETS = 5_000
SAMPLED_FACES = 16
"""Medians are taken over at most this many faces of a set, evenly spaced."""


def link_face_sets(
    descriptors: Sequence[np.ndarray | None],
    apart: sparse.csr_array,
    settings: PeopleSettings,
    thresholds: Thresholds,
) -> np.ndarray:
    """Labels each set with one set of its cluster. A set with no descriptor stays alone.

    A set's descriptor has one row, its template. For the paper's method it has a row per face.
    """
    labels = np.arange(len(descriptors))
    known = labels[[each is not None for each in descriptors]]
    if len(known) < 2:
        return labels
    rows, apart = [each for each in descriptors if each is not None], apart[known][:, known]
    if settings.dissimilarity == "paper":
        gaps = median_gaps(rows, thresholds.spread)
        linked = link_matrix(gaps, settings.threshold or thresholds.paper, apart)
    else:
        linked = link_vectors(np.concatenate(rows), settings.threshold or thresholds.mean, apart)
    labels[known] = known[linked]
    return labels


def cannot_link(
    set_of: np.ndarray, photo_of: np.ndarray, corrections: list[Correction]
) -> sparse.csr_array:
    """The pairs of sets that share a photo, or that a correction says are different people."""

    def incidence(rows: np.ndarray, faces: np.ndarray | slice) -> sparse.csr_array:
        shape = rows.max() + 1, set_of.max() + 1
        return sparse.csr_array((np.ones(len(rows), bool), (rows, set_of[faces])), shape)

    in_photo = incidence(photo_of, slice(None))
    apart = in_photo.T @ in_photo
    for correction in corrections:
        if np.ptp(correction.sides):
            on_side = incidence(correction.sides, correction.faces)
            apart += on_side.T @ sparse.csr_array(~np.eye(on_side.shape[0], dtype=bool)) @ on_side
    return apart.tocsr()


def cannot_link_related(set_of: np.ndarray, corrections: list[Correction]) -> sparse.csr_array:
    """The pairs of sets of two people who were each given a relationship.

    The coder saw them as two, so only a merge may join them. Entries that name the same set are
    about one person.
    """
    entries = [set_of[each.faces] for each in corrections if each.kind == "relationship"]
    shape = (set_of.max() + 1,) * 2
    if not entries:
        return sparse.csr_array(shape, dtype=bool)
    named = np.concatenate(entries)
    firsts = np.concatenate([np.full(len(sets), sets[0]) for sets in entries])
    _, person_of = connected_components(sparse.coo_array((named >= 0, (firsts, named)), shape))
    named = np.unique(named)
    one, other = np.nonzero(person_of[named, None] != person_of[named])
    return sparse.csr_array((one >= 0, (named[one], named[other])), shape)


def evenly_sampled(rows: np.ndarray, most: int = SAMPLED_FACES) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


def median_gaps(samples: Sequence[np.ndarray], spread: float) -> np.ndarray:
    """The paper's |median within R - median from R to T|, averaged over both directions.

    A set of one face has no median of its own. It uses `spread`, and anything closer counts as 0.
    """
    if len(samples) > PAPER_MAX_SETS:
        raise EgolakeError(
            f"The paper's dissimilarity takes at most {PAPER_MAX_SETS:,} face sets a wearer, "
            f"not {len(samples):,}: set people.dissimilarity to mean."
        )
    within = np.array(
        [median_distance(faces) if len(faces) > 1 else spread for faces in samples], np.float32
    )
    across = np.empty((len(samples), len(samples)), np.float32)
    for targets in groups_of(np.array([len(faces) for faces in samples])):
        stack = np.concatenate([samples[target] for target in targets])
        for reference, faces in enumerate(samples):
            pairs = (stack @ faces.T).reshape(len(targets), -1)
            across[reference, targets] = 1 - np.median(pairs, axis=1)
    is_single = np.array([len(faces) == 1 for faces in samples])
    across[is_single] = np.maximum(across[is_single], spread)
    one_sided = np.abs(across - within[:, None])
    return (one_sided + one_sided.T) / 2


def median_distance(faces: np.ndarray) -> float:
    """The median cosine distance over all pairs of two or more faces."""
    # Every pair is there twice, and the largest values are each face with itself.
    middle = len(faces) * (len(faces) - 1) // 2
    return 1 - float(np.sort(faces @ faces.T, axis=None)[middle - 1 : middle + 1].mean())
