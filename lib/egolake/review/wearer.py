"""What a coder may see of one wearer: the photos that may be shown, and the faces in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import cached_property

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.nightly.visibility import COVERED, restricted_photos
from egolake.review.cache import Cache
from egolake.review.frames import local_times
from egolake.social.people.corrected import clusters_after_corrections
from egolake.social.people.corrections import locate, marked_statuses
from egolake.social.people.person_faces import individuals
from egolake.study.labels.rows import REVIEW
from egolake.study.timeline import FILE_COLUMNS
from egolake.study.zones import stored_day_start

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
    """One participant's rows, as far as this session may see them.

    All but the labels are read once, so a change to another table needs a new Wearer.
    """

    def __init__(self, lake: Lake, participant_id: str, session: CodingSession) -> None:
        self.lake, self.id, self.session = lake, participant_id, session
        self.settings, self.cached = session.settings, Cache()

    def read(
        self, table: str, columns: Sequence[str] | None = None, day: date | None = None
    ) -> pd.DataFrame:
        return self.session.visible(table, self.lake.read(table, self.id, columns, day))

    def stored(
        self, table: str, columns: Sequence[str] | None = None, day: date | None = None
    ) -> pd.DataFrame:
        """A cached `read`, which keeps the day that was last asked for."""
        return self.cached(f"{table} {columns}", day, lambda: self.read(table, columns, day))

    @property
    def labels(self) -> pd.DataFrame:
        return self.cached("labels", self.lake.version("labels"), lambda: self.read("labels"))

    @property
    def files(self) -> pd.DataFrame:
        return self.stored("files", [*FILE_COLUMNS, "day"])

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
        return photos.assign(is_covered=photos.index.isin(restricted.index), local_time=local_times)

    def photos_on(self, day: date) -> pd.DataFrame:
        return self.cached("photos", day, lambda: self.photos[self.photos["day"] == day])

    def photo(self, photo_id: str) -> pd.Series:
        return shown_photo(self.photos, photo_id)

    def span(self, first: str, last: str) -> list[pd.Timestamp]:
        """The times of two photos, the earlier first."""
        return sorted(self.photo(photo_id)["taken_at"] for photo_id in (first, last))

    @cached_property
    def faces(self) -> pd.DataFrame:
        """The faces in `photos`, in order of time, as corrections will leave them.

        `stored_id` and `stored_status` are what the last run wrote. An unidentified face set is
        treated as a person, with its own name in place of a person's id.
        """
        times = self.photos[["taken_at", "local_time"]]
        faces = self.read("person_faces").join(times, on="photo_id", how="inner")
        faces = faces.sort_values(["taken_at", "face_id"], ignore_index=True)
        statuses = dict(self.read("people", ["person_id", "status"]).to_numpy())
        is_unknown = faces["person_id"].isna()
        faces.loc[is_unknown, "face_set_id"] = (
            UNIDENTIFIED + faces["face_set_id"][is_unknown].str[:8]
        )
        faces["stored_id"] = faces["person_id"] = individuals(faces)
        faces["status"] = faces["person_id"].map(statuses).fillna(faces["status"].fillna("person"))
        faces["stored_status"] = faces["status"]
        if corrections := locate(self.stored("corrections"), faces):
            clusters = pd.Series(clusters_after_corrections(faces, corrections))
            marked = clusters.map(marked_statuses(clusters.to_numpy(), corrections))
            faces["person_id"] = clusters.map(_cluster_names(clusters, faces["stored_id"]))
            faces["status"] = marked.where(marked.notna(), faces["status"])
        return faces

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


def shown_photo(photos: pd.DataFrame, photo_id: str) -> pd.Series:
    if photo_id not in photos.index:
        raise EgolakeError("That photo is withheld or no longer in the lake.")
    return photos.loc[photo_id]


def day_start(lake: Lake, participant_id: str) -> time:
    [start] = lake.read("participants", participant_id, ["day_starts_at"])["day_starts_at"]
    return stored_day_start(start)


def _cluster_names(clusters: pd.Series, stored_ids: pd.Series) -> dict[int, str]:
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
