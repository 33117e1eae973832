"""Keeps each label on the photos that it was made on, whatever happens to their times.

A label whose photos move together moves with them. One whose photos move apart, or that other
photos move into, is cut into pieces. The pieces join again if the change is undone.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from egolake.study.labels.rows import REVIEW
from egolake.study.labels.spans import UNSEEN_SECONDS
from egolake.study.timeline import (
    MICROSECONDS,
    NO_TIME,
    Anchor,
    Timeline,
    instant,
    microseconds,
    read_anchors,
    write_anchors,
)

Row = dict[str, Any]
_PIECE = "+"
"""Further pieces of the label `abc` have the ids `abc+1`, `abc+2` and so on."""
_UNSEEN = UNSEEN_SECONDS * MICROSECONDS


class _Member(NamedTuple):
    """One of a label's photos."""

    at: int
    """Its position in the timeline."""
    anchor: Anchor
    shift: int
    """How far its time has moved since the label was entered."""


def anchored(labels: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """One participant's new labels, with anchors on those of `photos` that each covers."""
    # Only the next run, which has all of the participant's files, can name the pictures.
    timeline = Timeline(photos[["photo_id", "taken_at"]])
    rows = [_with_anchors(row, timeline) for row in labels.to_dict("records")]
    return pd.DataFrame(rows, labels.index) if rows else labels


def follow_labels(labels: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """One participant's labels as they must be for the photos' present times."""
    by_label = defaultdict(list)
    for row in labels.sort_values("label_id").to_dict("records"):
        row = row if isinstance(row["anchors"], str) else _with_missing_anchors(row, timeline)
        by_label[whole_label_id(row["label_id"])].append(row)
    return pd.DataFrame(row for rows in by_label.values() for row in _followed(rows, timeline))


def whole_label_id(label_id: str) -> str:
    """The same for all pieces of one label."""
    return label_id.partition(_PIECE)[0]


def _with_anchors(label: Row, timeline: Timeline, shift: int = 0) -> Row:
    """`shift` is how far the label's photos have moved already."""
    start, end = microseconds(label["started_at"]), microseconds(label["ended_at"])
    covered = list(timeline.between(start + shift, end + shift))
    if start == end:  # A face's label is not about another photo of the same second.
        covered = [
            at for at in covered if timeline.photo_ids[at] == label.get("photo_id")
        ] or covered
    if not covered:
        return label
    anchors = [timeline.anchor(at, timeline.times[at] - shift) for at in covered]
    return label | {
        **_edges(timeline, covered[0], covered[-1], shift),
        "anchors": write_anchors(anchors),
        "entered_start": label["started_at"],
        "entered_end": label["ended_at"],
    }


def _with_missing_anchors(label: Row, timeline: Timeline) -> Row:
    """For a label that covered no photo when it was entered, or that an earlier release stored.

    No migration can do this once, since a backup from before the upgrade may be restored later.
    If the label names its first photo, that shows how far its photos have moved already.
    """
    found = timeline.find(Anchor(label["first_photo_id"], 0))
    shift = 0
    if found and timeline.times[found[0]] != NO_TIME:
        shift = int(timeline.times[found[0]]) - microseconds(label["first_photo_at"])
    label = _with_anchors(label, timeline, shift)
    if label["anchors"] and label["source"] != REVIEW and not label["written_span"]:
        label["written_span"] = timeline.local_span(label["started_at"], label["ended_at"])
    return label


def _followed(pieces: list[Row], timeline: Timeline) -> list[Row]:
    """The pieces that one label has now, from those that are stored."""
    if not isinstance(pieces[0]["anchors"], str):
        return pieces
    members: list[_Member] = []
    missing: list[Anchor] = []
    for piece in pieces:
        found, gone = _members(read_anchors(piece["anchors"]), timeline)
        members += [*found, *_late_photos(piece, found, timeline)]
        missing += gone
    if not members:
        return [_without_photos(piece, timeline) for piece in pieces]
    members = sorted(set(members), key=lambda member: (member.at, member.anchor.time))
    entered = [member.anchor.time for member in members]
    label, rows = pieces[0], []
    for number, run in enumerate(_runs(members, timeline)):
        first, last = run[0], run[-1]
        start, end = int(timeline.times[first.at]), int(timeline.times[last.at])
        # A diary's span begins before its first photo and ends after its last.
        if first.anchor.time == min(entered):
            earlier = microseconds(label["entered_start"]) + first.shift
            start = start if _has_photos(timeline, earlier, start - 1) else min(start, earlier)
        if last.anchor.time == max(entered):
            later = microseconds(label["entered_end"]) + last.shift
            end = end if _has_photos(timeline, end + 1, later) else max(end, later)
        anchors = [*dict.fromkeys(member.anchor for member in run), *(() if number else missing)]
        rows.append(
            label
            | _edges(timeline, first.at, last.at)
            | {
                "label_id": whole_label_id(label["label_id"]) + f"{_PIECE}{number}" * (number > 0),
                "started_at": instant(start),
                "ended_at": instant(end),
                "anchors": write_anchors(anchors),
            }
        )
    return rows


def _members(anchors: list[Anchor], timeline: Timeline) -> tuple[list[_Member], list[Anchor]]:
    """The anchors' photos, and the anchors whose photos are gone or have no time."""
    members, missing = [], []
    for anchor in timeline.renewed(anchors):
        found = [at for at in timeline.find(anchor) if timeline.times[at] != NO_TIME]
        members += [_Member(at, anchor, int(timeline.times[at]) - anchor.time) for at in found]
        missing += [] if found else [anchor]
    return members, missing


def _late_photos(piece: Row, members: list[_Member], timeline: Timeline) -> list[_Member]:
    """Photos that were delivered or released into the piece's span, and so join the label.

    Those that only a change of time has brought there do not.
    """
    start, end = microseconds(piece["started_at"]), microseconds(piece["ended_at"])
    shift = start - microseconds(piece["entered_start"])
    own = [member.at for member in members]
    times = set(timeline.times[own].tolist())
    if members:
        if np.ptp([member.shift for member in members]) > _UNSEEN:
            return []
        start += min(times) - microseconds(piece["first_photo_at"])
        end += max(times) - microseconds(piece["last_photo_at"])
        shift = members[0].shift
    # A photo may have been analysed while the label was entered. It joins if nothing has moved.
    is_unmoved = not np.nan_to_num(timeline.shifts[own]).any()
    return [
        _Member(at, timeline.anchor(at, timeline.times[at] - shift), shift)
        for at in timeline.between(start, end)
        if timeline.is_accepted[at]
        and timeline.times[at] not in times
        and (np.isnan(timeline.shifts[at]) or (is_unmoved and timeline.shifts[at] == 0))
    ]


def _runs(members: list[_Member], timeline: Timeline) -> list[list[_Member]]:
    """Cuts at any photo that is not a member, and at long gaps whose sides moved differently."""
    runs = [[members[0]]]
    for member in members[1:]:
        previous = runs[-1][-1]
        start, end = timeline.times[previous.at], timeline.times[member.at]
        has_moved_apart = member.shift != previous.shift and end - start > _UNSEEN
        is_adjacent = member.at - previous.at <= 1
        if has_moved_apart or (not is_adjacent and _has_photos(timeline, start + 1, end - 1)):
            runs.append([])
        runs[-1].append(member)
    return runs


def _without_photos(piece: Row, timeline: Timeline) -> Row:
    """A label whose photos are gone shrinks to an instant if it would now cover other photos."""
    start = microseconds(piece["started_at"])
    if not _has_photos(timeline, start, microseconds(piece["ended_at"])):
        return piece
    return piece | dict.fromkeys(("started_at", "ended_at"), instant(start + 1))


def _has_photos(timeline: Timeline, start: int, end: int) -> bool:
    span = timeline.between(start, end)
    return bool(timeline.is_accepted[span.start : span.stop].any())


def _edges(timeline: Timeline, first: int, last: int, shift: int = 0) -> Row:
    return {
        "first_photo_id": timeline.photo_ids[first],
        "first_photo_at": instant(timeline.times[first] - shift),
        "last_photo_id": timeline.photo_ids[last],
        "last_photo_at": instant(timeline.times[last] - shift),
    }
