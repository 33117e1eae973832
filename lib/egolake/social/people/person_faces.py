"""Reads who each face belongs to, from rows of `person_faces`."""

import numpy as np
import pandas as pd


def individuals(person_faces: pd.DataFrame) -> pd.Series:
    """Each face's person or, where nobody was identified, its face set."""
    return person_faces["person_id"].where(
        person_faces["person_id"].notna(), person_faces["face_set_id"]
    )


def is_identified(person_faces: pd.DataFrame) -> np.ndarray:
    """Marks the faces that have a person, even if `individuals` has replaced `person_id`."""
    return (individuals(person_faces) != person_faces["face_set_id"]).to_numpy()


def track_groups(faces: pd.DataFrame) -> np.ndarray:
    """Numbers the groups of faces that share a track and, if they have one yet, a face set."""
    tracks = faces["track_id"].fillna(faces["face_id"])
    groups = faces.filter(["face_set_id"]).assign(track_id=tracks)
    return groups.groupby(list(groups), dropna=False, sort=False).ngroup().to_numpy()
