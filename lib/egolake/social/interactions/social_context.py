"""Who is around a wearer who is not interacting: a companion, strangers or nobody."""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.social.interactions.bouts import NO_INTERACTION
from egolake.social.label_kinds import SOCIAL_CONTEXT

INTERACTING, ACCOMPANIED, AMONG_OTHERS, ALONE = SOCIAL_CONTEXT.answers

OUT_OF_VIEW_MINUTES, OUTING_MINUTES = 5, 120
"""How long a companion may be out of view and still be there: anywhere, and on an outing."""
USUAL_PLACES = ("home", "work_or_school")
"""Where people come and go, so that two sightings say nothing of the time between them."""
MOST_AT_USUAL_PLACES = 0.25
"""The share of an outing that may be taken for those places, since `place` makes mistakes."""
LONGEST_GAP_MINUTES = 20
"""A longer time without a photo ends an outing."""
SMOOTHING = "5min"


def with_implied_labels(labels: pd.DataFrame) -> pd.DataFrame:
    """Adds the `interacting` label that each `social_context` label implies."""
    contexts = labels[labels["kind"] == "social_context"]
    values = np.where(contexts["value"] == INTERACTING, "yes", "no")
    implied = contexts.assign(kind="interacting", value=values)
    return pd.concat([labels, implied], ignore_index=True) if len(implied) else labels


def social_contexts(
    moments: pd.DataFrame, stays: pd.DataFrame, partners: pd.DataFrame
) -> np.ndarray:
    """For a day's moments in order, with their `interaction`, `place` and `others_near` (0 to 1).

    Companions are the people who have `stays` in interactions. They are with the wearer at the
    `first` and `last` moment of each, and at each `moment` of their faces in `partners`.
    """
    ends = stays.melt("person_id", ["first", "last"], value_name="moment")
    in_view = partners[partners["person_id"].isin(stays["person_id"])]
    sightings = pd.concat([ends, in_view])[["person_id", "moment"]].astype({"moment": int})
    is_interacting = moments["interaction"] != NO_INTERACTION
    near = moments["others_near"].set_axis(moments["taken_at"])
    is_among_others = near.rolling(SMOOTHING, center=True, closed="both").mean().round(6) >= 0.5
    conditions = [is_interacting, _is_accompanied(moments, sightings), is_among_others.to_numpy()]
    return np.select(conditions, [INTERACTING, ACCOMPANIED, AMONG_OTHERS], ALONE).astype(object)


def _is_accompanied(moments: pd.DataFrame, sightings: pd.DataFrame) -> np.ndarray:
    minutes = seconds_of(moments["taken_at"]) / 60
    # With no image-text model there is no place, and so no outing.
    is_out = (moments["place"].notna() & ~moments["place"].isin(USUAL_PLACES)).to_numpy()
    found = np.zeros(len(moments), bool)
    for _, own in sightings.groupby("person_id")["moment"]:
        seen = np.unique(own)
        found[seen] = True
        for at in np.flatnonzero(np.diff(seen) > 1):
            between = slice(seen[at], seen[at + 1] + 1)
            found[between] |= _stays_together(minutes[between], is_out[between])
    return found


def _stays_together(minutes: np.ndarray, is_out: np.ndarray) -> bool:
    """Whether a companion stayed, given the moments from one sighting of them to the next."""
    unseen = minutes[-1] - minutes[0]
    # Someone who is seen at home before and after a walk has probably stayed there.
    is_outing = (is_out[0] or is_out[-1]) and 1 - is_out.mean() <= MOST_AT_USUAL_PLACES
    is_unbroken = np.diff(minutes).max() <= LONGEST_GAP_MINUTES
    return unseen <= (OUTING_MINUTES if is_outing and is_unbroken else OUT_OF_VIEW_MINUTES)
