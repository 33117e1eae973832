"""The first half of ingest: a row for each file, from what it and the files beside it say.

A file's earlier row is used again while nothing that it was made from has changed, so a new card
costs little more among many earlier ones than alone.
"""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.study.cameras.cards import Cards, Item
from egolake.study.cameras.header import READER_VERSION, Header
from egolake.study.cameras.lenses import focal_length
from egolake.study.cameras.listing import Listed, list_files
from egolake.study.cameras.roles import LOG_NAMES, MANIFEST_NAMES, SIDECAR_SUFFIXES
from egolake.study.clock import CameraClock
from egolake.study.overlaps import OVERLAP_WARNINGS
from egolake.study.participant import Participant
from egolake.study.paths import prefixes
from egolake.study.settings import IngestSettings
from egolake.study.time_conflicts import time_warning

VERSION = 3
"""Of the ingest step."""


@dataclass(slots=True)
class _Row:
    path: str
    size_bytes: int
    change_token: str
    status: str
    reason: str | None
    camera: str | None
    video_seconds: float | None
    orientation: int | None
    reading_id: str | None
    header: str | None = None
    content_id: str | None = None
    photo_id: str | None = None
    camera_time: str | None = None
    time_source: str | None = None
    taken_at: datetime | None = None
    utc_offset_minutes: int | None = None
    focal_px: float | None = None
    focal_source: str | None = None
    warning: str | None = None


_COLUMNS = [field.name for field in fields(_Row)]
_NUMBERS = dict.fromkeys(("video_seconds", "orientation", "utc_offset_minutes", "focal_px"), float)


def read_folder(
    photos_root: str, participant: Participant, settings: IngestSettings, previous: pd.DataFrame
) -> pd.DataFrame:
    """In order of path. A photo with a time is `accepted`; `previous` are the last run's rows."""
    listed = pd.DataFrame(
        list_files(photos_root, participant.participant_id), columns=Listed._fields
    )
    # These change often, and only the second half of ingest uses them.
    about_them = participant.model_dump(exclude={"on_hold", "reviewed_until", "study_end"})
    recipe = digest(VERSION, READER_VERSION, about_them, settings.model_dump())
    listed["reading_id"], is_kept = _unchanged(listed, previous, recipe)
    kept = previous[previous.path.isin(listed.path[is_kept])]
    to_read = listed[~is_kept]
    cards = Cards(
        photos_root,
        [Listed(*file) for file in to_read[list(Listed._fields)].itertuples(index=False)],
        listed.path.tolist(),
        _known_headers(previous[previous.path.isin(to_read.path)]),
        settings,
        participant.camera,
        participant.frame_interval_seconds,
    )
    items = list(cards.items())
    clock = CameraClock(participant, {item.file.path: item.stamp for item in items if item.stamp})
    reading_ids = dict(zip(to_read.path, to_read.reading_id, strict=True))
    rows = [_row(item, participant, clock, reading_ids[item.file.path]) for item in items]
    new = pd.DataFrame(
        {name: [getattr(row, name) for row in rows] for name in _COLUMNS}, dtype=object
    )
    parts = [_typed(part) for part in (new, _as_first_read(kept))]
    files = pd.concat([part for part in parts if len(part)] or parts[:1])
    return files.sort_values("path", kind="stable", ignore_index=True)


