"""What review may know of one wearer: the photos that may be shown, and the faces in them."""

from datetime import date
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.study.exclusions import excluded_files

FACE_TABLES = ("person_faces", "people")
PHOTO_TABLES = ("photos", "files", "exclusions")


class Wearer:
    def __init__(self, lake: Lake, participant_id: str) -> None:
        self.lake, self.id = lake, participant_id
        # Every entry redraws the day, so the two slow parts of that are kept.
        self.drawn_photos: dict[date, list[dict]] = {}
        self.track_answers: dict[tuple[str, ...], str | None] = {}

    def read(
        self, table: str, day: date | None = None, columns: list[str] | None = None
    ) -> pd.DataFrame:
        return self.lake.read(table, self.id, columns, day)

    @cached_property
    def files(self) -> pd.DataFrame:
        return self.read("files", columns=["path", "status", "content_id", "photo_id", "taken_at"])

    @cached_property
    def all_photos(self) -> pd.DataFrame:
        photos = self.read("photos").sort_values(["taken_at", "path", "video_seconds"])
        return photos.set_index("photo_id")

    @cached_property
    def photos(self) -> pd.DataFrame:
        """In order of time. An exclusion hides photos at once, not from the next run."""
        files = self.files[~excluded_files(self.files, self.read("exclusions"))]
        allowed = files["photo_id"][files["status"] == "accepted"]
        return self.all_photos[self.all_photos.index.isin(allowed)]

    @cached_property
    def faces(self) -> pd.DataFrame:
        """The tracked faces of those photos, in order of time."""
        faces = self.read("person_faces").join(self.photos["taken_at"], on="photo_id", how="inner")
        return faces.sort_values(["taken_at", "face_id"], ignore_index=True)

    @cached_property
    def statuses(self) -> pd.Series:
        return self.read("people").set_index("person_id")["status"]

    def photo(self, photo_id: str) -> pd.Series:
        if photo_id not in self.photos.index:
            raise EgolakeError("That photo is excluded or no longer in the lake; reload the page.")
        return self.photos.loc[photo_id]

    def faces_of(self, person_id: str) -> pd.DataFrame:
        faces = self.faces[self.faces["person_id"] == person_id]
        if faces.empty:
            raise EgolakeError(f"{self.id} has no person {person_id} any more.")
        return faces

    def local(self, moment: pd.Timestamp) -> pd.Timestamp:
        """The wearer's wall time, by the offset of the photo then or next."""
        photos = self.all_photos
        if photos.empty:
            return moment.tz_localize(None)
        nearest = min(photos["taken_at"].searchsorted(moment), len(photos) - 1)
        offset = pd.Timedelta(minutes=photos["utc_offset_minutes"].iloc[nearest])
        return moment.tz_localize(None) + offset


class Wearers:
    """Keeps the last few wearers until their tables change, whichever process changes them."""

    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self._at = lru_cache(maxsize=4)(lambda participant_id, _: Wearer(lake, participant_id))

    def __getitem__(self, participant_id: str) -> Wearer:
        if participant_id in self.lake.withdrawn():
            self._at.cache_clear()
            raise EgolakeError(f"Participant {participant_id} has withdrawn.")
        versions = tuple(self.lake.version(table) for table in PHOTO_TABLES + FACE_TABLES)
        return self._at(participant_id, versions)


def positions(times: pd.Series, spans: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the position of its first time and the position after its last."""
    return times.searchsorted(spans["started_at"]), times.searchsorted(spans["ended_at"], "right")


def largest(faces: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The clearest face of each group, in the order given."""
    return faces.loc[np.sort(faces.groupby(by)["width"].idxmax().to_numpy(int))]


def thumbnail(face: pd.Series) -> dict[str, object]:
    return {"photo": face["photo_id"], "box": ",".join(str(face[side]) for side in BOX)}
