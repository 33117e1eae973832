"""What samples of days and samples of moments have in common."""

import secrets
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.training.agreement import DAY

TOO_FEW_CODED = f"fewer than {FEWEST_PARTICIPANTS} participants are coded"
"""One reason why a figure has no interval."""


@dataclass(frozen=True)
class SampleCounts:
    """How far the days or the moments of one sample are coded."""

    n_drawn: int = 0
    n_coded: int = 0
    n_used: int = 0
    """The coded ones that form a random sample."""
    needs_new_draw: bool = False
    """Whether days have come in or dropped out, so that it no longer represents the cohort."""
    n_skipped: int = 0
    """The uncoded moments before the last one that is used."""


def chosen_seed(drawn: pd.DataFrame, seed: int | None) -> int:
    """The seed of the rows drawn before, or else the given one, or else a random one."""
    if drawn.empty:
        return secrets.randbelow(10**9) if seed is None else seed
    if seed not in (None, first := int(drawn["seed"].iloc[0])):
        raise EgolakeError(
            f"The sample was begun with seed {first}. Changing the seed would let you choose the "
            "sample, so leave out --seed."
        )
    return first


def random_part(is_coded: pd.Series, least_share: float) -> pd.Series:
    """Of items in their random order, the coded ones that form a random sample.

    They lie before the last point at which `least_share` of the items so far are coded. Coded
    items after that point may have been picked by the coder, so they are not used.
    """
    places = np.arange(1, len(is_coded) + 1)
    ends = places[is_coded & (is_coded.cumsum() >= least_share * places - 1e-9)]
    return is_coded & (places <= ends.max(initial=0))


def is_among(rows: pd.DataFrame, others: pd.DataFrame, key: list[str] = DAY) -> pd.Series:
    """For each row, whether one of the others has the same key."""
    known = set(zip(*(others[name] for name in key), strict=True))
    keys = zip(*(rows[name] for name in key), strict=True)
    return pd.Series([each in known for each in keys], rows.index, bool)


def by_day(values: pd.Series | pd.DataFrame, days: pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Values that are indexed by participant and day, for each of the days; 0 where missing."""
    found = values.astype(float).reindex(pd.MultiIndex.from_frame(days[DAY])).fillna(0)
    return found.set_axis(days.index)
