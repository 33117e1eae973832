"""Finds a photo again after its time has changed.

Labels, corrections and exclusions keep an anchor for each photo that they were made on: a reference
to its picture. A `photo_id` is not enough, since it changes with the camera time, as when a
manifest is added.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from egolake.study.labels.rows import span_text

FILE_COLUMNS = [
    *("path", "video_seconds", "status", "content_id", "photo_id"),
    *("taken_at", "utc_offset_minutes"),
]
"""The columns of `files` that a timeline needs."""
PHOTO_COLUMNS = ["path", "video_seconds", "photo_id", "taken_at", "utc_offset_minutes"]
"""The columns of `photos` that it needs to tell which times have changed."""
NO_TIME = np.iinfo(np.int64).max
MICROSECONDS = 10**6
"""In a second. Times here are whole microseconds since 1970."""


class Anchor(NamedTuple):
    """One photo that an entry was made on."""

    photo_id: str
    time: int
    """The photo's time when the entry was made."""
    picture: str = ""
    """Its `content_id`. If two photos have the same one, `#0/2` is added to the first's."""
    video_seconds: float | None = None
    until_seconds: float | None = None
    """A frame stands for its video up to the next sampled frame, or to the end if this is None."""


def read_anchors(text: object) -> list[Anchor]:
    return [Anchor(*fields) for fields in json.loads(text)] if isinstance(text, str) else []


def write_anchors(anchors: Iterable[Anchor]) -> str:
    fields = [each[:3] if each.video_seconds is None else each for each in anchors]
    return json.dumps(fields, separators=(",", ":"))


def microseconds(when: datetime) -> int:
    """A time without an offset is counted as if it were UTC."""
    return pd.Timestamp(when).value // 1000


def instant(time: int) -> pd.Timestamp:
    return pd.Timestamp(time, unit="us", tz="UTC").as_unit("ns")


def _times_of(rows: pd.DataFrame) -> np.ndarray:
    times = pd.DatetimeIndex(pd.to_datetime(rows["taken_at"], utc=True, cache=False)).as_unit("us")
    return np.where(times.isna(), NO_TIME, times.asi8)


def _offsets_of(rows: pd.DataFrame) -> np.ndarray:
    return rows["utc_offset_minutes"].to_numpy(float, na_value=np.nan) * 60 * MICROSECONDS


