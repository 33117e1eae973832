"""Rows of `interactions` and `encounters`, from numbered moments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.social.interactions.bouts import NO_INTERACTION


def interaction_rows(
    participant_id: str, moments: pd.DataFrame, people: pd.DataFrame, faces: pd.DataFrame
) -> pd.DataFrame:
    """Indexed by number. All three frames have that number as `interaction`."""
    inside = moments[moments["interaction"] != NO_INTERACTION]
    rows = inside.groupby("interaction").agg(
        photo_id=("photo_id", "first"),
        started_at=("taken_at", "first"),
        ended_at=("taken_at", "last"),
        utc_offset_minutes=("utc_offset_minutes", "first"),
        minutes=("minutes", "sum"),
        formal_probability=("formal_probability", "mean"),
        cohesion=("cohesion", "mean"),
        category_version=("category_version", "max"),
        company_version=("company_version", "max"),
    )
    own_faces = faces.merge(people[["interaction", "person_id"]]).groupby("interaction")
    ids = [digest(participant_id, "interaction", first) for first in rows.pop("photo_id")]
    return rows.assign(
        interaction_id=np.array(ids, object),
        category=np.where(rows["formal_probability"] >= 0.5, "formal", "informal"),
        probability=own_faces["probability"].mean(),
        detection_version=own_faces["detection_version"].max(),
        activity=longest(moments["activity"], moments),
    )


def longest(values: pd.Series, moments: pd.DataFrame) -> pd.Series:
    """By interaction, the value that holds for most of its time, where any holds."""
    minutes = moments["minutes"].groupby([moments["interaction"], values.to_numpy()]).sum()
    ranked = minutes.sort_values(kind="stable").index.to_frame(index=False, name=["of", "value"])
    return ranked.groupby("of")["value"].last().drop(NO_INTERACTION, errors="ignore")


def encounter_rows(
    moments: pd.DataFrame, people: Sequence[str], present: Sequence[np.ndarray]
) -> pd.DataFrame:
    """For each of the people, from the moments at which they were `present`."""
    first, last = (
        moments.iloc[[own[end] for own in present]].reset_index(drop=True) for end in (0, -1)
    )
    minutes = moments["minutes"].to_numpy()
    elapsed = moments.groupby("interaction_id")["minutes"].cumsum().to_numpy() - minutes
    return first[["interaction_id"]].assign(
        person_id=np.array(people, object),
        started_at=first["taken_at"],
        ended_at=last["taken_at"],
        minutes=np.round([minutes[own].sum() for own in present], 6),
        minutes_before=np.round([elapsed[own[0]] for own in present], 6),
    )
