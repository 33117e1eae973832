"""Which labels were given for the validation sample. Each function takes one participant's rows."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.study.labels.spans import UNSEEN_SECONDS

MOMENT_SECONDS = 60
"""A label that is longer than this is not the answer for one sampled moment."""
SPLIT = "split"
"""This kind of label marks a boundary, so it is always short and never answers a moment."""


def is_moment_label(labels: pd.DataFrame, sampled_moments: pd.DataFrame) -> np.ndarray:
    """For each label, whether it only answers a sampled moment.

    It does if it is blind, short and covers one, unless it is part of a day that the same coder
    labelled photo by photo.
    """
    if labels.empty or sampled_moments.empty:
        return np.zeros(len(labels), bool)
    starts, ends = seconds_of(labels["started_at"]), seconds_of(labels["ended_at"])
    times = seconds_of(sampled_moments["taken_at"])
    is_answer = labels["point_x"].isna() & labels["is_blind"].isin([True])
    is_answer &= labels["kind"] != SPLIT
    is_short = is_answer.to_numpy() & (ends - starts <= MOMENT_SECONDS)
    found = is_short & _overlaps(starts, ends, times, times)
    for own in labels.fillna({"coder": ""}).groupby(["kind", "source", "coder"]).indices.values():
        others = own[is_short[own] & ~found[own]]
        near = starts[others] - UNSEEN_SECONDS, ends[others] + UNSEEN_SECONDS
        found[own] &= ~_overlaps(starts[own], ends[own], *near)
    return found


def is_sample_label(
    labels: pd.DataFrame, sampled_moments: pd.DataFrame, photos_of_sampled_days: pd.DataFrame
) -> np.ndarray:
    """For each label, whether it answers a sampled moment, or covers a photo of a sampled day."""
    found = is_moment_label(labels, sampled_moments)
    if labels.empty or photos_of_sampled_days.empty:
        return found
    times = seconds_of(photos_of_sampled_days["taken_at"])
    starts, ends = seconds_of(labels["started_at"]), seconds_of(labels["ended_at"])
    return found | _overlaps(starts, ends, times, times)


def _overlaps(
    starts: np.ndarray, ends: np.ndarray, other_starts: np.ndarray, other_ends: np.ndarray
) -> np.ndarray:
    """For each span, whether it overlaps any of the others. Ends are inclusive."""
    n_begun = np.searchsorted(np.sort(other_starts), ends, "right")
    return n_begun > np.searchsorted(np.sort(other_ends), starts, "left")
