"""Labels and exclusions, stored as times, photos and points, so that they outlive the ids.

Each function that stores an entry returns the id by which it can be undone.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import find_kind
from egolake.review.questions import window_answers
from egolake.review.wearer import Wearer, largest, points
from egolake.study.exclusions import exclusion_rows, span_exclusion
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, Label, label_rows
from egolake.study.labels.spans import label_at, stretches


def label_span(
    wearer: Wearer, kind: str, value: str, first: str, last: str, only_open: bool = False
) -> str:
    """`only_open` leaves out whatever a coder has answered."""
    times = times_from(wearer, first, last)
    said = label_at(times, wearer.labels[wearer.labels["kind"] == kind])
    return store(wearer, on_photos(wearer, kind, value, times, said.isna() if only_open else None))


def label_track(wearer: Wearer, value: str, track_id: str, only_open: bool = False) -> str:
    faces = wearer.faces[wearer.faces["track_id"] == track_id]
    if faces.empty:
        raise EgolakeError("That track is no longer in the lake.")
    return store(wearer, on_faces(wearer, value, faces, only_open))


def exclude(wearer: Wearer, first: str, last: str) -> str:
    times = times_from(wearer, first, last)
    row = span_exclusion(wearer.id, times.iloc[0], times.iloc[-1], wearer.files)
    # With an id of its own, undoing it cannot lift a participant's exclusion of the same span.
    row["exclusion_id"] = digest(row["exclusion_id"], REVIEW)
    wearer.lake.add("exclusions", exclusion_rows([row], REVIEW).assign(coder=wearer.sitting.coder))
    return row["exclusion_id"]


def on_photos(
    wearer: Wearer, kind: str, value: str, times: pd.Series, chosen: ArrayLike | None = None
) -> list[Label]:
    """On the chosen photos, or all. It says nothing of the gaps between them."""
    chosen = np.ones(len(times), bool) if chosen is None else np.asarray(chosen)
    return [
        Label(wearer.id, kind, value, run.iloc[0], run.iloc[-1])
        for _, together in times[chosen].groupby(np.cumsum(~chosen)[chosen])
        for run in stretches(together)
    ]


def on_faces(wearer: Wearer, value: str, faces: pd.DataFrame, only_open: bool) -> list[Label]:
    """Labels one face in each window of these faces of one day, overruling earlier labels there."""
    if faces.empty:
        return []
    day = faces["day"].iloc[0]
    steps = wearer.of_day("track_windows", day)[["window_id", "face_ids"]].explode("face_ids")
    if only_open:
        tracks = window_answers(wearer, day).values()
        answered = [window for track in tracks for window, answer in track.items() if answer]
        steps = steps[~steps["window_id"].isin(answered)]
    faces = largest(faces.merge(steps, left_on="face_id", right_on="face_ids"), ["window_id"])
    said = zip(faces["taken_at"], points(faces).to_dict("records"), strict=True)
    return [Label(wearer.id, "interacting", value, at, at, **point) for at, point in said]


def store(wearer: Wearer, labels: list[Label]) -> str:
    """As one entry. The id is empty if there is nothing to store."""
    if not labels:
        return ""
    kinds, clean = wearer.sitting.settings.label_kinds(), []
    try:
        for label in labels:
            kind = find_kind(label.kind, kinds)
            value = kind.value(label.value)
            clean.append(replace(label, kind=kind.name, value=value, coder=wearer.sitting.coder))
    except ValueError as error:
        raise EgolakeError(f"The label's {error}.") from None
    rows = anchored(label_rows(clean, REVIEW), wearer.photos.reset_index())
    # Rows with one time are one entry, and are undone together.
    wearer.lake.add("labels", rows.assign(entered_at=rows["entered_at"].max()))
    return rows["label_id"].min()


def times_from(wearer: Wearer, first: str, last: str) -> pd.Series:
    """Of all photos from one to the other."""
    start, end = sorted(wearer.photo(photo_id)["taken_at"] for photo_id in (first, last))
    times = wearer.photos["taken_at"]
    return times[times.between(start, end)]
