"""A model version's error in minutes a day, which its scores on single windows can hide."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.training.agreement import Figure, Figures, daily_agreement, daily_minutes
from egolake.training.registry.versions import ModelVersion


@dataclass(frozen=True)
class Minutes:
    """A model version's minutes compared with coders', day by day."""

    name: str
    """Such as `social`."""
    n_days: int
    figures: Figures
    """The agreement, the minutes that were `coded`, `found`, `missed` and `added`, and `error`.

    The error is the mean over days of the missed or the added minutes, whichever are more. So
    mistakes that cancel out in a day's total count for less, but still count."""

    @classmethod
    def of(cls, name: str, moments: pd.DataFrame) -> "Minutes":
        """From coded moments as `agreement` takes them."""
        days = daily_minutes(moments)
        missed, added = days["coder"] - days["both"], days["model"] - days["both"]
        totals = {
            "error": round(np.maximum(missed, added).mean(), 6),
            "coded": days["all"].sum(),
            "found": days["both"].sum(),
            "missed": missed.sum(),
            "added": added.sum(),
        }
        figures = {key: Figure(float(total)) for key, total in totals.items()}
        return cls(name, len(days), figures | daily_agreement(days, "minutes"))


MeasureMinutes = Callable[[ModelVersion, Collection[str]], Minutes | None]
"""Measures a version, leaving out the given participants. None if no time is coded for its task."""
