"""Finds the photos and faces that one participant's label rows speak of."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.study.cameras.stamp import TimeSource
from egolake.study.paths import PathIndex
from egolake.study.zones import Zones

Span = tuple[datetime, datetime]

_COLUMNS = ["path", "status", "photo_id", "taken_at", "camera_time", "time_source"]
_SHIFT_MINUTES = sorted(range(-24 * 60, 24 * 60 + 1, 30), key=abs)


class Unmatched(Exception):
    """Says why a row has no photo."""


class Photos:
    def __init__(self, lake: Lake, participant_id: str, zones: Zones) -> None:
        self.zones = zones
        self._lake, self._participant_id = lake, participant_id
        self._files = lake.read("files", participant_id, [*_COLUMNS, "utc_offset_minutes"])
        self._photos = self._files[self._files.status == "accepted"].sort_values("taken_at")

    def require_within(self, span: Span) -> None:
        times = self._photos.taken_at
        if times.empty or times.searchsorted(span[0]) == times.searchsorted(span[1], "right"):
            raise Unmatched("no photo in this span")

    def span_by_camera_clock(self, start: datetime, end: datetime) -> Span:
        """From the first to the last photo that a browser showed between these times."""
        shown = self._by_shown_time
        inside = shown.iloc[
            shown.index.searchsorted(start) : shown.index.searchsorted(end, "right")
        ]
        if inside.empty:
            raise Unmatched("no photo in this span")
        return inside.min(), inside.max()

    def better_shift(self, edges: Sequence[datetime]) -> int:
        """Minutes by which these times, each of which should be a photo's, are clearly off."""
        shown, times = self._by_shown_time.index, pd.DatetimeIndex(edges).unique()
        hits = [
            (shown.unique().get_indexer(times + pd.Timedelta(minutes=shift)) >= 0).mean()
            for shift in _SHIFT_MINUTES
        ]
        best = int(np.argmax(hits))
        return _SHIFT_MINUTES[best] if hits[best] > max(0.5, 2 * hits[0]) else 0

    def photo(self, written: str) -> tuple[str, datetime]:
        """The id and time of the photo with this id, path or name."""
        photo_id = written if written in self._times else self._photo_at(written)
        return photo_id, self._times[photo_id]

    def has_face(self, photo_id: str, point: tuple[int, int]) -> bool:
        return any(
            x <= point[0] <= x + width and y <= point[1] <= y + height
            for x, y, width, height in self._boxes.get(photo_id, ())
        )

    def _photo_at(self, written: str) -> str:
        try:
            path = self._index.find(written)
        except ValueError as error:
            raise Unmatched(str(error)) from None
        if path not in self._by_path:
            raise Unmatched(f"there is no photo {written!r}")
        (status, photo_id), *further_frames = self._by_path[path]
        if further_frames:
            raise Unmatched(f"{written!r} is a video; give the frame's photo_id")
        if photo_id not in self._times:
            raise Unmatched(f"{written!r} is not analysed ({status})")
        return photo_id

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex(self._files.path)

    @cached_property
    def _by_path(self) -> dict[str | None, list[tuple[str, str]]]:
        rows: dict[str | None, list[tuple[str, str]]] = {}
        for row in self._files.itertuples():
            rows.setdefault(row.path, []).append((row.status, row.photo_id))
        return rows

    @cached_property
    def _times(self) -> dict[str, datetime]:
        return dict(zip(self._photos.photo_id, self._photos.taken_at, strict=True))

    @cached_property
    def _boxes(self) -> dict[str, list[tuple[int, ...]]]:
        columns = ["photo_id", "x", "y", "width", "height"]
        faces = self._lake.read("faces", self._participant_id, columns)[columns]
        boxes: dict[str, list[tuple[int, ...]]] = {}
        for photo_id, *box in faces.itertuples(index=False):
            boxes.setdefault(photo_id, []).append(tuple(box))
        return boxes

    @cached_property
    def _by_shown_time(self) -> pd.Series:
        """Browsers show the camera's clock, except that a Narrative's UTC is shown as local."""
        photos = self._photos
        offsets = pd.to_timedelta(photos.utc_offset_minutes, "min")
        shown = pd.to_datetime(photos.camera_time).mask(
            photos.time_source == TimeSource.NARRATIVE_PATH.value,
            photos.taken_at.dt.tz_localize(None) + offsets,
        )
        return photos.taken_at.set_axis(pd.DatetimeIndex(shown)).sort_index()


def shown_time(moment: datetime, zones: Zones, coder_zone: tzinfo | None) -> datetime:
    """The time in the photo's name, from a browser's time.

    The Oxford browser reads names as the coder's local time, converts that to UTC, and adds the
    photo's number as milliseconds.
    """
    if moment.tzinfo:
        moment = moment.astimezone(coder_zone) if coder_zone else zones.local(moment)
    return moment.replace(tzinfo=None, microsecond=0)
