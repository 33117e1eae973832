"""Rows of `interactions` and `encounters`, from numbered moments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.social.interactions.bouts import NO_INTERACTION


def interaction_ids(participant_id: str, moments: pd.DataFrame, numbers: np.ndarray) -> np.ndarray:
    """For each moment; None outside an interaction."""
    inside = numbers != NO_INTERACTION
    firsts = moments["photo_id"][inside].groupby(numbers[inside]).first()
    ids = [digest(participant_id, "interaction", photo_id) for photo_id in firsts]
    return np.array([*ids, None], object)[numbers]


def interaction_rows(
    moments: pd.DataFrame, numbers: np.ndarray, people: pd.DataFrame, faces: pd.DataFrame
) -> pd.DataFrame:
    """Indexed by number. The moments have their `interaction_id` and every score."""
    inside = moments.assign(interaction=numbers)[numbers != NO_INTERACTION]
    rows = inside.groupby("interaction").agg(
        interaction_id=("interaction_id", "first"),
        day=("day", "first"),
        started_at=("taken_at", "first"),
        ended_at=("taken_at", "last"),
        utc_offset_minutes=("utc_offset_minutes", "first"),
        minutes=("minutes", "sum"),
        formal_probability=("formal_probability", "mean"),
        cohesion=("cohesion", "mean"),
        category_version=("category_version", "max"),
        company_version=("company_version", "max"),
    )
    own_faces = faces.assign(interaction=numbers[faces["moment"]]).merge(
        people[["interaction", "person_id"]]
    )
    return rows.assign(
        category=np.where(rows["formal_probability"] >= 0.5, "formal", "informal"),
        probability=own_faces.groupby("interaction")["probability"].mean(),
        detection_version=own_faces.groupby("interaction")["detection_version"].max(),
        activity=longest(moments["activity"], moments, numbers),
    )


def longest(values: pd.Series, moments: pd.DataFrame, numbers: np.ndarray) -> pd.Series:
    """By interaction, the value that holds for most of its time, where any holds."""
    minutes = moments["minutes"].groupby([numbers, values.to_numpy()]).sum()
    ranked = minutes.sort_values(kind="stable").index.to_frame(index=False, name=["of", "value"])
    return ranked.groupby("of")["value"].last().drop(NO_INTERACTION, errors="ignore")


def encounter_rows(
    moments: pd.DataFrame, people: Sequence[str], there: Sequence[np.ndarray]
) -> pd.DataFrame:
    """For each of the people, from the moments at which they were `there`."""
    first, last = (
        moments.iloc[[own[end] for own in there]].reset_index(drop=True) for end in (0, -1)
    )
    minutes = moments["minutes"].to_numpy()
    elapsed = moments.groupby("interaction_id")["minutes"].cumsum().to_numpy() - minutes
    return first[["day", "interaction_id"]].assign(
        person_id=np.array(people, object),
        started_at=first["taken_at"],
        ended_at=last["taken_at"],
        minutes=np.round([minutes[own].sum() for own in there], 6),
        minutes_before=np.round([elapsed[own[0]] for own in there], 6),
    )
