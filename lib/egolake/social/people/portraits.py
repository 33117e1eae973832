"""Tells pictures from people: a picture's face looks the same from wherever the camera sees it."""

from collections.abc import Sequence

import numpy as np

from egolake.core.runs import groups_of
from egolake.social.people.clustering import link_vectors
from egolake.social.people.dissimilarity import evenly_sampled, median_distance

STILL = 0.11
"""The median cosine distance between appearances of the same picture."""
MIN_VIEWS, ENOUGH_VIEWS = 4, 20
"""A living face can hold still for a few views, so fewer than enough must vary even less."""
VIEW_SECONDS = 30
"""Photos closer in time than this count as one view."""
COMPARED_FACES = 64


def count_views(seconds: np.ndarray) -> int:
    return len(np.unique((seconds - seconds.min()) // VIEW_SECONDS))


def may_be_portrait(appearances: np.ndarray) -> bool:
    """Whether a face set is too small, or varies too little, to be surely a living person."""
    return len(appearances) < MIN_VIEWS or _spread(appearances) <= 2 * STILL


def find_portraits(appearances: Sequence[np.ndarray], views: np.ndarray) -> list[np.ndarray]:
    """Among face sets of one person that `may_be_portrait`, the groups that show one picture.

    A picture is kept apart from its subject, so a spouse is a contact and their photo is not.
    """
    if views.sum() < MIN_VIEWS:
        return []
    means = np.array([own.mean(axis=0) for own in appearances])
    portraits = []
    for alike in groups_of(link_vectors(means, 1.5 * STILL)):
        if (seen := views[alike].sum()) >= MIN_VIEWS:
            spread = _spread(np.concatenate([appearances[index] for index in alike]))
            if spread <= STILL * min(seen / ENOUGH_VIEWS, 1) ** 0.4:
                portraits.append(alike)
    return portraits


def _spread(appearances: np.ndarray) -> float:
    return median_distance(evenly_sampled(appearances, COMPARED_FACES))
