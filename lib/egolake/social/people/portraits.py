"""Tells pictures from people: a moving camera changes a picture's place, but not its face."""

from collections.abc import Sequence

import numpy as np

from egolake.core.runs import groups_of
from egolake.social.people.clustering import cluster
from egolake.social.people.dissimilarity import MeanDistance, median_distance, set_means

STILL = 0.11
"""Median cosine distance between appearances that are of the same picture."""
MIN_LOOKS, ENOUGH_LOOKS = 4, 20
"""A living face can hold still for a few looks, so fewer than enough must be stiller."""
LOOK_SECONDS = 30
"""Photos closer in time than this are one look."""
SAMPLE = 64


def find_portraits(
    appearances: np.ndarray, seconds: np.ndarray, sets: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Among one person's face-sets, the groups that show the same picture of them.

    A picture is told from its subject, so a spouse is a contact and their photo is not.
    """

    def spread(faces: np.ndarray) -> float:
        sample = np.linspace(0, len(faces) - 1, min(len(faces), SAMPLE), dtype=int)
        return median_distance(appearances[faces[sample]])

    doubtful = np.flatnonzero([len(own) < MIN_LOOKS or spread(own) <= 2 * STILL for own in sets])
    means = set_means(appearances, [sets[index] for index in doubtful.tolist()])
    portraits = []
    for alike in groups_of(cluster(MeanDistance(means), 1.5 * STILL)):
        faces = np.concatenate([sets[index] for index in doubtful[alike]])
        looks = len(np.unique((seconds[faces] - seconds[faces].min()) // LOOK_SECONDS))
        if looks >= MIN_LOOKS and spread(faces) <= STILL * min(looks / ENOUGH_LOOKS, 1) ** 0.4:
            portraits.append(doubtful[alike])
    return portraits