class Timeline:
    """One participant's rows of `files` in order of time. Methods name a photo by its position."""

    def __init__(self, files: pd.DataFrame) -> None:
        files = files.reindex(columns=FILE_COLUMNS)
        rows = np.flatnonzero(files["photo_id"].notna() & ~files["status"].isin(["duplicate"]))
        ids = pa.array(files["photo_id"].to_numpy(object)[rows], pa.string())
        keys = pa.table({"time": _times_of(files)[rows], "id": ids})
        order = pc.sort_indices(keys, [("time", "ascending"), ("id", "ascending")]).to_numpy()
        self._photos = files.take(rows[order]).reset_index(drop=True)
        self.photo_ids = self._photos["photo_id"].to_numpy(object)
        self.times = _times_of(self._photos)
        """NO_TIME for a photo whose time is in doubt."""
        self.is_accepted = self._photos["status"].isin(["accepted"]).to_numpy()
        self._contents = self._photos["content_id"].fillna("").to_numpy(object)
        self._video_seconds = self._photos["video_seconds"].to_numpy(float)
        self._utc_offsets = np.nan_to_num(_offsets_of(self._photos)).astype(np.int64)
        self._analysed_at: dict[str, int] = {}
        self.shifts = np.full(len(self), np.nan)
        """How far each photo's time has moved since it was analysed; NaN if it never was."""
        self.is_retimed = np.zeros(len(self), bool)
        """Whether the photo's time, in UTC or locally, has changed since it was analysed."""

    def __len__(self) -> int:
        return len(self.times)

    def between(self, start: int, end: int) -> range:
        """Both ends are included."""
        return range(self.times.searchsorted(start), self.times.searchsorted(end, "right"))

    def between_local(self, start: datetime, end: datetime) -> list[int]:
        """The same by the wearer's clocks, which can show a time twice."""
        first, last, day = microseconds(start), microseconds(end), 86_400 * MICROSECONDS
        near = np.array(self.between(first - day, last + day), int)
        local = self.times[near] + self._utc_offsets[near]
        return near[(first <= local) & (local <= last)].tolist()

    def local_span(self, start: datetime, end: datetime) -> str:
        """As the wearer's clocks showed it, by the offset of the next photo or else the last."""
        edges = np.array([microseconds(start), microseconds(end)])
        if timed := self.times.searchsorted(NO_TIME):
            edges += self._utc_offsets[self.times.searchsorted(edges).clip(max=timed - 1)]
        return span_text(*pd.to_datetime(edges, unit="us").to_pydatetime())

    def anchor(self, at: int, time: int | None = None) -> Anchor:
        """`time` is for a photo whose time was another when its entry was made."""
        time = int(self.times[at] if time is None else time)
        photo_id, content_id = self.photo_ids[at], self._contents[at]
        if np.isnan(seconds := self._video_seconds[at]):
            return Anchor(photo_id, time, content_id + self._repeats.get(at, ""))
        sampled = self._frames[content_id][1]
        later = sampled[sampled.searchsorted(seconds, "right") :]
        return Anchor(photo_id, time, content_id, seconds, later[0] if len(later) else None)

    def find(self, anchor: Anchor) -> list[int]:
        """Empty if the photo is gone. A video that is sampled anew can give several frames."""
        content_id, _, which = anchor.picture.partition("#")
        if anchor.video_seconds is not None and content_id in self._frames:
            frames, seconds = self._frames[content_id]
            first, after = seconds.searchsorted(
                [anchor.video_seconds, anchor.until_seconds or np.inf]
            )
            return frames[first:after]
        if anchor.photo_id in self._by_id:
            return [self._by_id[anchor.photo_id]]
        if not anchor.picture:
            at = self._analysed_at.get(anchor.photo_id)
            return [] if at is None else [at]
        same = [] if anchor.video_seconds is not None else self._by_content.get(content_id, [])
        if which:
            number, count = map(int, which.split("/"))
            return [same[number]] if len(same) == count else []
        return same

    def renewed(self, anchors: Iterable[Anchor]) -> Iterator[Anchor]:
        """The anchors with their photos' present ids and pictures, ready for the next change."""
        for anchor in anchors:
            found = [] if anchor.video_seconds is not None else self.find(anchor)
            yield from [self.anchor(at, anchor.time) for at in found] or [anchor]

    def compare_with(
        self, analysed: pd.DataFrame, content_ids: Callable[[set[str]], Mapping[str, str]]
    ) -> None:
        """Fills in `shifts` and `is_retimed` from rows of `photos`, which have the earlier times.

        An analysed photo is found by its id, else by its file, else by its picture. `content_ids`
        looks up the pictures of photo ids that are gone.
        """
        at = analysed["photo_id"].map(self._by_id)
        place = {"path": object, "video_seconds": float}
        if at.isna().any():
            now = self._photos[list(place)].astype(place).reset_index(names="at")
            gone = analysed[at.isna()].astype(place).reset_index(names="row")
            at = at.fillna(gone.merge(now).set_index("row")["at"])
        gone, taken = analysed[at.isna()], set(at.dropna())
        may_be_renamed = len(gone) and not taken.issuperset(np.flatnonzero(self.is_accepted))
        pictures = content_ids(set(gone["photo_id"])) if may_be_renamed else {}
        for row in gone[gone["photo_id"].isin(pictures)].itertuples():
            seconds = None if pd.isna(row.video_seconds) else row.video_seconds
            same = self.find(Anchor(row.photo_id, 0, pictures[row.photo_id], seconds))
            at[row.Index] = same[0] if same and same[0] not in taken else np.nan
        found = analysed.assign(at=at).dropna(subset="at").astype({"at": int})
        self._analysed_at = dict(zip(found["photo_id"], found["at"], strict=True))
        earlier = found.drop_duplicates("at").set_index("at").reindex(range(len(self)))
        times = _times_of(earlier)
        is_known = (times != NO_TIME) & (self.times != NO_TIME)
        self.shifts = np.where(is_known, self.times - times, np.nan)
        has_other_offset = _offsets_of(earlier) != self._utc_offsets
        self.is_retimed = is_known & ((self.shifts != 0) | has_other_offset)

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return dict(zip(self.photo_ids, range(len(self)), strict=True))

    @cached_property
    def _by_content(self) -> dict[str, list[int]]:
        return self._grouped(np.arange(len(self)))

    @cached_property
    def _repeats(self) -> dict[int, str]:
        """What `Anchor.picture` adds for each photo whose picture is another photo's too."""
        is_shared = pd.Series(self._contents).duplicated(keep=False) & (self._contents != "")
        groups = self._grouped(np.flatnonzero(is_shared & np.isnan(self._video_seconds))).values()
        return {at: f"#{number}/{len(same)}" for same in groups for number, at in enumerate(same)}

    @cached_property
    def _frames(self) -> dict[str, tuple[list[int], np.ndarray]]:
        """Each video's frames and their seconds in it, by content id."""
        videos = self._grouped(np.flatnonzero(~np.isnan(self._video_seconds)))
        return {video: (frames, self._video_seconds[frames]) for video, frames in videos.items()}

    def _grouped(self, positions: np.ndarray) -> dict[str, list[int]]:
        """By content id: photos in order of time, and frames in their video's order."""
        groups = defaultdict(list)
        for at in positions[np.argsort(self._video_seconds[positions], kind="stable")].tolist():
            groups[self._contents[at]].append(at)
        return groups
