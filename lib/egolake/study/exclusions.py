"""Rows of `exclusions`: how they are made, and which photos they keep out."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.manifest import path_key
from egolake.study.cameras.opening import read_headers
from egolake.study.cameras.roles import Role, role_of
from egolake.study.paths import PathIndex, prefixes

Row = dict[str, Any]
COLUMNS = [
    "participant_id",
    "exclusion_id",
    "path",
    "content_ids",
    "started_at",
    "ended_at",
    "photo_ids",
]


def span_exclusion(
    participant_id: str, started_at: datetime, ended_at: datetime, files: pd.DataFrame | None = None
) -> Row:
    """The participant's `files` rows let it hold on to its photos if their clock is corrected."""
    started_at, ended_at = _utc(started_at), _utc(ended_at)
    if ended_at < started_at:
        raise ValueError("end is before start")
    photo_ids = []
    if files is not None and len(files):
        photo_ids = sorted(
            set(files.photo_id[files.taken_at.between(started_at, ended_at)].dropna())
        )
    return {
        "participant_id": participant_id,
        "exclusion_id": digest(participant_id, started_at.isoformat(), ended_at.isoformat()),
        "started_at": started_at,
        "ended_at": ended_at,
        "photo_ids": photo_ids,
    }


def file_exclusion(participant_id: str, path: str, content_ids: Iterable[str]) -> Row:
    """`path` is a file or a folder, and starts with the participant's folder."""
    content_ids = sorted(set(content_ids))
    return {
        "participant_id": participant_id,
        "exclusion_id": digest(participant_id, path, content_ids),
        "path": path,
        "content_ids": content_ids,
    }


def exclusion_rows(rows: Iterable[Row], source: str) -> pd.DataFrame:
    """Ready for `lake.add`."""
    table = pd.DataFrame([[row.get(column) for column in COLUMNS] for row in rows], columns=COLUMNS)
    for column in ("started_at", "ended_at"):
        table[column] = pd.to_datetime(table[column], utc=True)
    return table.drop_duplicates("exclusion_id").assign(source=source, entered_at=datetime.now(UTC))


class FileFinder:
    """Turns paths as people write them into rows. Files that `known` rows name stay closed."""

    def __init__(self, photos_root: str, known: pd.DataFrame | None) -> None:
        self._photos_root = photos_root
        self._known: dict[str, dict[str, Row]] = {}
        self._listings: dict[str, Any] = {}
        for row in [] if known is None else known[known.path.notna()].itertuples():
            if len(row.content_ids):
                exclusion = file_exclusion(row.participant_id, row.path, row.content_ids)
                self._known.setdefault(row.participant_id, {})[row.path] = exclusion

    def exclusion(self, participant_id: str, written: str) -> Row | None:
        """None if the participant has no such file. Raises ValueError if it is unclear which."""
        known = self._known.get(participant_id, {})
        if participant_id not in self._listings:
            files = {file.path: file for file in list_files(self._photos_root, participant_id)}
            index = PathIndex([*files, *known])
            self._listings[participant_id] = files, index
        files, index = self._listings[participant_id]
        path = index.find(written)
        if path is None:
            return None
        if path in known:
            return known[path]
        inside = [files[each] for each in index.files_at(path) if each in files]
        photos = [file for file in inside if role_of(file.path) in (Role.PICTURE, Role.VIDEO)]
        headers = read_headers(self._photos_root, photos, {}).values()
        return file_exclusion(participant_id, path, filter(None, (h.content_id for h in headers)))


def excluded_files(files: pd.DataFrame, exclusions: pd.DataFrame) -> pd.Series:
    """Which rows of `files` one participant's exclusions keep out."""
    return excluded_pictures(files, exclusions) | spans_over(files, exclusions).astype(bool)


def excluded_pictures(files: pd.DataFrame, exclusions: pd.DataFrame) -> pd.Series:
    """The files that are named, or lie in a named folder, and every copy of their pictures."""
    exclusions = exclusions.reindex(columns=COLUMNS)
    pictures = {each for ids in exclusions.content_ids.dropna() for each in ids}
    if paths := {path_key(path) for path in exclusions.path.dropna()}:
        is_named = [not paths.isdisjoint(prefixes(path_key(path))) for path in files.path]
        pictures.update(files.content_id[np.array(is_named, bool)].dropna())
    return files.content_id.isin(pictures)


def spans_over(
    files: pd.DataFrame, exclusions: pd.DataFrame, earlier: pd.DataFrame | None = None
) -> pd.Series:
    """The ids of the spans that have each file's photo, or None.

    A span keeps a photo that it had in the `earlier` rows, so a corrected clock frees none.
    """
    spans = exclusions.reindex(columns=COLUMNS).dropna(subset="started_at")
    photos: dict[str, set[str]] = {
        span.exclusion_id: set(() if np.ndim(span.photo_ids) == 0 else span.photo_ids)
        for span in spans.itertuples()
    }
    for rows in (files, earlier):
        if rows is None or rows.empty or spans.empty:
            continue
        timed = rows.dropna(subset="taken_at").sort_values("taken_at")
        for span in spans.itertuples():
            first = timed.taken_at.searchsorted(span.started_at)
            last = timed.taken_at.searchsorted(span.ended_at, "right")
            photos[span.exclusion_id].update(timed.photo_id.iloc[first:last])
    if earlier is not None and len(earlier):
        kept = earlier.dropna(subset="span_ids")
        for photo_id, span_ids in zip(kept.photo_id, kept.span_ids, strict=True):
            for span_id in photos.keys() & set(span_ids):
                photos[span_id].add(photo_id)
    by_photo: dict[str, list[str]] = {}
    for span_id in sorted(photos):
        for photo_id in photos[span_id]:
            by_photo.setdefault(photo_id, []).append(span_id)
    return pd.Series([by_photo.get(each) for each in files.photo_id], files.index, object)


def _utc(when: datetime) -> datetime:
    return pd.Timestamp(when).tz_convert(UTC).to_pydatetime()
