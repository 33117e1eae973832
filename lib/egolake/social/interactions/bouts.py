"""From each moment's decision to interactions, and who was in them. Moments are in order."""

import numpy as np
import pandas as pd

from egolake.core.runs import groups_of, seconds_of
from egolake.social.interactions.settings import SummarySettings

NO_INTERACTION = -1
PHOTOS_A_SIGHTING = 4


def numbered(in_company: np.ndarray, continues: np.ndarray) -> np.ndarray:
    """The number of each moment's interaction. A new one starts where `continues` is False."""
    starts = in_company & ~(continues & np.append(False, in_company[:-1]))
    return np.where(in_company, np.cumsum(starts) - 1, NO_INTERACTION)


def bouts(numbers: np.ndarray) -> list[np.ndarray]:
    """Positions of each interaction's moments."""
    return [own for own in groups_of(numbers) if numbers[own[0]] != NO_INTERACTION]


def with_bout_rules(moments: pd.DataFrame, settings: SummarySettings) -> np.ndarray:
    """`in_company` without the bouts and the pauses that the study's settings call too short."""
    seconds, periods = seconds_of(moments["taken_at"]), moments["period"].to_numpy()
    in_company = moments["in_company"].to_numpy(bool).copy()
    continues = np.diff(periods, prepend=-1) == 0
    for run in bouts(numbered(in_company, continues)):
        # Where wear starts or ends, the rest of it may have gone unseen.
        if _is_enclosed(run, continues) and np.ptp(seconds[run]) < settings.min_seconds:
            in_company[run] = False
    for run in bouts(numbered(~in_company, continues)):
        if _is_enclosed(run, continues):
            pause = seconds[run[-1] + 1] - seconds[run[0] - 1]
            in_company[run] = pause <= settings.handover_minutes * 60
    return in_company


def _is_enclosed(run: np.ndarray, continues: np.ndarray) -> bool:
    return bool(continues[run[0]] and run[-1] + 1 < len(continues) and continues[run[-1] + 1])


def needed_sightings(n_photos: np.ndarray, settings: SummarySettings) -> np.ndarray:
    """For interactions of so many photos. A short one cannot show anybody often."""
    return np.minimum(-(-n_photos // PHOTOS_A_SIGHTING), settings.min_sightings)


def members(
    numbers: np.ndarray, seconds: np.ndarray, partners: pd.DataFrame, settings: SummarySettings
) -> pd.DataFrame:
    """`interaction`, `person_id`, and the `first` and `last` moment that shows them.

    `partners` has a `moment` for each face. Someone who never turns to the wearer counts only
    where nobody does, as at a presentation. Where nobody is seen enough, the most seen counts.
    """
    seen = (
        partners.assign(interaction=numbers[partners["moment"]])
        .query(f"interaction != {NO_INTERACTION}")
        # Ties go by faces, since person ids depend on the order in which cards came.
        .sort_values(["moment", "face_id"])
        .groupby(["interaction", "person_id"], as_index=False, sort=False)
        .agg(
            first=("moment", "min"),
            last=("moment", "max"),
            sightings=("moment", "nunique"),
            is_engaged=("is_engaged", "any"),
        )
    )

    def where_any(rows: pd.DataFrame, wanted: pd.Series) -> pd.Series:
        return wanted.groupby(rows["interaction"]).transform("any").astype(bool)

    needed = needed_sightings(np.bincount(numbers + 1)[seen["interaction"] + 1], settings)
    has_stayed = seconds[seen["last"]] - seconds[seen["first"]] >= settings.min_seconds
    is_regular = (seen["sightings"] >= needed) & (has_stayed | (needed < settings.min_sightings))
    is_most_seen = seen.index.isin(seen.groupby("interaction")["sightings"].idxmax())
    seen = seen[is_regular | (is_most_seen & ~where_any(seen, is_regular))]
    is_engaged = seen.pop("is_engaged").astype(bool)
    return seen[is_engaged | ~where_any(seen, is_engaged)]


def stays(people: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    """Lengthens each person's `first` to `last` by their usual time out of view.

    What is left at either end of an interaction goes to whoever was seen nearest to it.
    """
    inside = np.flatnonzero(numbers != NO_INTERACTION)
    start = inside[np.searchsorted(numbers[inside], people["interaction"])]
    end = inside[np.searchsorted(numbers[inside], people["interaction"], "right") - 1]
    unseen = (people["last"] - people["first"]) // (people["sightings"] - 1).clip(lower=1) - 1
    first, last = people["first"] - unseen.clip(lower=0), people["last"] + unseen.clip(lower=0)
    is_first = people["first"] == people.groupby("interaction")["first"].transform("min")
    is_last = people["last"] == people.groupby("interaction")["last"].transform("max")
    return people.assign(
        first=np.where(is_first, start, np.maximum(first, start)),
        last=np.where(is_last, end, np.minimum(last, end)),
    )
