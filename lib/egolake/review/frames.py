"""Small operations on data frames of photos, faces and time spans."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

import numpy as np
import pandas as pd

Value = TypeVar("Value")


def with_positions(spans: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """The spans that cover any of the sorted photos, with their `first` and `last` position."""
    first = photos["taken_at"].searchsorted(spans["started_at"])
    after = photos["taken_at"].searchsorted(spans["ended_at"], "right")
    return spans.assign(first=first, last=after - 1)[first < after]


def equal_runs(values: Iterable[Value]) -> Iterator[tuple[Value, int, int]]:
    """Each run of equal values, with its first and last position."""
    for value, run in groupby(enumerate(values), itemgetter(1)):
        positions = [position for position, _ in run]
        yield value, positions[0], positions[-1]


def local_times(photos: pd.DataFrame) -> pd.Series:
    return photos["taken_at"] + pd.to_timedelta(photos["utc_offset_minutes"], unit="min")


def largest_faces(faces: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The widest face of each group, in the order given."""
    return faces.loc[np.sort(faces.groupby(list(by))["width"].idxmax().to_numpy(int))]


def face_points(faces: pd.DataFrame) -> pd.DataFrame:
    """The photo and centre of each face, by which a label or a correction names it."""
    return faces[["photo_id"]].assign(
        point_x=faces["x"] + faces["width"] // 2, point_y=faces["y"] + faces["height"] // 2
    )


def records(rows: pd.DataFrame) -> list[dict]:
    """Rows for JSON, which has no NaN."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
