"""manifest.csv: times for files from any other camera, and for videos."""

import posixpath
import unicodedata
from datetime import datetime
from typing import NamedTuple

import pandas as pd
from upath import UPath

from egolake.core.dates import DateOrder
from egolake.core.spreadsheets import read_sheet
from egolake.study.cameras.stamp import Stamp, TimeSource

_ALIASES = {
    **dict.fromkeys(("file", "file_name", "photo", "image"), "path"),
    **dict.fromkeys(("time", "timestamp", "datetime", "start", "start_time"), "taken_at"),
    "interval_seconds": "frame_interval_seconds",
}


class ManifestRow(NamedTuple):
    stamp: Stamp
    orientation: int | None
    frame_interval_seconds: float | None


def path_key(path: str) -> str:
    """The same for a path typed on Windows or stored by a Mac."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/").lower())


def read_manifest(photos_root: str, path: str, order: DateOrder | None) -> dict[str, ManifestRow]:
    """By `path_key`. Paths start at the manifest's folder, or with the participant's."""
    optional = ["orientation", "frame_interval_seconds"]
    sheet = read_sheet(UPath(photos_root) / path, ["path", "taken_at"], optional, _ALIASES)
    folder, participant = path_key(posixpath.dirname(path)), path_key(path.partition("/")[0])
    entries: dict[str, ManifestRow] = {}
    for line, file, moment, orientation, interval in zip(
        sheet.lines,
        sheet.text("path", required=True),
        sheet.moments("taken_at", True, order),
        sheet.numbers("orientation"),
        sheet.numbers("frame_interval_seconds"),
        strict=True,
    ):
        if not isinstance(moment, datetime):
            raise sheet.error(line, "taken_at needs a time of day, as in 2024-01-31 14:30:00")
        if pd.notna(orientation) and orientation not in range(1, 9):
            raise sheet.error(line, "orientation must be an EXIF code from 1 to 8")
        if interval < 0.01 or interval > 86400:
            raise sheet.error(line, "frame_interval_seconds must lie between 0.01 and 86400")
        entry = ManifestRow(
            Stamp.of(moment, TimeSource.MANIFEST),
            None if pd.isna(orientation) else int(orientation),
            None if pd.isna(interval) else interval,
        )
        key = path_key(file)
        if entries.setdefault(path_key(f"{folder}/{key}"), entry) != entry:
            raise sheet.error(line, f"{file} has an earlier row that differs")
        if key.startswith(f"{participant}/"):
            entries.setdefault(key, entry)
    return entries
