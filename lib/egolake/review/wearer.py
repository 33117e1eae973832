"""What review may know of one wearer: the photos that may be shown, and the faces in them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.nightly.visibility import COVERED, restricted_photos, restrictions_version
from egolake.social.people.corrections import (
    clusters_after_corrections,
    individuals,
    locate,
    marked_statuses,
)
from egolake.study.labels.rows import REVIEW
from egolake.study.timeline import FILE_COLUMNS
from egolake.study.zones import stored_day_start
from egolake.vision.stored import PICTURE_COLUMNS

Kept = TypeVar("Kept")

WATCHED = ("photos", "person_faces", "people", "corrections", "runs", "sampled_moments")
"""A wearer is read again when one of these tables changes, or when what is withheld does."""
UNIDENTIFIED = "unidentified "
VISIBLE_WHEN_BLIND = ("photos", "files", "exclusions", "sampled_days", "sampled_moments")
"""The tables that hold no answer by a model or a coder."""


@dataclass(frozen=True)
class CodingSession:
    """Who is coding, and whether they may see the answers of the models and of other coders."""

    coder: str | None = None
    is_blind: bool = False
    settings: Settings = field(default_factory=Settings)
    unblinds_sample: bool = False
    """Whether sampled days show the models' answers too."""

    def is_own(self, rows: pd.DataFrame) -> pd.Series:
        return rows["coder"].fillna("") == (self.coder or "")

    def visible(self, table: str, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.is_blind or table in VISIBLE_WHEN_BLIND:
            return rows
        if table == "company":  # Its rows also say which photos were worn, which is no answer.
            return rows.filter(["photo_id"]).reindex(columns=rows.columns)
        if table != "labels":
            return rows.iloc[:0]
        # A label made in sight of the models' answer may only repeat it. An imported label
        # without a name could be anyone's.
        is_attributed = rows["coder"].notna() | (rows["source"] == REVIEW)
        return rows[self.is_own(rows) & is_attributed & rows["is_blind"].ne(False)]


class Wearer:
    """One participant's rows, as far as this session may see them, with a cache."""

    def __init__(
        self, lake: Lake, participant_id: str, session: CodingSession | None = None
    ) -> None:
        self.lake, self.id, self.session = lake, participant_id, session or CodingSession()
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def read(
        self, table: str, day: date | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        return self.session.visible(table, self.lake.read(table, self.id, columns, day))

    def keep(self, name: str, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Caches one value under each name. It is made again when the key changes."""
        kept = self._kept.get(name)
        if kept is None or kept[0] != key:
            kept = self._kept[name] = key, make()
        return kept[1]

    def of_day(self, table: str, day: date, columns: list[str] | None = None) -> pd.DataFrame:
        """A cached read, for a table that only a run changes."""
        return self.keep(f"{table} {columns}", day, lambda: self.read(table, day, columns))

    @property
    def labels(self) -> pd.DataFrame:
        return self.keep("labels", self.lake.version("labels"), lambda: self.read("labels"))

    @cached_property
    def files(self) -> pd.DataFrame:
        return self.read("files", columns=[*FILE_COLUMNS, "day"])

    @cached_property
    def photos(self) -> pd.DataFrame:
        """Those that may be shown, in order of time. A withheld photo is hidden before any run.

        One that `is_covered` is shown only when the coder asks for it.
        """
        accepted = self.files["photo_id"][self.files["status"] == "accepted"]
        restricted = restricted_photos(self.lake, self.id)
        withheld = restricted.index[restricted != COVERED]
        photos = self.read("photos").sort_values(["taken_at", "photo_id"]).set_index("photo_id")
        photos = photos[photos.index.isin(accepted) & ~photos.index.isin(withheld)]
        return photos.assign(is_covered=photos.index.isin(restricted.index))

    def photos_on(self, day: date) -> pd.DataFrame:
        return self.keep("photos", day, lambda: self.photos[self.photos["day"] == day])

    @cached_property
    def faces(self) -> pd.DataFrame:
        """The faces of those photos, in order of time, as corrections will leave them.

        `stored_id` and `stored_status` are what the last run wrote. An unidentified face set is
        treated as a person, with its own name in place of a person's id.
        """
        faces = self.read("person_faces").join(self.photos["taken_at"], on="photo_id", how="inner")
        faces = faces.sort_values(["taken_at", "face_id"], ignore_index=True)
        statuses = dict(self.read("people", columns=["person_id", "status"]).to_numpy())
        is_unknown = faces["person_id"].isna()
        faces.loc[is_unknown, "face_set_id"] = (
            UNIDENTIFIED + faces["face_set_id"][is_unknown].str[:8]
        )
        faces["stored_id"] = faces["person_id"] = individuals(faces)
        faces["status"] = faces["person_id"].map(statuses).fillna(faces["status"].fillna("person"))
        faces["stored_status"] = faces["status"]
        if corrections := locate(self.read("corrections"), faces):
            clusters = pd.Series(clusters_after_corrections(faces, corrections))
            marked = clusters.map(marked_statuses(clusters.to_numpy(), corrections))
            faces["person_id"] = clusters.map(_names(clusters, faces["stored_id"]))
            faces["status"] = marked.where(marked.notna(), faces["status"])
        return faces

    def photo(self, photo_id: str) -> pd.Series:
        return _shown_row(self.photos, photo_id)

    def faces_of(self, person_id: str) -> pd.DataFrame:
        """For someone who was merged since the last run, the faces of the merged person."""
        faces = self.faces
        for column in ("person_id", "stored_id"):
            if len(named := faces["person_id"][faces[column] == person_id]):
                return faces[faces["person_id"] == named.iloc[0]]
        raise EgolakeError(f"{self.id} has no person {person_id} any more.")

    def local(self, when: pd.Timestamp) -> pd.Timestamp:
        """The wearer's local time, using the UTC offset of the next file."""
        offsets = self._offsets
        if offsets.empty:
            return when.tz_localize(None)
        nearest = min(offsets.index.searchsorted(when), len(offsets) - 1)
        return when.tz_localize(None) + pd.Timedelta(minutes=offsets.iloc[nearest])

    @cached_property
    def _offsets(self) -> pd.Series:
        timed = self.files.dropna(subset=["taken_at", "utc_offset_minutes"])
        return timed.set_index("taken_at")["utc_offset_minutes"].sort_index()


def _shown_row(photos: pd.DataFrame, photo_id: str) -> pd.Series:
    if photo_id not in photos.index:
        raise EgolakeError("That photo is withheld or no longer in the lake.")
    return photos.loc[photo_id]


def _names(clusters: pd.Series, stored_ids: pd.Series) -> dict[int, str]:
    """The largest part of a person keeps the id. The next run gives the others theirs."""
    names: dict[int, str] = {}
    parts: dict[str, int] = {}
    sizes = stored_ids.groupby([clusters, stored_ids]).size()
    ranked = sizes.sort_values(ascending=False, kind="stable").index
    for cluster, person_id in sorted(ranked, key=lambda pair: pair[1].startswith(UNIDENTIFIED)):
        if cluster not in names:
            part = parts[person_id] = parts.get(person_id, 0) + 1
            names[cluster] = person_id if part == 1 else f"{person_id} part {part}"
    return names


class Wearers:
    """Caches the last few wearers until their tables change, whichever process changes them."""

    def __init__(self, lake: Lake, session: CodingSession) -> None:
        self.lake, self.session = lake, session
        self._at = lru_cache(maxsize=12)(self._make)
        # A grid of search hits shows photos of many more wearers than can be kept whole.
        self._pictures = lru_cache(maxsize=64)(self._read_pictures)
        self._sampled = lru_cache(maxsize=1)(self._read_sampled)

    def get(self, participant_id: str, day: date | None = None, blind: bool = False) -> Wearer:
        """Blind if that is asked for, if the session is, or if the day is in the sample."""
        versions = self._versions(participant_id)
        blind = blind or self.session.is_blind or (participant_id, day) in self.blind_days()
        return self._at(participant_id, blind, versions)

    def picture(self, participant_id: str, photo_id: str) -> pd.Series:
        """Where a photo that may be shown is, and whether it `is_covered`."""
        return _shown_row(self._pictures(participant_id, self._versions(participant_id)), photo_id)

    def blind_days(self) -> set[tuple[str, date]]:
        """The days that are served blind even when the session is not."""
        if self.session.unblinds_sample:
            return set()
        return self._sampled(self.lake.version("sampled_days"))

    def _versions(self, participant_id: str) -> Hashable:
        if participant_id in self.lake.withdrawn():
            self._at.cache_clear()
            self._pictures.cache_clear()
            raise EgolakeError(f"Participant {participant_id} has withdrawn.")
        return restrictions_version(self.lake), *map(self.lake.version, WATCHED)

    def _read_pictures(self, participant_id: str, _versions: Hashable) -> pd.DataFrame:
        return self.get(participant_id).photos[[*PICTURE_COLUMNS, "is_covered"]]

    def _make(self, participant_id: str, is_blind: bool, _versions: Hashable) -> Wearer:
        return Wearer(self.lake, participant_id, replace(self.session, is_blind=is_blind))

    def _read_sampled(self, _version: int) -> set[tuple[str, date]]:
        rows = self.lake.read("sampled_days", columns=["participant_id", "day"])
        return set(rows.itertuples(index=False, name=None))


def day_start(lake: Lake, participant_id: str) -> time:
    [start] = lake.read("participants", participant_id, ["day_starts_at"])["day_starts_at"]
    return stored_day_start(start)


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
    """The photo and centre of each face, by which a label or a correction names it."""
    return faces[["photo_id"]].assign(
        point_x=faces["x"] + faces["width"] // 2, point_y=faces["y"] + faces["height"] // 2
    )


def records(rows: pd.DataFrame) -> list[dict]:
    """Rows for JSON, which has no NaN."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
