"""What review may know of one wearer: the photos that may be shown, and the faces in them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.social.people.corrections import clusters_after_corrections, locate, marked_statuses
from egolake.study.exclusions import excluded_files

Kept = TypeVar("Kept")

WATCHED = ("photos", "files", "exclusions", "person_faces", "people", "corrections", "runs")
NOBODYS_ANSWERS = ("photos", "files", "exclusions", "sampled_days")
"""All that a blind coder's pages are made of, besides that coder's labels."""


@dataclass(frozen=True)
class CodingSession:
    """Who is coding, and how."""

    coder: str | None = None
    is_blind: bool = False
    settings: Settings = field(default_factory=Settings)

    def is_own(self, rows: pd.DataFrame) -> pd.Series:
        return rows["coder"].fillna("") == (self.coder or "")

    def visible(self, table: str, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.is_blind or table in NOBODYS_ANSWERS:
            return rows
        return rows[self.is_own(rows)] if table == "labels" else rows.iloc[:0]


class Wearer:
    def __init__(
        self, lake: Lake, participant_id: str, sitting: CodingSession | None = None
    ) -> None:
        self.lake, self.id, self.sitting = lake, participant_id, sitting or CodingSession()
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def read(
        self, table: str, day: date | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        return self.sitting.visible(table, self.lake.read(table, self.id, columns, day))

    def keep(self, name: str, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Every entry redraws the day, so its slow parts are made again only for another key."""
        kept = self._kept.get(name)
        if kept is None or kept[0] != key:
            kept = self._kept[name] = key, make()
        return kept[1]

    def of_day(self, table: str, day: date, columns: list[str] | None = None) -> pd.DataFrame:
        """For a table that only a run changes."""
        return self.keep(f"{table} {columns}", day, lambda: self.read(table, day, columns))

    @property
    def labels(self) -> pd.DataFrame:
        return self.keep("labels", self.lake.version("labels"), lambda: self.read("labels"))

    @cached_property
    def files(self) -> pd.DataFrame:
        named = ["path", "status", "content_id", "photo_id"]
        return self.read("files", columns=[*named, "taken_at", "day", "utc_offset_minutes"])

    @cached_property
    def photos(self) -> pd.DataFrame:
        """In order of time. An exclusion hides photos at once, not from the next run."""
        files = self.files[~excluded_files(self.files, self.read("exclusions"))]
        photos = self.read("photos").sort_values(["taken_at", "photo_id"]).set_index("photo_id")
        return photos[photos.index.isin(files["photo_id"][files["status"] == "accepted"])]

    def photos_on(self, day: date) -> pd.DataFrame:
        return self.keep("photos", day, lambda: self.photos[self.photos["day"] == day])

    @cached_property
    def faces(self) -> pd.DataFrame:
        """The tracked faces of those photos, in order of time, as corrections will leave them.

        `stored_id` is the person whom the lake has now.
        """
        faces = self.read("person_faces").join(self.photos["taken_at"], on="photo_id", how="inner")
        faces = faces.sort_values(["taken_at", "face_id"], ignore_index=True)
        statuses = dict(self.read("people", columns=["person_id", "status"]).to_numpy())
        faces["stored_id"] = faces["person_id"]
        faces["status"] = faces["person_id"].map(lambda name: statuses.get(name, "person"))
        if corrections := locate(self.read("corrections"), faces):
            clusters = pd.Series(clusters_after_corrections(faces, corrections))
            marked = clusters.map(marked_statuses(clusters.to_numpy(), corrections))
            faces["person_id"] = clusters.map(_names(clusters, faces["stored_id"]))
            faces["status"] = marked.where(marked.notna(), faces["status"])
        return faces

    def photo(self, photo_id: str) -> pd.Series:
        if photo_id not in self.photos.index:
            raise EgolakeError("That photo is excluded or no longer in the lake.")
        return self.photos.loc[photo_id]

    def faces_of(self, person_id: str) -> pd.DataFrame:
        """The id of someone who has been merged since the last run names the whole."""
        faces = self.faces
        for column in ("person_id", "stored_id"):
            if len(named := faces["person_id"][faces[column] == person_id]):
                return faces[faces["person_id"] == named.iloc[0]]
        raise EgolakeError(f"{self.id} has no person {person_id} any more.")

    def local(self, when: pd.Timestamp) -> pd.Timestamp:
        """The wearer's wall time, by the offset of the file then or next."""
        offsets = self._offsets
        if offsets.empty:
            return when.tz_localize(None)
        nearest = min(offsets.index.searchsorted(when), len(offsets) - 1)
        return when.tz_localize(None) + pd.Timedelta(minutes=offsets.iloc[nearest])

    @cached_property
    def _offsets(self) -> pd.Series:
        timed = self.files.dropna(subset=["taken_at", "utc_offset_minutes"])
        return timed.set_index("taken_at")["utc_offset_minutes"].sort_index()


def _names(clusters: pd.Series, stored_ids: pd.Series) -> dict[int, str]:
    """The largest part of a person keeps the id. The next run gives the others theirs."""
    names: dict[int, str] = {}
    parts: dict[str, int] = {}
    sizes = stored_ids.groupby([clusters, stored_ids]).size()
    for cluster, person_id in sizes.sort_values(ascending=False, kind="stable").index:
        if cluster not in names:
            part = parts[person_id] = parts.get(person_id, 0) + 1
            names[cluster] = person_id if part == 1 else f"{person_id} part {part}"
    return names


class Wearers:
    """Keeps the last few wearers until their tables change, whichever process changes them."""

    def __init__(self, lake: Lake, sitting: CodingSession) -> None:
        self.lake = lake
        self._at = lru_cache(maxsize=4)(lambda wanted, _: Wearer(lake, wanted, sitting))

    def __getitem__(self, participant_id: str) -> Wearer:
        if participant_id in self.lake.withdrawn():
            self._at.cache_clear()
            raise EgolakeError(f"Participant {participant_id} has withdrawn.")
        return self._at(participant_id, tuple(map(self.lake.version, WATCHED)))


def positions(times: pd.Series, spans: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the position of its first time and the position after its last."""
    return times.searchsorted(spans["started_at"]), times.searchsorted(spans["ended_at"], "right")


def largest(faces: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The clearest face of each group, in the order given."""
    return faces.loc[np.sort(faces.groupby(by)["width"].idxmax().to_numpy(int))]


def thumbnail(face: pd.Series) -> dict[str, object]:
    return {"photo": face["photo_id"], "box": ",".join(str(face[side]) for side in BOX)}


def placed(spans: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """The spans that cover any of the photos, with the positions of their `first` and `last`."""
    first, after = positions(photos["taken_at"], spans)
    return spans.assign(first=first, last=after - 1)[first < after]


def points(faces: pd.DataFrame) -> pd.DataFrame:
    return faces[["photo_id"]].assign(
        point_x=faces["x"] + faces["width"] // 2, point_y=faces["y"] + faces["height"] // 2
    )


def records(rows: pd.DataFrame) -> list[dict]:
    """Rows for JSON, which has no NaN."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
