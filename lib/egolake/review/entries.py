"""What a coder enters, stored as times, photos and points, so that it outlives the ids."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.review.wearer import Wearer, largest
from egolake.study.exclusions import exclusion_rows, span_exclusion
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, Label, label_rows, label_value

Status = Literal["not_a_person", "wearer", "person"]
FACES_PER_TRACK = 3
"""More than one, so that a correction survives the deletion of a photo."""


def label_span(wearer: Wearer, kind: str, value: str, first: str, last: str) -> None:
    _label(wearer, [Label(wearer.id, kind, value, *_span(wearer, first, last))])


def label_tracks(wearer: Wearer, kind: str, value: str, track_ids: Collection[str]) -> None:
    """Labels one face in each window of the tracks, which overrules any earlier label there."""
    faces = wearer.faces[wearer.faces["track_id"].isin(track_ids)]
    windows = wearer.read("track_windows", columns=["window_id", "track_id", "face_ids"])
    steps = windows[windows["track_id"].isin(track_ids)].explode("face_ids")
    faces = faces.merge(steps[["window_id", "face_ids"]], left_on="face_id", right_on="face_ids")
    faces = largest(faces, ["window_id"])
    if set(faces["track_id"]) != set(track_ids):
        raise EgolakeError("That track is no longer in the lake; reload the page.")
    points = zip(faces["taken_at"], _points(faces).to_dict("records"), strict=True)
    _label(wearer, [Label(wearer.id, kind, value, at, at, **point) for at, point in points])


def exclude(wearer: Wearer, first: str, last: str) -> None:
    row = span_exclusion(wearer.id, *_span(wearer, first, last), wearer.files)
    # With an id of its own, undoing it cannot lift a participant's exclusion of the same span.
    row["exclusion_id"] = digest(row["exclusion_id"], REVIEW)
    wearer.lake.add("exclusions", exclusion_rows([row], REVIEW))


def mark(wearer: Wearer, person_id: str, status: Status) -> str:
    return _correct(wearer, status, wearer.faces_of(person_id).assign(side=0))


def merge(wearer: Wearer, person_ids: Collection[str]) -> str:
    if len(set(person_ids)) < 2:
        raise EgolakeError("A merge needs at least two different people.")
    faces = pd.concat([wearer.faces_of(person_id) for person_id in set(person_ids)])
    together = faces[faces.duplicated("photo_id", keep=False)]
    if len(together):
        names = " and ".join(sorted(set(together["person_id"])))
        raise EgolakeError(f"{names} are seen in one photo, so they are different people.")
    return _correct(wearer, "merge", faces.assign(side=0))


def split(wearer: Wearer, person_id: str, others: Collection[str]) -> str:
    """`others` are the tracks or faces of this person that show someone else."""
    faces = wearer.faces_of(person_id)
    if unknown := set(others) - {*faces["track_id"], *faces["face_id"]}:
        raise EgolakeError(f"{min(unknown)} is not a track or a face of {person_id}.")
    is_other = faces["track_id"].isin(others) | faces["face_id"].isin(others)
    if is_other.all() or not is_other.any():
        raise EgolakeError(f"A split takes out some of the faces of {person_id}, and leaves some.")
    return _correct(wearer, "split", faces.assign(side=is_other.astype(int)))


def _correct(wearer: Wearer, kind: str, faces: pd.DataFrame) -> str:
    """Names a few faces of each track, and every face of a track that is cut in two."""
    tracks = faces.groupby("track_id")
    position, size = tracks.cumcount(), tracks["side"].transform("size")
    is_cut = tracks["side"].transform("nunique") > 1
    part = position.where(is_cut, position * FACES_PER_TRACK // size)
    named = largest(faces.assign(part=part), ["track_id", "part"])
    now = pd.Timestamp.now("UTC")
    correction_id = digest(wearer.id, kind, now.isoformat())
    rows = _points(named).assign(side=named["side"], kind=kind, correction_id=correction_id)
    wearer.lake.add("corrections", rows.assign(participant_id=wearer.id, entered_at=now))
    return correction_id


def _label(wearer: Wearer, labels: list[Label]) -> None:
    try:
        clean = [replace(each, value=label_value(each.kind, each.value, {})) for each in labels]
        rows = label_rows(clean, REVIEW)
    except ValueError as error:
        raise EgolakeError(f"The label's {error}.") from None
    rows = anchored(rows, wearer.photos.reset_index())
    # Rows with one time are one entry, and are undone together.
    wearer.lake.add("labels", rows.assign(entered_at=rows["entered_at"].max()))


def _span(wearer: Wearer, first: str, last: str) -> tuple[pd.Timestamp, pd.Timestamp]:
    start, end = sorted(wearer.photo(photo_id)["taken_at"] for photo_id in (first, last))
    return start, end


def _points(faces: pd.DataFrame) -> pd.DataFrame:
    return faces[["photo_id"]].assign(
        point_x=faces["x"] + faces["width"] // 2, point_y=faces["y"] + faces["height"] // 2
    )
