"""Attaches small groups of faces (fragments) to a person who was often seen at that time.

A doubtful face at a dinner is far more likely a guest's than a newcomer's. As in a Chinese
restaurant process, the odds of joining a set grow with the number of its faces nearby.
"""

import numpy as np
from scipy import sparse

from egolake.social.people.occasions import Pairs

MIN_SCORE = 0.9
"""The least sum of the pairs' mean score and the logarithm of the number of faces nearby."""
MOST_NEARBY = 12
"""More faces add no weight. Otherwise, with a fast camera, passers-by would join a companion."""
RECOGNISED_RATIO = 3
"""A set with a recognisable face joins only a set that is over this many times its size."""
ROUNDS = 2


def attach_fragments(
    labels: np.ndarray,
    group_of: np.ndarray,
    pairs: Pairs,
    is_recognisable: np.ndarray,
    apart: sparse.csr_array,
) -> np.ndarray:
    """The labels of the groups of faces, after the fragments have joined their best match.

    `group_of` is each face's group. Groups that are `apart` never come to share a label.
    """
    labels = labels.copy()
    for _ in range(ROUNDS):
        is_recognised = np.bincount(labels, is_recognisable) > 0
        has_changed = np.zeros(len(is_recognised), bool)
        for fragment, host in _candidates(labels[group_of], pairs, is_recognised):
            if has_changed[fragment] or not (is_host := labels == host).any():
                continue
            own = labels == fragment
            if not is_host[apart[np.flatnonzero(own)].indices].any():
                labels[own] = host
                has_changed[[fragment, host]] = True
    return labels


def _candidates(set_of: np.ndarray, pairs: Pairs, is_recognised: np.ndarray) -> np.ndarray:
    """Pairs of a fragment and a set that it may join, the best first."""
    sizes = np.bincount(set_of)
    ends = set_of[pairs.first], set_of[pairs.second]
    # As in `link_graph`, one complex matrix adds up the scores and their number together.
    totals = sparse.csr_array((pairs.scores.astype(np.complex64) + 1j, ends), (len(sizes),) * 2)
    totals = (totals + totals.T).tocoo()
    fragment, host, counts = totals.row, totals.col, totals.data.imag
    nearby = (counts / sizes[fragment]).clip(1, MOST_NEARBY)
    scores = totals.data.real / counts + np.log(nearby)
    least_size = np.where(
        is_recognised[fragment],
        RECOGNISED_RATIO * sizes[fragment],
        np.where(is_recognised[host], 1, sizes[fragment]),
    )
    wanted = np.flatnonzero((scores > MIN_SCORE) & (sizes[host] > least_size))
    wanted = wanted[np.argsort(-scores[wanted], kind="stable")]
    return np.column_stack([fragment[wanted], host[wanted]])
