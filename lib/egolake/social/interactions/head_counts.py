"""How many people an interaction had, whether or not they could be identified."""

import numpy as np
import pandas as pd

from egolake.social.interactions.bouts import NO_INTERACTION, needed_sightings
from egolake.social.interactions.settings import SummarySettings

BESIDE_CM, ENGAGED_CM = 150, 250
"""A face is in the wearer's group within this distance: any face, and one that is engaged."""
USUAL_SHARE = 0.1
"""A number of faces in one photo counts once it is seen in this share of the photos."""


def head_counts(
    numbers: np.ndarray, people: pd.DataFrame, faces: pd.DataFrame, settings: SummarySettings
) -> np.ndarray:
    """For each interaction, the larger of two lower bounds, and at least 1.

    One is its members who are surely different people, which suits a narrow lens. The other is the
    faces seen together, which needs nobody to be recognised. `faces` are those of people who are
    there in person, each with its `interaction`.
    """
    faces = faces[faces["interaction"] != NO_INTERACTION]
    n_photos = np.bincount(numbers[numbers != NO_INTERACTION])
    ranks = np.maximum(needed_sightings(n_photos, settings), USUAL_SHARE * n_photos).astype(int)
    counts = np.ones(len(n_photos), int)
    by_interaction = dict(list(faces.groupby("interaction")))
    for number, own in by_interaction.items():
        counts[number] = max(1, _seen_together(own, ranks[number]))
    for number, members in people.groupby("interaction"):
        distinct = _distinct(members, by_interaction.get(number, faces.iloc[:0]))
        counts[number] = max(counts[number], distinct)
    return counts


def _seen_together(faces: pd.DataFrame, rank: int) -> int:
    """The most faces of the group that at least `rank` photos show."""
    is_engaged = faces["is_engaged"].eq(True).groupby(faces["person_id"]).transform("any")
    near = faces[faces["distance_cm"] <= np.where(is_engaged, ENGAGED_CM, BESIDE_CM)]
    per_photo = np.sort(np.bincount(near["moment"]))
    return int(per_photo[-rank]) if len(per_photo) >= rank else 0


def _distinct(members: pd.DataFrame, faces: pd.DataFrame) -> int:
    """An unidentified member may be any other with whom they never share a photo."""
    seen = faces.groupby("person_id")["moment"].agg(set)
    members = members.sort_values(["is_identified", "sightings"], ascending=False, kind="stable")
    counted: list[set[int]] = []
    for member in members.itertuples():
        own = set(seen.get(member.person_id, ()))
        double = next((other for other in counted if not other & own), None)
        if member.is_identified or double is None:
            counted.append(own)
        else:
            double |= own
    return len(counted)
