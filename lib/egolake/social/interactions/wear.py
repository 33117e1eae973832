"""When the camera was watching."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of

LAPSE_SECONDS = 120
"""A longer wait for the next photo means that photos are missing, not that the camera is slow."""
USUAL_SECONDS = 30
"""The time between photos on a day with too few to tell."""


def wear_periods(photos: pd.DataFrame, excluded: np.ndarray, gap_seconds: float) -> pd.DataFrame:
    """Stretches of usable photos, ended by a gap, an `excluded` moment or the end of the day.

    A usable photo stands for the time until the next photo, usable or not, or for the day's
    usual interval when the next one is late.
    """
    photos = photos.sort_values(["taken_at", "is_usable"], ignore_index=True)
    seconds = seconds_of(photos["taken_at"])
    waits = pd.Series(np.diff(seconds, append=np.inf))
    usual = waits.where(waits.between(0, gap_seconds, "right")).groupby(photos["day"])
    lasts = waits.where(waits <= LAPSE_SECONDS, usual.transform("median").fillna(USUAL_SECONDS))
    barriers = np.append(np.sort(excluded), np.inf)
    barrier = np.searchsorted(barriers, seconds)
    lasts = np.minimum(lasts, np.minimum(waits, barriers[barrier] - seconds))
    usable = photos.assign(
        second=seconds,
        barrier=barrier,
        minutes=lasts / 60,
        until=photos["taken_at"] + pd.to_timedelta(lasts, unit="s").dt.round("us"),
    )[photos["is_usable"]]
    is_first = (
        (usable["second"].diff() > gap_seconds)
        | (usable["barrier"].diff() != 0)
        | (usable["day"] != usable["day"].shift())
    )
    return (
        usable.groupby(is_first.cumsum())
        .agg(
            day=("day", "first"),
            started_at=("taken_at", "first"),
            ended_at=("until", "last"),
            utc_offset_minutes=("utc_offset_minutes", "first"),
            usable_minutes=("minutes", "sum"),
        )
        .reset_index(drop=True)
    )
