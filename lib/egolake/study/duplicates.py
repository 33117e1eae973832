"""Finds the files that are copies of another photo, at full size or smaller."""

from collections import defaultdict

import pandas as pd

from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import TimeSource

_TRUST = {source.value: rank for rank, source in enumerate(TimeSource)}
_MAX_COMPARED = 20
"""If more photos than this share a second, they are a burst, and not searched for small copies."""


def duplicates(files: pd.DataFrame) -> pd.Series:
    """The reason, for each row that has the same picture as another.

    The same picture is two photos only at two times from the same kind of source. A copy that was
    renamed or separated from its log has a worse source of time, or none.
    """
    files = files[files.content_id.duplicated(keep=False)]
    files = files[files.content_id.notna() & files.status.isin(["accepted", "rejected"])]
    files = files[files.groupby("content_id").path.transform("nunique") > 1]
    if files.empty:
        return pd.Series(dtype=object)
    preference = {
        "is_rejected": files.status != "accepted",
        "distrust": files.time_source.map(_TRUST),
        "lacks_orientation": files.orientation.isna(),
        "depth": files.path.str.count("/"),
        "length": files.path.str.len(),
        "path": files.path,
    }
    files = files.loc[pd.DataFrame(preference).sort_values(list(preference)).index]
    best = files.groupby("content_id")[["path", "status", "time_source"]].transform("first")
    # A video is one recording, whatever start its copy is given.
    may_differ = (files.time_source == best.time_source) & files.video_seconds.isna()
    original = (
        files[may_differ].groupby("photo_id").path.transform("first").combine_first(best.path)
    )
    is_copy = (best.status == "accepted") & files.path.ne(original)
    return "the same picture as " + original[is_copy]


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
        if len(photos) <= _MAX_COMPARED
        for most, original_name, original in sorted(photos, key=lambda photo: photo[:2])
        for pixels, name, row in photos
        if 2 * pixels <= most and original_name.rpartition(".")[0] in name
    }
    return pd.Series(reasons, dtype=object)
