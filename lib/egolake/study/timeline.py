"""Finds a photo again after its time has changed.

Labels, corrections and exclusions keep an anchor for each photo that they were made on. A
`photo_id` is not enough, since it changes with the camera time, as when a manifest is added.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
    """Its `content_id`. If several photos show one picture, `#0/2` adds which of how many."""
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


class Timeline:
    """One participant's photos in order of time. Methods name a photo by its position in it.

    `files` are the participant's rows of that table. `analysed` are their rows of `photos`, which
    keep the earlier times until the steps after ingest have run. `former_pictures` gives the
    content id, by photo id, of analysed photos whose files are gone.
    """

    def __init__(
        self,
        files: pd.DataFrame,
        analysed: pd.DataFrame | None = None,
        former_pictures: Mapping[str, str] | None = None,
    ) -> None:
        self._former_pictures = former_pictures or {}
        files = files.reindex(columns=FILE_COLUMNS)
        rows = np.flatnonzero(files["photo_id"].notna() & ~files["status"].isin(["duplicate"]))
        ids = pa.array(files["photo_id"].to_numpy(object)[rows], pa.string())
        keys = pa.table({"time": _times_of(files)[rows], "id": ids})
        order = pc.sort_indices(keys, [("time", "ascending"), ("id", "ascending")]).to_numpy()
        self._photos = files.take(rows[order]).reset_index(drop=True)
        self._analysed = (pd.DataFrame() if analysed is None else analysed).reindex(
            columns=PHOTO_COLUMNS
        )
        self.photo_ids = self._photos["photo_id"].to_numpy(object)
        self.times = _times_of(self._photos)
        """NO_TIME for a photo whose time is in doubt."""
        self.is_accepted = self._photos["status"].isin(["accepted"]).to_numpy()
        self._contents = self._photos["content_id"].fillna("").to_numpy(object)
        self._video_seconds = self._photos["video_seconds"].to_numpy(float)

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

    def local(self, time: int) -> datetime:
        """What the wearer's clocks showed, going by the next photo or else the last."""
        timed = self.times.searchsorted(NO_TIME)
        offset = self._utc_offsets[min(self.times.searchsorted(time), timed - 1)] if timed else 0
        return instant(time + int(offset)).tz_localize(None).to_pydatetime()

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

    def renewed(self, anchor: Anchor) -> list[Anchor]:
        """The anchor with its photo's present id and picture, ready for the next change."""
        found = [] if anchor.video_seconds is not None else self.find(anchor)
        return [self.anchor(at, anchor.time) for at in found] or [anchor]

    def perhaps_renamed(self) -> set[str]:
        """The ids of analysed photos that are gone, if there are new ones that they may be."""
        ids = self._analysed["photo_id"]
        gone = set(ids[~ids.isin(self.photo_ids)])
        gone = gone and gone - self._analysed_at.keys()
        return gone if gone and (self.is_accepted & np.isnan(self.shifts)).any() else set()

    @cached_property
    def shifts(self) -> np.ndarray:
        """How far each photo's time has moved since it was analysed; NaN if it never was."""
        earlier = self._analysed_times
        is_known = (earlier != NO_TIME) & (self.times != NO_TIME)
        return np.where(is_known, self.times - earlier, np.nan)

    @cached_property
    def is_retimed(self) -> np.ndarray:
        """Whether the photo's time, in UTC or locally, has changed since it was analysed."""
        earlier = self._earlier["utc_offset_minutes"].to_numpy(float) * 60 * MICROSECONDS
        return ~np.isnan(self.shifts) & ((self.shifts != 0) | (earlier != self._utc_offsets))

    @cached_property
    def _analysed_times(self) -> np.ndarray:
        return _times_of(self._earlier)

    @cached_property
    def _earlier(self) -> pd.DataFrame:
        """Each photo's row of `photos`, or an empty row."""
        rows = self._analysed.assign(at=self._analysed["photo_id"].map(self._analysed_at))
        rows = rows.dropna(subset="at").drop_duplicates("at").astype({"at": int})
        return rows.set_index("at").reindex(range(len(self)))

    @cached_property
    def _analysed_at(self) -> dict[str, int]:
        """Where each analysed photo is now: under the same id, in the same file, or renamed."""
        is_same = self._analysed["photo_id"].isin(self.photo_ids)
        found = {photo_id: self._by_id[photo_id] for photo_id in self._analysed.photo_id[is_same]}
        if not is_same.all():
            place = {"path": object, "video_seconds": float}
            now = self._photos[list(place)].astype(place).reset_index(names="at")
            moved = self._analysed[~is_same].astype(place).merge(now)
            found |= dict(zip(moved["photo_id"], moved["at"], strict=True))
            taken = set(found.values())
            for row in self._analysed[~is_same].itertuples():
                if picture := self._former_pictures.get(row.photo_id):
                    seconds = None if pd.isna(row.video_seconds) else row.video_seconds
                    same = self.find(Anchor(row.photo_id, 0, picture, seconds))
                    if same and same[0] not in taken:
                        found[row.photo_id] = same[0]
        return found

    @cached_property
    def _utc_offsets(self) -> np.ndarray:
        minutes = self._photos["utc_offset_minutes"].astype(float).fillna(0).to_numpy(np.int64)
        return minutes * 60 * MICROSECONDS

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
