"""Finds a wearer's photos that overlap or pile up in time.

One person is in one place at a time, so such files are a second lens or camera, parts or a series
that are named by their common start, or a card with a wrong clock. Files whose time cannot be
right are rejected, and the others get a warning.
"""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.study.cameras.roles import cards_of
from egolake.study.cameras.stamp import TimeSource

SAME_SECOND = (
    "several photos share one second, as with a burst, two lenses or a series that is named by its "
    "start. Give their times in manifest.csv, or exclude the extra files"
)
INTERLEAVED = (
    "two cards, cameras or recordings overlap in time. Correct a wrong clock in "
    "clock_corrections.csv, or exclude one of them"
)
OVERLAP_WARNINGS = (SAME_SECOND, INTERLEAVED)
_SERIES_PHOTOS = 10
"""So many photos with one time in their names, and none within a minute, are a series."""
_START_SECONDS = 2
"""Two lenses of one camera start recording within this time of each other."""
_ALTERNATION_SECONDS = 300
_FEWEST_ALTERNATIONS = 2


def impossible_times(files: pd.DataFrame) -> pd.Series:
    """The reason, for each accepted row that must be rejected."""
    accepted = files[files.status == "accepted"]
    named = accepted[(accepted.time_source == TimeSource.FILE_NAME) & accepted.video_seconds.isna()]
    frames = accepted[
        accepted.video_seconds.notna() & (accepted.time_source != TimeSource.MANIFEST)
    ]
    return pd.Series(_series_named_by_start(named) | _overlapping_frames(frames), dtype=object)


def overlap_warnings(files: pd.DataFrame) -> pd.Series:
    """The warning, for each accepted row that overlaps or piles up with others."""
    columns = ["path", "camera", "video_seconds", "taken_at", "day"]
    photos = files.loc[files.status == "accepted", columns].sort_values("taken_at", kind="stable")
    warnings = pd.Series(None, photos.index, object)
    if len(photos):
        warnings[_is_piled_up(photos)] = SAME_SECOND
        warnings[_is_interleaved(photos)] = INTERLEAVED
    return warnings.dropna()


def _series_named_by_start(photos: pd.DataFrame) -> dict[int, str]:
    counts = photos.taken_at.value_counts().sort_index()
    gaps = np.diff(seconds_of(counts.index.to_series()), prepend=-np.inf, append=np.inf)
    is_series = (counts >= _SERIES_PHOTOS) & (np.minimum(gaps[:-1], gaps[1:]) > 60)
    return {
        row: f"{size} photos have this one time in their names, so it must be the start of their "
        "series; give each photo's time in manifest.csv"
        for at, size in counts[is_series].items()
        for row in photos.index[photos.taken_at == at]
    }


def _overlapping_frames(frames: pd.DataFrame) -> dict[int, str]:
    """Of two videos that run at once, the one that starts first is kept."""
    seconds = pd.Series(seconds_of(frames.taken_at), frames.index)
    videos = seconds.groupby(frames.path)
    reasons: dict[int, str] = {}
    kept, kept_start, kept_end = "", -np.inf, -np.inf
    for path, start, end in (
        videos.agg(["min", "max"]).sort_values("min", kind="stable").itertuples()
    ):
        if start < kept_end or start - kept_start <= _START_SECONDS:
            own = videos.get_group(path)
            reasons |= dict.fromkeys(
                own.index[own <= kept_end + _START_SECONDS],
                f"recorded at the same time as {kept}, which is used; if it is a later part of "
                "that recording, give its start in manifest.csv",
            )
        if end > kept_end + _START_SECONDS:
            kept, kept_start, kept_end = path, start, end
    return reasons


def _is_piled_up(photos: pd.DataFrame) -> np.ndarray:
    """An Autographer now and then takes two photos in a second, so single pairs pass."""
    moment, _ = pd.factorize(photos.taken_at.dt.floor("s"))
    counts = np.bincount(moment)
    is_shared = np.pad(counts > 1, 1)
    is_in_a_row = is_shared[:-2] & is_shared[1:-1] & is_shared[2:]
    shared_today = pd.Series(counts[moment] > 1).groupby(photos.day.to_numpy()).transform("mean")
    is_usual = (counts[moment] > 1) & (shared_today.to_numpy() >= 0.5)
    return ((counts > 2) | is_in_a_row)[moment] | is_usual


def _is_interleaved(photos: pd.DataFrame) -> np.ndarray:
    """Whether each photo is from another stream than both its neighbours, who share one.

    A stream is one video, or the photos of one card and camera whose names differ only in digits.
    """
    names = photos.path.astype("string[pyarrow]").str.replace(r".*/|\d+", "", regex=True)
    parts = (
        cards_of(photos.path),
        photos.camera,
        names.where(photos.video_seconds.isna(), photos.path),
    )
    stream = photos.groupby(list(parts), sort=False).ngroup().to_numpy()
    seconds = seconds_of(photos.taken_at)
    is_between = np.zeros(len(photos), bool)
    is_between[1:-1] = (stream[:-2] == stream[2:]) & (stream[1:-1] != stream[2:])
    is_between[1:-1] &= seconds[2:] - seconds[:-2] <= _ALTERNATION_SECONDS
    today = pd.Series(is_between).groupby(photos.day.to_numpy()).transform("sum").to_numpy()
    return is_between & (today >= _FEWEST_ALTERNATIONS)
