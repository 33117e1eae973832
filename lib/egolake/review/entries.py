"""Labels and exclusions, stored as times, photos and points, so that they outlive the ids.

Each function that stores an entry returns the id by which it can be undone.
"""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.review.wearer import Wearer, largest, points
from egolake.study.exclusions import exclusion_rows, span_exclusion
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, Label, label_kind, label_rows, label_value
from egolake.study.labels.spans import stretches


def label_span(wearer: Wearer, kind: str, value: str, first: str, last: str) -> str:
    return store(wearer, on_photos(wearer, kind, value, times_from(wearer, first, last)))


def label_tracks(wearer: Wearer, value: str, track_ids: Collection[str]) -> str:
    faces = wearer.faces[wearer.faces["track_id"].isin(track_ids)]
    if set(faces["track_id"]) != set(track_ids):
        raise EgolakeError("That track is no longer in the lake.")
    return store(wearer, on_faces(wearer, value, faces))


def exclude(wearer: Wearer, first: str, last: str) -> str:
    times = times_from(wearer, first, last)
    row = span_exclusion(wearer.id, times.iloc[0], times.iloc[-1], wearer.files)
    # With an id of its own, undoing it cannot lift a participant's exclusion of the same span.
    row["exclusion_id"] = digest(row["exclusion_id"], REVIEW)
    wearer.lake.add("exclusions", exclusion_rows([row], REVIEW).assign(coder=wearer.sitting.coder))
    return row["exclusion_id"]


def on_photos(wearer: Wearer, kind: str, value: str, times: pd.Series) -> list[Label]:
    """Says nothing of the gaps between the photos."""
    return [Label(wearer.id, kind, value, run.iloc[0], run.iloc[-1]) for run in stretches(times)]


def on_faces(wearer: Wearer, value: str, faces: pd.DataFrame) -> list[Label]:
    """Labels one face in each of their windows, which overrules any earlier label there."""
    if faces.empty:
        return []
    windows = pd.concat(wearer.of_day("track_windows", day) for day in faces["day"].unique())
    steps = windows[["window_id", "face_ids"]].explode("face_ids")
    faces = largest(faces.merge(steps, left_on="face_id", right_on="face_ids"), ["window_id"])
    said = zip(faces["taken_at"], points(faces).to_dict("records"), strict=True)
    return [Label(wearer.id, "interacting", value, at, at, **point) for at, point in said]


def store(wearer: Wearer, labels: list[Label]) -> str:
    """As one entry. The id is empty if there is nothing to store."""
    if not labels:
        return ""
    questions, clean = wearer.sitting.settings.questions.asked(), []
    try:
        for label in labels:
            kind = label_kind(label.kind, questions)
            value = label_value(kind, label.value, questions)
            clean.append(replace(label, kind=kind, value=value, coder=wearer.sitting.coder))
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