def _unchanged(
    listed: pd.DataFrame, previous: pd.DataFrame, recipe: str
) -> tuple[pd.Series, pd.Series]:
    """Each file's `reading_id`, and whether its earlier row still holds.

    The id digests all that a row is made from besides the file itself: the recipe, every manifest,
    the camera logs in its folder or above, and the sidecars in its folder or its `meta` folder.
    """
    paths = listed.path.astype("string[pyarrow]")
    lower = paths.str.lower()
    # Sidecars, in `meta` or not, share an id with their photos, so that they are read together.
    folders = paths.str.replace(r"(?i)(/meta)?/[^/]*$", "", regex=True).astype(object)

    def digests(names: tuple[str, ...]) -> tuple[pd.Series, dict[str, int]]:
        is_named = lower.str.endswith(names).astype(bool)
        hashes = pd.util.hash_pandas_object(listed[is_named], index=False, categorize=False)
        return is_named, hashes.groupby(folders[is_named]).sum().to_dict()

    (is_manifest, manifests), (is_log, logs) = digests(MANIFEST_NAMES), digests(LOG_NAMES)
    is_sidecar, sidecars = digests(SIDECAR_SUFFIXES)
    shared = digest(recipe, sorted(manifests.values()), bool(logs))
    ids = folders.map(
        {
            folder: digest(shared, sidecars.get(folder), list(map(logs.get, prefixes(folder))))
            for folder in folders.unique()
        }
    )
    earlier = previous[previous.reading_id.notna()].drop_duplicates("path").set_index("path")
    earlier = earlier[["size_bytes", "change_token", "reading_id"]].reindex(listed.path)
    now = listed.assign(reading_id=ids)
    is_kept = np.logical_and.reduce([earlier[c].to_numpy() == now[c].to_numpy() for c in earlier])
    is_needed = is_manifest | is_log | (is_sidecar & folders.isin(folders[~is_kept]))
    return ids, is_kept & ~is_needed


def _as_first_read(rows: pd.DataFrame) -> pd.DataFrame:
    """Earlier rows, without what the second half of ingest did to them."""
    rows = rows.drop_duplicates("path")  # Another program may have doubled some.
    is_photo = rows.taken_at.notna()
    return rows[_COLUMNS].assign(
        status=rows.status.mask(is_photo, "accepted"),
        reason=rows.reason.where(~is_photo, None),
        orientation=rows.orientation.mask(rows.orientation_assumed.eq(True)),
        warning=rows.warning.where(~rows.warning.isin(OVERLAP_WARNINGS), None),
    )


def _typed(rows: pd.DataFrame) -> pd.DataFrame:
    taken_at = pd.to_datetime(rows.taken_at, utc=True).dt.as_unit("ns")
    return rows.astype(dict.fromkeys(_COLUMNS, object) | _NUMBERS).assign(taken_at=taken_at)


def _known_headers(previous: pd.DataFrame) -> dict[Listed, Header]:
    known = {}
    for row in previous[previous.header.notna()].itertuples():
        is_timed_photo = pd.notna(row.photo_id) and pd.isna(row.video_seconds)
        was_usable = row.status == "metadata" or (is_timed_photo and row.status != "outside_study")
        if header := Header.from_stored(row.header, was_usable):
            known[Listed(row.path, row.size_bytes, row.change_token)] = header
    return known


def _row(item: Item, participant: Participant, clock: CameraClock, reading_id: str) -> _Row:
    path = item.file.path
    is_reusable = item.is_self_contained and path not in clock.timed_by_neighbours
    row = _Row(
        *item.file,
        *(item.status, item.reason, item.camera, item.video_seconds, item.orientation),
        reading_id if is_reusable else None,
    )
    if item.header:
        row.content_id = item.header.content_id
        row.header = None if item.video_seconds else item.header.stored()
    if not (item.header and item.stamp and item.camera):
        return row
    row.camera_time = (item.stamp.wall + item.elapsed).isoformat(" ")
    row.time_source = item.stamp.source.value
    row.photo_id = digest(
        participant.participant_id, row.content_id, row.camera_time, row.video_seconds
    )
    if path in clock.doubts:
        row.status, row.reason, row.reading_id = "rejected", clock.doubts[path], None
        return row
    row.taken_at = clock.instants[path] + item.elapsed
    offset = clock.wearer_zones.local(row.taken_at).utcoffset() or timedelta(0)
    row.utc_offset_minutes = offset // timedelta(minutes=1)
    size = item.header.width, item.header.height
    row.focal_px, row.focal_source = focal_length(
        item.camera, size, item.header.focal_35mm, participant.field_of_view
    )
    row.warning = time_warning(item, participant, clock)
    return row
