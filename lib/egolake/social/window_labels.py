"""Gives windows the labels that coders put on times and on faces."""

from collections.abc import Sequence

import pandas as pd

from egolake.core.boxes import faces_under
from egolake.study.labels.spans import label_at


def span_values(photos: pd.DataFrame, labels: pd.DataFrame) -> dict[str, str | None]:
    """By photo id, the value of the labelled span that covers the photo, or None."""
    ordered = photos.sort_values("taken_at")
    values = label_at(ordered["taken_at"], labels[labels["photo_id"].isna()])
    return dict(zip(ordered["photo_id"], values, strict=True))


def majority_value(photo_ids: Sequence[str], values: dict[str, str | None]) -> str | None:
    """The label of more than half of the photos, if there is one."""
    found = [values.get(photo_id) for photo_id in photo_ids]
    return next((value for value in set(found) if 2 * found.count(value) > len(found)), None)


def track_values(
    windows: pd.DataFrame, photos: pd.DataFrame, faces: pd.DataFrame, labels: pd.DataFrame
) -> list[str | None]:
    """`yes`, `no` or None for each track window.

    A label on a face applies to that face's track, and the one nearest in time counts. It overrides
    a span, which cannot tell a partner from a bystander. But a span of `no` says that nobody was
    a partner, so only a later label on one of the window's own faces overrides it.
    """
    spans = span_values(photos, labels)
    track_of = windows.explode("face_ids").set_index("face_ids")["track_id"].to_dict()
    on_faces = faces_under(labels, faces).sort_values("entered_at", ascending=False)
    by_track = dict(iter(on_faces.groupby(on_faces["face_id"].map(track_of))))
    denials = labels[labels["photo_id"].isna() & (labels["value"] == "no")]
    values = []
    for window in windows.to_dict("records"):
        steps = zip(window["photo_ids"], window["face_ids"], strict=True)
        value = majority_value([photo for photo, face in steps if face], spans)
        if (marks := by_track.get(window["track_id"])) is not None:
            nearest = marks["started_at"].clip(window["started_at"], window["ended_at"])
            mark = marks.loc[(marks["started_at"] - nearest).abs().idxmin()]
            is_denied_since = (
                (denials["entered_at"] > mark["entered_at"])
                & (denials["started_at"] <= mark["started_at"])
                & (denials["ended_at"] >= mark["started_at"])
            ).any()
            is_own = mark["face_id"] in list(window["face_ids"])
            if value != "no" or (is_own and not is_denied_since):
                value = mark["value"]
        values.append(value)
    return values
