"""The first half of ingest: a row for each file, from its own metadata and its neighbours'.

A file's earlier row is used again while nothing that it was made from has changed, so a new card
costs little more among many earlier ones than alone.
"""

import re
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.study.cameras.cards import CardReader, Item
from egolake.study.cameras.header import READER_VERSION, Header
from egolake.study.cameras.lenses import focal_length
from egolake.study.cameras.listing import ListedFile, list_files
from egolake.study.cameras.roles import LOG_NAMES, MANIFEST_NAMES, SIDECAR_SUFFIXES
from egolake.study.clock import CameraClock
from egolake.study.overlaps import OVERLAP_WARNINGS
from egolake.study.participant import Participant
from egolake.study.paths import folders_of, prefixes
from egolake.study.settings import IngestSettings
from egolake.study.time_conflicts import time_warning

VERSION = 3
"""Of the ingest step."""

_TYPES: dict[str, Any] = {
    **dict.fromkeys(("path", "change_token", "status", "reason", "warning", "camera"), object),
    **dict.fromkeys(("header", "content_id", "photo_id", "reading_id"), object),
    **dict.fromkeys(("camera_time", "time_source", "focal_source"), object),
    **dict.fromkeys(("video_seconds", "orientation", "utc_offset_minutes", "focal_px"), float),
    "size_bytes": np.int64,
    "taken_at": "datetime64[ns, UTC]",
}
_META = re.compile(r"/meta$", re.I)


def read_folder(
    photos_root: str, participant: Participant, settings: IngestSettings, previous: pd.DataFrame
) -> pd.DataFrame:
    """In order of path. A photo with a time is `accepted`; `previous` are the last run's rows."""
    listed = pd.DataFrame(
        list_files(photos_root, participant.participant_id), columns=ListedFile._fields
    )
    # These change often, and only the second half of ingest uses them.
    details = participant.model_dump(exclude={"on_hold", "reviewed_until", "study_end"})
    settings_id = digest(VERSION, READER_VERSION, details, settings.model_dump())
    positions = pd.Index(listed.path)
    # Where each earlier row's file is in the listing; -1 if it is gone.
    at = positions.get_indexer(previous.path)
    listed["reading_id"], earlier, frames = _unchanged(listed, previous, at, settings_id)
    to_read = listed[earlier < 0]
    files = list(map(ListedFile._make, to_read[list(ListedFile._fields)].itertuples(index=False)))
    headers = _known_headers(previous[np.isin(at, to_read.index)])
    cards = CardReader(photos_root, files, listed.path.tolist(), headers, settings, participant)
    items = list(cards.items(previous.path.take(frames).value_counts().to_dict()))
    clock = CameraClock(participant, {i.file.path: i.stamps[0] for i in items if i.stamps})
    reading_ids = dict(zip(to_read.path, to_read.reading_id, strict=True))
    rows = [_row(item, participant, clock, reading_ids[item.file.path]) for item in items]
    new_at = positions.get_indexer([row["path"] for row in rows])
    kept = np.concatenate([earlier[earlier >= 0], frames[~np.isin(at[frames], new_at)]])
    return _joined(rows, previous.take(kept), np.concatenate([new_at, at[kept]]))


