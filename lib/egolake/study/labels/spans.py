"""Finds the labelled time span that applies to each photo."""

from datetime import datetime

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of, split_at_gaps

Span = tuple[datetime, datetime]
"""A start and an end, both included."""
UNSEEN_SECONDS = 300
"""A label made on photos does not cover a longer gap, which a late card may still fill."""


def stretches(times: pd.Series) -> list[pd.Series]:
    """The sorted times of photos that a coder saw, cut at the gaps between them."""
    return [times.iloc[run] for run in split_at_gaps(seconds_of(times), UNSEEN_SECONDS)]


def label_at(times: pd.Series, labels: pd.DataFrame) -> pd.Series:
    """The `value` at each of the sorted times, or None. Both ends of a label are included.

    The label that was entered last applies. Among those entered together, it is the one that starts
    last, and then the shortest.
    """
    values = np.full(len(times), None, object)
    if len(times) and len(labels):
        ordered = labels.sort_values(
            ["entered_at", "started_at", "ended_at", "value"], ascending=[True, True, False, True]
        )
        first = times.searchsorted(ordered["started_at"], "left")
        last = times.searchsorted(ordered["ended_at"], "right")
        for start, end, value in zip(first, last, ordered["value"], strict=True):
            values[start:end] = value
    return pd.Series(values, times.index)
