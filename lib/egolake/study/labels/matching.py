"""Finds the photos and faces that one participant's label rows refer to."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.lake.store import Lake
from egolake.study.cameras.stamp import TimeSource
from egolake.study.labels.spans import Span, stretches
from egolake.study.paths import PathIndex
from egolake.study.zones import Zones

_COLUMNS = ["path", "status", "photo_id", "taken_at", "camera_time", "time_source"]
_SHIFT_MINUTES = sorted(range(-24 * 60, 24 * 60 + 1, 30), key=abs)
_FEWEST_COINCIDENCES = 4


class Unmatched(Exception):
    """A row of a label file matches no photo; the message says why."""


class Photos:
    """One participant's photos, looked up by time, path or id."""

    def __init__(self, lake: Lake, participant_id: str, zones: Zones) -> None:
        self.zones = zones
        self._lake, self._participant_id = lake, participant_id
        self._files = lake.read("files", participant_id, [*_COLUMNS, "utc_offset_minutes"])
        self._photos = self._files[self._files.status == "accepted"].sort_values("taken_at")

    def first_within(self, span: Span) -> datetime:
        times = self._photos.taken_at
        if times.empty or times.searchsorted(span[0]) == times.searchsorted(span[1], "right"):
            raise Unmatched("no photo in this span")
        return times.iloc[times.searchsorted(span[0])]

    def spans_shown(self, start: datetime, end: datetime | None, count: int | None) -> list[Span]:
        """The stretches of photos that a browser showed between these times of the camera's clock.

        With no end, it is the stretch at the start. `count` is how many photos the browser showed,
        less any thousands, if the file tells.
        """
        shown = self._by_shown_time
        after = shown.index.searchsorted(end, "right") if end else None
        runs = stretches(shown.iloc[shown.index.searchsorted(start) : after].sort_values())
        if not runs:
            raise Unmatched("no photo in this span")
        if end is None:
            runs = runs[:1]
        total = sum(map(len, runs))
        if count and len(runs) > 2 and total > count and (total - count) % 1000:
            # A card that came after the coding lies between the row's first and last photos.
            runs = [runs[0], runs[-1]]
            if sum(map(len, runs)) != count:
                raise Unmatched("the lake has photos in this span that the coder did not see")
        return [(run.iloc[0], run.iloc[-1]) for run in runs]

    def better_shift(self, edges: Sequence[datetime]) -> int:
        """Minutes by which these times, each of which should be a photo's, are clearly off."""
        shown, times = self._by_shown_time.index, pd.DatetimeIndex(edges).unique()
        hits = [
            (shown.unique().get_indexer(times + pd.Timedelta(minutes=shift)) >= 0).mean()
            for shift in _SHIFT_MINUTES
        ]
        best = int(np.argmax(hits))
        return _SHIFT_MINUTES[best] if hits[best] > max(0.5, 2 * hits[0]) else 0

    def lack_seconds(self, edges: Sequence[datetime]) -> bool:
        """Whether these times, each of which should be a photo's, were cut to whole minutes."""
        shown, times = self._by_shown_time.index, pd.DatetimeIndex(edges).unique()
        in_a_photos_minute = times.isin(shown.floor("min")) | times.isin(shown.round("min"))
        return not any(times.second) and 2 * times.isin(shown).sum() < in_a_photos_minute.sum()

    def are_in_utc(self, edges: Sequence[datetime]) -> bool:
        """Whether times with no offset were copied from photos' UTC, as a Narrative's names show.

        Whole minutes, as in a diary, can meet a steady camera's photos by chance.
        """
        exact = {edge for edge in edges if edge.second and not edge.tzinfo}
        taken = self._photos.taken_at.dt.floor("s")
        as_utc = pd.to_datetime(list(exact), utc=True).isin(taken).sum()
        as_local = pd.to_datetime(list(map(self.zones.utc, exact)), utc=True).isin(taken).sum()
        return as_utc >= _FEWEST_COINCIDENCES and as_utc > max(len(exact) / 2, 2 * as_local)

    def photo(self, written: str) -> tuple[str, datetime]:
        """The id and time of the photo with this id, path or name."""
        photo_id = written if written in self._times else self._photo_at(written)
        return photo_id, self._times[photo_id]

    def without_face(self, points: pd.DataFrame) -> pd.DataFrame:
        """The rows whose `photo_id`, `point_x` and `point_y` are in no face that was found."""
        faces = self._lake.read("faces", self._participant_id, ["photo_id", *BOX])
        hits = faces_under(points.assign(row=points.index), faces)
        return points.drop(hits["row"])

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
    def _by_shown_time(self) -> pd.Series:
        """Browsers show the camera's clock, except that a Narrative's UTC is shown as local."""
        photos = self._photos
        offsets = pd.to_timedelta(photos.utc_offset_minutes, "min")
        shown = pd.to_datetime(photos.camera_time).mask(
            photos.time_source == TimeSource.NARRATIVE_PATH.value,
            photos.taken_at.dt.tz_localize(None) + offsets,
        )
        return photos.taken_at.set_axis(pd.DatetimeIndex(shown)).sort_index()


def shown_time(when: datetime, zones: Zones, coder_zone: tzinfo | None) -> datetime:
    """The time in the photo's name, from a browser's time.

    The Oxford browser reads names as the coder's local time, converts that to UTC, and adds the
    photo's number as milliseconds.
    """
    if when.tzinfo:
        when = when.astimezone(coder_zone) if coder_zone else zones.local(when)
    return when.replace(tzinfo=None, microsecond=0)
