"""manifest.csv: times and orientations that the files do not give, or give wrongly."""

import posixpath
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from upath import UPath

from egolake.core.dates import DateOrder
from egolake.core.spreadsheets import choose_table, read_sheet
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.paths import from_participant, path_key, prefixes

FRAME_INTERVALS = (0.01, 86400)
"""The shortest and the longest time between the frames of a time-lapse, in seconds."""
PATH_ALIASES = dict.fromkeys(("file", "file_name", "photo", "image"), "path")
_ALIASES = {
    **PATH_ALIASES,
    **dict.fromkeys(("time", "timestamp", "datetime", "start", "start_time"), "taken_at"),
    "interval_seconds": "frame_interval_seconds",
}


class ManifestRow(NamedTuple):
    """What a manifest says about one file or folder."""

    stamp: Stamp | None = None
    orientation: int | None = None
    frame_interval_seconds: float | None = None

    def filled_from(self, other: "ManifestRow") -> "ManifestRow":
        """With the other row's cells where its own are empty."""
        return ManifestRow._make(own or theirs for own, theirs in zip(self, other, strict=True))


class Manifests:
    """The rows of all of a participant's manifests."""

    def __init__(self, photos_root: str, paths: Sequence[str], order: DateOrder | None) -> None:
        self._rows: dict[str, ManifestRow] = {}
        for folder in dict.fromkeys(map(posixpath.dirname, paths)):
            path = choose_table(photos_root, [p for p in paths if posixpath.dirname(p) == folder])
            for key, row in _read(photos_root, path, order).items():
                self._rows[key] = row.filled_from(self._rows.get(key, row))

    def own_row(self, path: str) -> ManifestRow | None:
        """The row that names this very file."""
        return self._rows.get(path_key(path)) if self._rows else None

    def merged_row(self, path: str) -> ManifestRow:
        """The file's own row, filled in from its folders' rows. A folder's time does not apply."""
        merged = self.own_row(path) or ManifestRow()
        for folder in reversed(prefixes(path_key(path))[:-1]) if self._rows else ():
            if row := self._rows.get(folder):
                merged = merged.filled_from(row._replace(stamp=None))
        return merged


def _read(photos_root: str, path: str, order: DateOrder | None) -> dict[str, ManifestRow]:
    """By `path_key`. Paths start at the manifest's folder, or with the participant's."""
    optional = ["taken_at", "orientation", "frame_interval_seconds"]
    folder, participant = path_key(posixpath.dirname(path)), path_key(path.partition("/")[0])
    sheet = read_sheet(
        UPath(photos_root) / path, ["path"], optional, _ALIASES, order, [participant]
    )
    is_meant_for_times = any(re.search("time|date|taken|when", name) for name in sheet.rows)
    if is_meant_for_times or not any(name in sheet for name in optional):
        sheet.require("path", "taken_at")
    by_key: dict[str, ManifestRow] = {}
    for row in sheet.records(
        sheet.text("path", required=True),
        sheet.datetimes("taken_at"),
        sheet.numbers("orientation"),
        sheet.numbers("frame_interval_seconds", within=FRAME_INTERVALS),
    ):
        if row.taken_at and not isinstance(row.taken_at, datetime):
            raise sheet.error(row.line, "taken_at needs a time of day, as in 2024-01-31 14:30:00")
        if row.orientation not in (None, *range(1, 9)):
            raise sheet.error(
                row.line,
                "orientation must be an EXIF code from 1 to 8: 1 as it is, 3 for a half turn, "
                "6 for a quarter turn clockwise, 8 for one anticlockwise",
            )
        stamp = row.taken_at and Stamp(row.taken_at.replace(microsecond=0), TimeSource.MANIFEST)
        orientation = row.orientation and int(row.orientation)
        key = path_key(from_participant(row.path, participant))
        given = ManifestRow(stamp, orientation, row.frame_interval_seconds)
        if by_key.setdefault(path_key(f"{folder}/{key}"), given) != given:
            raise sheet.error(row.line, f"{row.path} has an earlier row that differs")
        if f"{key}/".startswith(f"{participant}/"):
            by_key.setdefault(key, given)
    return by_key
