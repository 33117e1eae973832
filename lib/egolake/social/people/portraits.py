"""Tells pictures from people: a picture's face looks the same from wherever the camera sees it."""

from collections.abc import Sequence

import numpy as np

from egolake.core.runs import groups_of
from egolake.social.people.clustering import link_vectors
from egolake.social.people.dissimilarity import evenly_sampled, median_distance

STILL = 0.11
"""The median cosine distance between appearances of the same picture."""
MIN_VIEWS, ENOUGH_VIEWS = 4, 20
"""A living face can hold still for a few views. So below ENOUGH_VIEWS, the limit is under STILL."""
VIEW_SECONDS = 30
"""Photos closer in time than this count as one view."""
COMPARED_FACES = 64


def count_views(seconds: np.ndarray) -> int:
    return len(np.unique((seconds - seconds.min()) // VIEW_SECONDS))


def may_be_portrait(appearances: np.ndarray) -> bool:
    """Whether a face set is too small, or varies too little, to be surely a living person."""
    return len(appearances) < MIN_VIEWS or _spread(appearances) <= 2 * STILL


def find_portraits(
    labels: np.ndarray, appearances: Sequence[np.ndarray | None], views: np.ndarray
) -> list[np.ndarray]:
    """The groups of face sets that each show one picture. Only sets of one label are grouped.

    A set has `appearances` only if it `may_be_portrait`. A picture is kept apart from its subject,
    so a spouse is a contact and their photo is not.
    """
    still = {at: own for at, own in enumerate(appearances) if own is not None}
    candidates, portraits = np.array(list(still), int), []
    for person in groups_of(labels[candidates]):
        if views[sets := candidates[person]].sum() < MIN_VIEWS:
            continue
        means = np.array([still[at].mean(axis=0) for at in sets])
        for alike in groups_of(link_vectors(means, 1.5 * STILL)):
            if (seen := views[sets[alike]].sum()) >= MIN_VIEWS:
                spread = _spread(np.concatenate([still[at] for at in sets[alike]]))
                if spread <= STILL * min(seen / ENOUGH_VIEWS, 1) ** 0.4:
                    portraits.append(sets[alike])
    return portraits


def _spread(appearances: np.ndarray) -> float:
    return median_distance(evenly_sampled(appearances, COMPARED_FACES))
