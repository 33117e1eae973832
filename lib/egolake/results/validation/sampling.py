"""Days drawn at random for coders.

A seed puts the study's valid days in one random order: a day of each participant, then a second
of each, and so on. A sample is the start of that order, so it can grow and stay random.
"""

import secrets

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.training.agreement import DAY

USUAL_SIZE, MOST_DAYS = 20, 10**6
LEAST_CODED = 0.8
"""The share of a day's time, and of a sample's days, that must be coded for it to count."""


def in_random_order(days: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Adding or removing a participant leaves the others' days in the same order."""
    ids = days["participant_id"]
    lots = pd.Series([digest(seed, *key) for key in zip(ids, days["day"], strict=True)], days.index)
    places = pd.DataFrame(
        {
            "round": lots.sort_values().groupby(ids).cumcount(),
            "turn": ids.map({each: digest(seed, each) for each in ids.unique()}),
        }
    )
    return days.loc[places.sort_values(["round", "turn"]).index]


def random_part(is_coded: pd.Series) -> pd.Series:
    """Of days in their random order, the coded ones that are a random sample.

    They are those of the longest start of the order that is nearly all coded. The rest may have
    been picked from among the drawn days, or drawn before much of the study had come in.
    """
    places = np.arange(1, len(is_coded) + 1)
    ends = places[is_coded & (is_coded.cumsum() >= LEAST_CODED * places - 1e-9)]
    return is_coded & (places <= ends.max(initial=0))


def draw(lake: Lake, days: pd.DataFrame, size: int | None, seed: int | None) -> pd.DataFrame:
    """Makes the first `size` of these days part of the sample, and returns those that are new."""
    drawn = lake.read("sampled_days")
    if len(drawn):
        if seed not in (None, drawn["seed"][0]):
            raise EgolakeError(
                f"The sample was begun with seed {drawn['seed'][0]}, and another seed would make "
                "it a matter of choice; leave out --seed."
            )
        seed = int(drawn["seed"][0])
    elif seed is None:
        seed = secrets.randbelow(10**9)
    size = min(size or size_of(drawn) or USUAL_SIZE, MOST_DAYS)
    first = in_random_order(days, seed)[DAY].head(size)
    new = first[~is_among(first, drawn)]
    moments = pd.date_range(pd.Timestamp.now("UTC").floor("us"), periods=len(new), freq="us")
    lake.add("sampled_days", new.assign(seed=seed, size=size, entered_at=moments))
    return new


def size_of(drawn: pd.DataFrame) -> int:
    return int(max(drawn["size"].dropna(), default=0))


def is_among(days: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    found = pd.MultiIndex.from_frame(days[DAY]).isin(pd.MultiIndex.from_frame(others[DAY]))
    return pd.Series(found, days.index)
