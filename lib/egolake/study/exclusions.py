"""Rows of `exclusions`: how they are made, and which photos they keep out."""

import bisect
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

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


class Excluded:
    """One participant's exclusions, as a test for photos."""

    def __init__(self, rows: pd.DataFrame) -> None:
        rows = rows.reindex(columns=COLUMNS)
        self._paths = {path_key(path) for path in rows.path.dropna()}
        self.content_ids = {each for ids in rows.content_ids.dropna() for each in ids}
        self._photo_ids = {each for ids in rows.photo_ids.dropna() for each in ids}
        spans = rows[rows.started_at.notna()].sort_values("started_at")
        self._starts = [_utc(start) for start in spans.started_at]
        self._latest_ends = list(accumulate(map(_utc, spans.ended_at), max))

    def names(self, path: str) -> bool:
        return bool(self._paths) and not self._paths.isdisjoint(prefixes(path_key(path)))

    def covers(self, photo_id: str | None, taken_at: datetime) -> bool:
        started = bisect.bisect(self._starts, taken_at)
        return photo_id in self._photo_ids or bool(
            started and taken_at <= self._latest_ends[started - 1]
        )


def _utc(moment: datetime) -> datetime:
    return pd.Timestamp(moment).tz_convert(UTC).to_pydatetime()
