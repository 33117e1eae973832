"""How much time a photo stands for. Every sum of minutes uses this one rule."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

LAPSE_SECONDS, LAPSE_INTERVALS = 120, 2.5
"""A wait for the next photo that exceeds both means that photos are missing."""
RECENT_WAITS, DEFAULT_WAIT_SECONDS = 9, 30
"""The usual wait is the median of the recent waits, or the default on a day that has none."""


def photo_seconds(
    seconds: np.ndarray, gap_seconds: float, days: Sequence | np.ndarray | None = None
) -> np.ndarray:
    """The time until the next photo, or the day's usual wait when the next is late.

    `seconds` are the sorted times of all photos, usable or not. Without `days` they are one day's.
    """
    waits = pd.Series(np.diff(seconds, append=np.inf))
    steady = waits.where(waits.between(0, gap_seconds, "right"))
    by_day = steady.groupby(np.zeros(len(waits)) if days is None else np.asarray(days))
    lately = by_day.rolling(RECENT_WAITS, min_periods=3).median().droplevel(0)
    usual = (
        lately.reindex(waits.index).fillna(by_day.transform("median")).fillna(DEFAULT_WAIT_SECONDS)
    )
    lapse = (LAPSE_INTERVALS * usual).clip(upper=gap_seconds).clip(lower=LAPSE_SECONDS)
    return np.minimum(waits.where(waits <= lapse, usual), waits).to_numpy()
