"""Finds the files that are copies of another photo, at full size or smaller."""

from collections import defaultdict
from typing import Any

import pandas as pd

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import TimeSource

_TRUST = {source.value: rank for rank, source in enumerate(TimeSource)}
_MOST_COMPARED = 20
"""Photos of one second among which small copies are looked for. More are a burst or a series."""


def duplicates(files: pd.DataFrame) -> pd.Series:
    """The reason, for each row that has the same picture as another.

    The same picture is two photos only at two times from the same kind of source. A copy that was
    renamed or separated from its log has a worse source of time, or none.
    """
    files = files[files.content_id.duplicated(keep=False)]
    files = files[files.content_id.notna() & files.status.isin(["accepted", "rejected"])]
    paths = files.drop_duplicates("path")
    by_content = defaultdict(list)
    for row in files[
        files.content_id.isin(paths.content_id[paths.content_id.duplicated()])
    ].itertuples():
        by_content[row.content_id].append(row)
    reasons = {}
    for copies in by_content.values():
        best, *others = sorted(copies, key=_preference)
        if best.status != "accepted":
            continue
        originals = {best.photo_id: best}
        for row in others:
            is_comparable = row.time_source == best.time_source
            # A video is one recording, whatever start its copy is given.
            if pd.notna(row.video_seconds):
                is_comparable = row.path == best.path
            original = originals.setdefault(row.photo_id, row) if is_comparable else best
            if original is not row:
                reasons[row.Index] = f"the same picture as {original.path}"
    return pd.Series(reasons, dtype=object)


def _preference(row: Any) -> tuple[object, ...]:
    return (
        row.status != "accepted",
        _TRUST.get(row.time_source, len(_TRUST)),
        pd.isna(row.orientation),
        row.path.count("/"),
        len(row.path),
        row.path,
    )


def small_copies(files: pd.DataFrame) -> pd.Series:
    """The reason, for each photo that is named after one of the same second and twice its size."""
    files = files[files.taken_at.notna() & files.taken_at.duplicated(keep=False)]
    stills = files[(files.status == "accepted") & files.video_seconds.isna()]
    by_time = defaultdict(list)
    for row in stills[stills.taken_at.duplicated(keep=False)].itertuples():
        header = Header.from_stored(row.header, was_usable=True) or Header()
        name = row.path.rpartition("/")[2].lower()
        by_time[row.taken_at].append((header.width * header.height, name, row))
    reasons = {
        row.Index: f"a small copy of {original.path}"
        for photos in by_time.values()
        if len(photos) <= _MOST_COMPARED
        for most, original_name, original in sorted(photos, key=lambda photo: photo[:2])
        for pixels, name, row in photos
        if 2 * pixels <= most and original_name.rpartition(".")[0] in name
    }
    return pd.Series(reasons, dtype=object)
