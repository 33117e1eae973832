"""When the camera was watching."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of

LAPSE_SECONDS, LAPSE_INTERVALS = 120, 2.5
"""A wait for the next photo that exceeds both means that photos are missing."""
USUAL_OF, USUAL_SECONDS = 9, 30
"""The usual wait is the median of the last so many, or this on a day with too few to tell."""


def observed_moments(
    photos: pd.DataFrame, excluded: np.ndarray, gap_seconds: float
) -> pd.DataFrame:
    """The photos that are `is_observed`, in order, with their `minutes` and their wear `period`.

    A photo stands for the time until the next, or for the usual wait when the next is
    late. A gap, an `excluded` moment or the end of the day ends a period.
    """
    photos = photos.sort_values(["taken_at", "is_observed", "photo_id"], ignore_index=True)
    seconds = seconds_of(photos["taken_at"])
    waits = pd.Series(np.diff(seconds, append=np.inf))
    steady = waits.where(waits.between(0, gap_seconds, "right")).groupby(photos["day"])
    lately = steady.rolling(USUAL_OF, min_periods=3).median().droplevel(0)
    usual = lately.reindex(waits.index).fillna(steady.transform("median")).fillna(USUAL_SECONDS)
    lapse = (LAPSE_INTERVALS * usual).clip(upper=gap_seconds).clip(lower=LAPSE_SECONDS)
    barriers = np.append(np.sort(excluded), np.inf)
    barrier = np.searchsorted(barriers, seconds)
    lasts = np.minimum(waits.where(waits <= lapse, usual), barriers[barrier] - seconds)
    kept = photos["is_observed"].to_numpy(bool)
    moments = photos.assign(minutes=np.minimum(lasts, waits) / 60)[kept]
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
            day=("day", "first"),
            started_at=("taken_at", "first"),
            ended_at=("until", "last"),
            utc_offset_minutes=("utc_offset_minutes", "first"),
            usable_minutes=("minutes", "sum"),
        )
        .reset_index(drop=True)
    )