def _joined(rows: list[dict[str, Any]], kept: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """The new and the kept rows, in the order of their files' `positions` and of their frames."""
    _undo_checks(kept)
    columns = {}
    for name, dtype in _TYPES.items():
        new = pd.Series([row.get(name) for row in rows], dtype=object)
        parts = [part.astype(dtype, copy=False) for part in (new, kept[name])]
        columns[name] = pd.concat([part for part in parts if len(part)] or parts[:1])
    order = np.lexsort((columns["video_seconds"].fillna(0), positions))
    in_order = {name: cells.take(order).reset_index(drop=True) for name, cells in columns.items()}
    return pd.DataFrame(in_order, copy=False)


def _unchanged(
    listed: pd.DataFrame, previous: pd.DataFrame, at: np.ndarray, settings_id: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each file's `reading_id`, and the position of its earlier row if that still holds, else -1.

    The third array has the earlier rows of unchanged videos. Those are looked at again, since a
    new file can show that one is a preview, but their frames can be kept.

    The id digests all that a row is made from besides the file itself: the settings, every
    manifest, the camera logs in its folder or above, and the sidecars in its folder or in `meta`.
    """
    lower = listed.path.astype("string[pyarrow]").str.lower()
    codes, folders = folders_of(listed.path)
    # Sidecars, in `meta` or not, share an id with their photos, so that they are read together.
    merged, folders = pd.factorize(np.array([_META.sub("", each) for each in folders], object))
    codes = merged[codes]

    def digests(names: tuple[str, ...]) -> tuple[np.ndarray, dict[str, int]]:
        is_named = lower.str.endswith(names).to_numpy(bool)
        hashes = pd.util.hash_pandas_object(listed[is_named], index=False, categorize=False)
        return is_named, hashes.groupby(folders[codes[is_named]]).sum().to_dict()

    (is_manifest, manifests), (is_log, logs) = digests(MANIFEST_NAMES), digests(LOG_NAMES)
    is_sidecar, sidecars = digests(SIDECAR_SUFFIXES)
    shared = digest(settings_id, sorted(manifests.values()), bool(logs))
    ids = np.array(
        [digest(shared, sidecars.get(f), list(map(logs.get, prefixes(f)))) for f in folders], object
    )[codes]
    rows = np.flatnonzero(at >= 0)
    for column, now in (("reading_id", ids), *listed[["size_bytes", "change_token"]].items()):
        rows = rows[previous[column].to_numpy()[rows] == np.asarray(now)[at[rows]]]
    is_frame = previous.video_seconds.notna().to_numpy()[rows]
    earlier = np.full(len(listed), -1)
    earlier[at[rows[~is_frame]]] = rows[~is_frame]
    earlier[is_manifest | is_log | (is_sidecar & np.isin(codes, codes[earlier < 0]))] = -1
    return ids, earlier, rows[is_frame]


def _undo_checks(rows: pd.DataFrame) -> None:
    """Resets the columns that the second half of ingest changed in these earlier rows."""
    is_photo = rows.taken_at.notna()
    rows["status"] = rows.status.mask(is_photo, "accepted")
    rows["reason"] = rows.reason.where(~is_photo, None)
    rows["orientation"] = rows.orientation.mask(rows.orientation_assumed.eq(True))
    rows["warning"] = rows.warning.where(~rows.warning.isin(OVERLAP_WARNINGS), None)


def _known_headers(previous: pd.DataFrame) -> dict[ListedFile, Header]:
    known = {}
    for row in previous[previous.header.notna()].itertuples():
        is_timed_photo = pd.notna(row.photo_id) and pd.isna(row.video_seconds)
        was_usable = row.status == "metadata" or (is_timed_photo and row.status != "outside_study")
        if header := Header.from_stored(row.header, was_usable):
            known[ListedFile(row.path, row.size_bytes, row.change_token)] = header
    return known


def _row(
    item: Item, participant: Participant, clock: CameraClock, reading_id: str
) -> dict[str, Any]:
    path, header = item.file.path, item.header
    is_reusable = item.is_reusable and path not in clock.timed_by_neighbours
    row: dict[str, Any] = item.file._asdict() | {
        "status": item.status,
        "reason": item.reason,
        "camera": item.camera,
        "video_seconds": item.video_seconds,
        "orientation": item.orientation,
        "reading_id": reading_id if is_reusable else None,
        "content_id": header and header.content_id,
        "header": header.stored() if header and not item.video_seconds else None,
    }
    if not (header and item.stamps and item.camera):
        return row
    camera_time = row["camera_time"] = (item.stamps[0].wall + item.elapsed).isoformat(" ")
    row["time_source"] = item.stamps[0].source.value
    row["photo_id"] = digest(
        participant.participant_id, header.content_id, camera_time, item.video_seconds
    )
    if path in clock.rejections:
        return row | {"status": "rejected", "reason": clock.rejections[path], "reading_id": None}
    row["taken_at"] = clock.instants[path] + item.elapsed
    offset = clock.wearer_zones.local(row["taken_at"]).utcoffset() or timedelta(0)
    row["utc_offset_minutes"] = offset // timedelta(minutes=1)
    row["focal_px"], row["focal_source"] = focal_length(
        item.camera, (header.width, header.height), header.focal_35mm, participant.field_of_view
    )
    row["warning"] = time_warning(path, header, item.stamps, participant, clock)
    return row
