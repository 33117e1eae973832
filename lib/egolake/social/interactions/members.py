"""Who took part in each interaction, for how long, and how many people it had."""

import numpy as np
import pandas as pd

from egolake.social.interactions.bouts import NO_INTERACTION
from egolake.social.interactions.settings import SummarySettings

PHOTOS_PER_SIGHTING = 4
"""A short interaction needs one sighting of a member for this many of its photos."""
BESIDE_CM, ENGAGED_CM = 150, 250
"""A face is in the wearer's group within this distance: any face, and one that is engaged."""
USUAL_SHARE = 0.1
"""A number of faces in one photo counts once it is seen in this share of the photos."""


def members(
    numbers: np.ndarray, seconds: np.ndarray, partners: pd.DataFrame, settings: SummarySettings
) -> pd.DataFrame:
    """`interaction`, `person_id`, the `first` and `last` moment that shows them, and `sightings`.

    `partners` has a `moment` for each face. Someone who never turns to the wearer counts only
    where nobody does, as at a presentation. Where nobody is seen enough, the most seen counts.
    """
    seen = (
        partners.assign(interaction=numbers[partners["moment"]])
        .query(f"interaction != {NO_INTERACTION}")
        # Ties are broken by face id, since person ids depend on the order in which cards came.
        .sort_values(["moment", "face_id"])
        .groupby(["interaction", "person_id"], as_index=False, sort=False)
        .agg(
            first=("moment", "min"),
            last=("moment", "max"),
            sightings=("moment", "nunique"),
            is_engaged=("is_engaged", "any"),
        )
    )
    needed = _needed_sightings(_n_photos(numbers), settings)[seen["interaction"]]
    has_stayed = seconds[seen["last"]] - seconds[seen["first"]] >= settings.min_seconds
    is_regular = (seen["sightings"] >= needed) & (has_stayed | (needed < settings.min_sightings))
    is_most_seen = seen.index.isin(seen.groupby("interaction")["sightings"].idxmax())
    seen = seen[is_regular | (is_most_seen & _true_of_none(seen, is_regular))]
    is_engaged = seen.pop("is_engaged").astype(bool)
    return seen[is_engaged | _true_of_none(seen, is_engaged)]


def _true_of_none(people: pd.DataFrame, condition: pd.Series) -> pd.Series:
    """Marks the people of interactions in which nobody meets the condition."""
    return ~people["interaction"].isin(people["interaction"][condition])


def _n_photos(numbers: np.ndarray) -> np.ndarray:
    return np.bincount(numbers[numbers != NO_INTERACTION])


def _needed_sightings(n_photos: np.ndarray, settings: SummarySettings) -> np.ndarray:
    return np.minimum(np.ceil(n_photos / PHOTOS_PER_SIGHTING), settings.min_sightings)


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


def head_counts(
    numbers: np.ndarray, people: pd.DataFrame, faces: pd.DataFrame, settings: SummarySettings
) -> np.ndarray:
    """For each interaction, the larger of two lower bounds, and at least 1.

    One is its members who are surely different people, which suits a narrow lens. The other is the
    faces seen together, which needs nobody to be recognised. `faces` are those of people who are
    there in person, each with its `interaction`.
    """
    n_photos = _n_photos(numbers)
    ranks = np.maximum(_needed_sightings(n_photos, settings), USUAL_SHARE * n_photos).astype(int)
    counts = np.ones(len(n_photos), int)
    for number, rank in enumerate(ranks):
        own, listed = (rows[rows["interaction"] == number] for rows in (faces, people))
        counts[number] = max(1, _seen_together(own, rank), _distinct(listed, own))
    return counts


def _seen_together(faces: pd.DataFrame, rank: int) -> int:
    """The most faces of the group that at least `rank` photos show."""
    is_engaged = faces.groupby("person_id")["is_engaged"].transform("any")
    near = faces[faces["distance_cm"] <= np.where(is_engaged, ENGAGED_CM, BESIDE_CM)]
    per_photo = np.sort(np.bincount(near["moment"]))
    return int(per_photo[-rank]) if len(per_photo) >= rank else 0


def _distinct(people: pd.DataFrame, faces: pd.DataFrame) -> int:
    """An unidentified member may be any other with whom they never share a photo."""
    seen = faces.groupby("person_id")["moment"].agg(set)
    people = people.sort_values(["is_identified", "sightings"], ascending=False, kind="stable")
    counted: list[set[int]] = []
    for member in people.itertuples():
        own = set(seen.get(member.person_id, ()))
        same = next((other for other in counted if not other & own), None)
        if member.is_identified or same is None:
            counted.append(own)
        else:
            same |= own
    return len(counted)
