"""Finds a wearer's photos that overlap in time, or share one second.

One person is in one place at a time, so such files are a second lens or camera, parts or a series
that are named by their common start, or a card with a wrong clock. Files whose time cannot be
right are rejected, and the others get a warning.
"""

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.study.cameras.stamp import TimeSource
from egolake.study.paths import cards_of

SAME_SECOND = (
    "several photos share one second, as with a burst, two lenses, edited copies or a series that "
    "is named by its start. Give their times in manifest.csv, or exclude the extra files"
)
INTERLEAVED = (
    "two cards, cameras or recordings overlap in time. Correct a wrong clock in "
    "clock_corrections.csv, or exclude one of them"
)
OVERLAP_WARNINGS = (SAME_SECOND, INTERLEAVED)
_SERIES_PHOTOS = 10
"""This many photos with one time in their names, and no other within a minute, are a series."""
_START_SECONDS = 2
"""Two lenses of one camera start recording within this time of each other."""
_ALTERNATION_SECONDS = 300
_MIN_ALTERNATIONS = 2
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


def impossible_times(files: pd.DataFrame) -> pd.Series:
    """The reason, for each accepted row that must be rejected."""
    columns = ["path", "taken_at", "time_source", "video_seconds"]
    may_be = files.video_seconds.notna() | files.time_source.isin([TimeSource.FILE_NAME.value])
    accepted = files.loc[may_be & files.status.isin(["accepted"]), columns]
    named = accepted[(accepted.time_source == TimeSource.FILE_NAME) & accepted.video_seconds.isna()]
    frames = accepted[
        accepted.video_seconds.notna() & (accepted.time_source != TimeSource.MANIFEST)
    ]
    return pd.Series(_series_named_by_start(named) | _overlapping_frames(frames), dtype=object)


def overlap_warnings(files: pd.DataFrame) -> pd.Series:
    """The warning, for each accepted row that alternates or shares its second with others."""
    columns = ["path", "camera", "video_seconds", "taken_at", "day"]
    photos = files.loc[files.status.isin(["accepted"]), columns].sort_values(
        "taken_at", kind="stable"
    )
    warnings = pd.Series(None, photos.index, object)
    if len(photos):
        seconds, (days, _) = seconds_of(photos.taken_at), pd.factorize(photos.day)
        cards, streams = _streams(photos)
        warnings[_is_interleaved(seconds, days, streams)] = INTERLEAVED
        warnings[_shares_a_second(seconds, days, streams)] = SAME_SECOND
        warnings[_is_interleaved(seconds, days, cards)] = INTERLEAVED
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
    """Of two videos that run at once, the one that starts first is kept.

    The other loses the frames that overlap, or all of them if it has the same start, since it may
    be a later part of one recording.
    """
    seconds = pd.Series(seconds_of(frames.taken_at), frames.index)
    videos = seconds.groupby(frames.path)
    reasons: dict[int, str] = {}
    kept, kept_start, kept_end = "", -np.inf, -np.inf
    for path, start, end in (
        videos.agg(["min", "max"]).sort_values("min", kind="stable").itertuples()
    ):
        has_same_start = start - kept_start <= _START_SECONDS
        if start < kept_end or has_same_start:
            own = videos.get_group(path)
            reasons |= dict.fromkeys(
                own.index[has_same_start | (own <= kept_end + _START_SECONDS)],
                f"recorded at the same time as {kept}, which is used; if it is a later part of "
                "that recording, give its start in manifest.csv",
            )
        if end > kept_end + _START_SECONDS and not has_same_start:
            kept, kept_start, kept_end = path, start, end
    return reasons


def _streams(photos: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A number for each photo's card and camera, and one for its stream.

    A stream is one video, or the photos of one card and camera whose names differ only in digits.
    """
    cards = photos.groupby([cards_of(photos.path), "camera"], sort=False).ngroup().to_numpy()
    names = "/".join([path.rpartition("/")[2] for path in photos.path.tolist()])
    forms = pd.Series(names.translate(_WITHOUT_DIGITS).split("/"), photos.index)
    forms[photos.camera.isin(["autographer"])] = ""  # One camera's names vary in letters too.
    kinds, distinct = pd.factorize(forms.where(photos.video_seconds.isna(), photos.path))
    return cards, cards * len(distinct) + kinds


def _shares_a_second(seconds: np.ndarray, days: np.ndarray, streams: np.ndarray) -> np.ndarray:
    """An Autographer now and then takes two photos in a second, so one stream's rare pairs pass."""
    _, first, second, counts = np.unique(
        np.floor(seconds), return_index=True, return_inverse=True, return_counts=True
    )
    is_shared = counts > 1
    is_mixed = np.bincount(second, streams != streams[first][second]) > 0
    padded = np.pad(is_shared, 1)
    is_in_a_row = padded[:-2] & is_shared & padded[2:]
    is_usual = np.bincount(days, is_shared[second]) >= np.bincount(days) / 2
    return ((counts > 2) | is_mixed | is_in_a_row)[second] | (is_shared[second] & is_usual[days])


def _is_interleaved(seconds: np.ndarray, days: np.ndarray, streams: np.ndarray) -> np.ndarray:
    """Whether another stream's photo lies between each photo and the one just before in its own."""
    order = np.argsort(streams, kind="stable")
    is_resumed = np.zeros(len(order), bool)
    is_resumed[order[1:]] = (
        (np.diff(streams[order]) == 0)
        & (np.diff(order) > 1)
        & (np.diff(seconds[order]) <= _ALTERNATION_SECONDS)
    )
    return is_resumed & (np.bincount(days, is_resumed) >= _MIN_ALTERNATIONS)[days]
