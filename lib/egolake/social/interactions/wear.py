"""Observed time: the minutes that each photo stands for, and the wear periods."""

import numpy as np
import pandas as pd

from egolake.core.durations import photo_seconds
from egolake.core.runs import seconds_of


def observed_moments(
    photos: pd.DataFrame, excluded: np.ndarray, gap_seconds: float
) -> pd.DataFrame:
    """The photos that are `is_observed`, in order, with their `minutes` and their wear `period`.

    A gap, an `excluded` time or the end of the day ends a period.
    """
    photos = photos.sort_values(["taken_at", "is_observed", "photo_id"], ignore_index=True)
    seconds = seconds_of(photos["taken_at"])
    barriers = np.append(np.sort(excluded), np.inf)
    barrier = np.searchsorted(barriers, seconds)
    lasts = photo_seconds(seconds, gap_seconds, photos["day"].to_numpy())
    kept = photos["is_observed"].to_numpy(bool)
    moments = photos.assign(minutes=np.minimum(lasts, barriers[barrier] - seconds) / 60)[kept]
    is_first = (
        (np.diff(seconds[kept], prepend=-np.inf) > gap_seconds)
        | (np.diff(barrier[kept], prepend=-1) != 0)
        | (moments["day"] != moments["day"].shift())
    )
    return moments.assign(period=is_first.cumsum()).reset_index(drop=True)


def wear_periods(moments: pd.DataFrame) -> pd.DataFrame:
    lengths = pd.to_timedelta(moments["minutes"], unit="min").dt.round("us")
    return (
        moments.assign(until=moments["taken_at"] + lengths)
        .groupby("period")
        .agg(
            started_at=("taken_at", "first"),
            ended_at=("until", "last"),
            utc_offset_minutes=("utc_offset_minutes", "first"),
            usable_minutes=("minutes", "sum"),
        )
        .reset_index(drop=True)
    )
