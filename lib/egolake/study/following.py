"""Keeps the lake's labels, corrections, samples and exclusions on their photos.

A run does this twice. Before ingest, it records which pictures the new entries were made on. After
ingest, it updates the entries with those pictures' new times and ids.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.contracts import Contract, contracts
from egolake.lake.failures import plain_failures
from egolake.lake.store import Lake
from egolake.study.exclusions import Widening, follow_exclusions
from egolake.study.labels.anchors import follow_labels, whole_label_id
from egolake.study.timeline import (
    FILE_COLUMNS,
    NO_TIME,
    PHOTO_COLUMNS,
    Anchor,
    Timeline,
    instant,
    read_anchors,
    write_anchors,
)

_VERSIONS_SEARCHED = 20


def without_bookkeeping(contract: Contract) -> list[str]:
    """All columns but those that a run fills in to follow the photos. No result reads them."""
    bookkeeping = ("anchors", "photo_anchor", "content_ids")
    return [name for name in contract.columns if name not in bookkeeping]


def anchored_tables() -> list[str]:
    anchors = {"anchors", "photo_anchor"}
    return [name for name, contract in contracts().items() if anchors & contract.columns.keys()]


@dataclass
class Followed:
    """The tables, labels and exclusions that changed when entries were moved with their photos."""

    tables: set[str] = field(default_factory=set)
    moved_labels: int = 0
    widened: list[Widening] = field(default_factory=list)


def follow_photos(
    lake: Lake, participant_ids: Collection[str], tables: Collection[str]
) -> Followed:
    followed = Followed()
    read_files = lake.readers("files", [*FILE_COLUMNS, "span_ids"])
    read_photos = lake.readers("photos", PHOTO_COLUMNS)
    read_entries = {table: lake.readers(table) for table in tables}
    for name in sorted(read_files.keys() & set(participant_ids)):
        files = read_files[name]()
        timeline = Timeline(files)
        if name in read_photos:
            timeline.compare_with(read_photos[name](), partial(_earlier_content_ids, lake, name))
        for table in (table for table in tables if name in read_entries[table]):
            old = read_entries[table][name]()
            if table == "exclusions":
                new, widened = follow_exclusions(old, files, timeline)
                followed.widened += widened
            else:
                new = _follow_named_photos(old, timeline)
            if table == "labels":
                new = follow_labels(new, timeline)
                followed.moved_labels += _count_moved(old, new)
            if lake.update(table, old, new):
                followed.tables.add(table)
    return followed


def _earlier_content_ids(lake: Lake, participant_id: str, photo_ids: set[str]) -> dict[str, str]:
    """The content id of each of these photos, from the earlier versions of `files` that remain."""
    found: dict[str, str] = {}
    latest = lake.version("files")
    with suppress(EgolakeError), plain_failures():
        for version in range(latest - 1, max(latest - _VERSIONS_SEARCHED, 0), -1):
            rows = lake.read("files", participant_id, ["photo_id", "content_id"], version=version)
            found |= dict(rows[rows.photo_id.isin(photo_ids)].to_numpy())
            if len(found) == len(photo_ids):
                break
    return found


def _follow_named_photos(rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """For rows that name one photo in `photo_id`, and perhaps give its time in `taken_at`."""
    records = rows.to_dict("records")
    for row in records:
        [anchor] = read_anchors(row["photo_anchor"]) or [Anchor(row["photo_id"], 0)]
        for at in timeline.find(anchor)[:1]:
            now = timeline.anchor(at, 0)
            # A point in one frame of a video says nothing of the next frame.
            if anchor.video_seconds in (None, now.video_seconds):
                row |= {"photo_id": now.photo_id, "photo_anchor": write_anchors([now])}
                if "taken_at" in row and timeline.times[at] != NO_TIME:
                    row["taken_at"] = instant(timeline.times[at])
    return pd.DataFrame(records)


def _count_moved(old: pd.DataFrame, new: pd.DataFrame) -> int:
    before, after = (
        set(zip(rows.label_id, rows.started_at, rows.ended_at, strict=True)) for rows in (old, new)
    )
    return len({whole_label_id(label_id) for label_id, _, _ in before ^ after})
