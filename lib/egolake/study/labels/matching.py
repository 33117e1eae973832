"""Finds the photos and faces that one participant's label rows refer to."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.lake.store import Lake
from egolake.study.labels.spans import Span
from egolake.study.paths import PathIndex
from egolake.study.zones import Zones

_COLUMNS = ["path", "status", "photo_id", "taken_at", "camera_time", "time_source"]
_MIN_MATCHES_IN_UTC = 4


class Unmatched(Exception):
    """A row of a label file matches no photo; the message says why."""


class Photos:
    """One participant's photos, looked up by time, path or id."""

    def __init__(self, lake: Lake, participant_id: str, zones: Zones) -> None:
        self._lake, self.participant_id, self.zones = lake, participant_id, zones
        self._files = lake.read("files", participant_id, [*_COLUMNS, "utc_offset_minutes"])
        self.accepted = self._files[self._files.status == "accepted"].sort_values("taken_at")

    def first_within(self, span: Span) -> datetime:
        times = self.accepted.taken_at
        if times.empty or times.searchsorted(span[0]) == times.searchsorted(span[1], "right"):
            raise Unmatched("no photo in this span")
        return times.iloc[times.searchsorted(span[0])]

    def are_in_utc(self, edges: Sequence[datetime]) -> bool:
        """Whether times with no offset were copied from photos' UTC, as a Narrative's names show.

        Whole minutes, as in a diary, can meet a steady camera's photos by chance.
        """
        exact = {edge for edge in edges if edge.second and not edge.tzinfo}
        taken = self.accepted.taken_at.dt.floor("s")
        as_utc = pd.to_datetime(list(exact), utc=True).isin(taken).sum()
        as_local = pd.to_datetime(list(map(self.zones.utc, exact)), utc=True).isin(taken).sum()
        return as_utc >= _MIN_MATCHES_IN_UTC and as_utc > max(len(exact) / 2, 2 * as_local)

    def photo(self, written: str) -> tuple[str, datetime]:
        """The id and time of the photo with this id, path or name."""
        if written in self._times:
            return written, self._times[written]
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
        return photo_id, self._times[photo_id]

    def lines_without_face(self, points: dict[int, tuple[str, int, int]]) -> set[int]:
        """Of each line's photo id, x and y, the lines at which no face was found."""
        faces = self._lake.read("faces", self.participant_id, ["photo_id", *BOX])
        rows = pd.DataFrame(points.values(), columns=["photo_id", "point_x", "point_y"])
        return points.keys() - set(faces_under(rows.assign(line=list(points)), faces)["line"])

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
        return dict(zip(self.accepted.photo_id, self.accepted.taken_at, strict=True))
