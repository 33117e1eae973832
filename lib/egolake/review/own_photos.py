"""One participant's photos as they themselves see them, and the exclusions that they enter.

It reads only what ingest recorded about the files, so held photos are listed and none is analysed.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake.store import Lake
from egolake.nightly.freshness import current_exclusions, withheld_photos, withheld_version
from egolake.review.cache import Cache
from egolake.review.entries import span_exclusions
from egolake.review.frames import equal_runs, local_times
from egolake.review.wearer import day_start
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.roles import Role, role_of
from egolake.study.exclusions import excluded_files, spans_over
from egolake.study.timeline import FILE_COLUMNS
from egolake.study.zones import local_days

SOURCE = "participant"
"""Coders can undo only exclusions whose source is `review`."""


class OwnPhotos:
    """The photos that a participant may look through, and exclude or restore."""

    def __init__(self, lake: Lake, participant_id: str) -> None:
        self.lake, self.id, self._cached = lake, participant_id, Cache()

    @property
    def listed(self) -> pd.DataFrame:
        """By `photo_id`, in order of time. `is_excluded` marks the participant's own exclusions."""
        return self._current()[1]

    def photo(self, photo_id: str) -> pd.Series:
        listed = self.listed
        if photo_id not in listed.index or listed["is_excluded"][photo_id]:
            raise EgolakeError("That photo has been removed, or is not yours.")
        return listed.loc[photo_id]

    def exclude(self, photos: Sequence[str]) -> list[str]:
        """Returns the ids of the photos that were not excluded before."""
        files, listed = self._current()
        new = self._with_same_time(photos)
        new = new[~listed["is_excluded"][new]]
        self._add_spans(files, files["photo_id"].isin(new))
        return list(new)

    def restore(self, photos: Sequence[str]) -> list[str]:
        """Takes the photos out of the participant's exclusions. Returns those that were in one."""
        files, listed = self._current()
        back = self._with_same_time(photos)
        back = back[listed["is_excluded"][back]]
        is_back = files["photo_id"].isin(back)
        lifted = set(files["own_spans"][is_back].explode())
        was_covered = files["own_spans"].map(lambda ids: not lifted.isdisjoint(ids or ()))
        # The rest is excluded again first, so that a failure in between frees no photo.
        self._add_spans(files, was_covered & ~is_back)
        self.lake.remove("exclusions", self.id, "exclusion_id", lifted)
        return list(back)

    def finish(self, last_day: date) -> dict:
        """Records that they have looked through their photos up to this day. Returns the row."""
        offered = self.listed[self.listed["day"] <= last_day]
        if offered.empty:
            raise EgolakeError("There are no photos to finish with.")
        row = {
            "participant_id": self.id,
            "finished_at": datetime.now(UTC),
            "last_day": offered["day"].max(),
            "n_photos": len(offered),
            "n_excluded": int(offered["is_excluded"].sum()),
        }
        self.lake.add("participant_reviews", pd.DataFrame([row]))
        return row

    def warnings(self) -> list[str]:
        """For the researcher: pictures that the participant will not be shown."""
        files, found = self.lake.read("files", self.id, ["path", "status"]), []
        delivered = {file.path for file in list_files(self.lake.photos_root, self.id)}
        if new := sum(map(_is_picture, delivered.difference(files["path"]))):
            found.append(
                f"{counted(new, 'file')} of {self.id} arrived after the last run and cannot be "
                "shown. To include them, put the participant on hold and run `egolake run` first."
            )
        left_out = files["path"][files["status"].isin(["rejected", "outside_study"])]
        if n_left_out := sum(map(_is_picture, set(left_out))):
            found.append(
                f"{counted(n_left_out, 'file')} of {self.id} cannot be shown, being rejected or "
                "outside the study's dates. If you correct their times later, repeat this review."
            )
        return found

    def _current(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        if self.id in self.lake.withdrawn():
            raise EgolakeError("You have withdrawn from the study, so no photos are shown.")
        return self._cached("listed", withheld_version(self.lake), self._read)

    def _read(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """All their timed photos, with the ids of the `own_spans` over each; and those to list."""
        files = self._cached("files", self.lake.version("files"), self._read_files)
        exclusions = current_exclusions(self.lake, self.id)
        is_own = exclusions["source"] == SOURCE
        files = files.assign(own_spans=spans_over(files, exclusions[is_own]))
        is_listed = files["is_theirs"] & ~excluded_files(files, exclusions[~is_own])
        listed = files[is_listed].drop_duplicates("photo_id").set_index("photo_id")
        return files, listed.assign(is_excluded=listed["own_spans"].notna())

    def _read_files(self) -> pd.DataFrame:
        """Ingest gives a held photo no day, nor an orientation unless the file records one."""
        files = self.lake.read("files", self.id, [*FILE_COLUMNS, "orientation", "span_ids"])
        files = files[files["status"] != "duplicate"].dropna(subset=["photo_id", "taken_at"])
        files = files.sort_values(["taken_at", "photo_id"], ignore_index=True)
        starts_at = day_start(self.lake, self.id)
        # Photos from outside the study's dates may be those of the camera's previous wearer.
        is_outside = files["photo_id"].map(withheld_photos(self.lake, self.id)) == "outside_study"
        return files.assign(
            local_time=local_times,
            day=local_days(files["taken_at"], files["utc_offset_minutes"], starts_at),
            orientation=files["orientation"].fillna(1),
            is_theirs=files["status"].isin(["accepted", "held", "excluded"]) & ~is_outside,
        )

    def _with_same_time(self, photos: Sequence[str]) -> pd.Index:
        """An exclusion is a span of time, so it cannot separate two photos of the same instant."""
        times = self.listed["taken_at"]
        if not pd.Index(photos).isin(times.index).all():
            raise EgolakeError("Your photos have changed meanwhile. Please reload the page.")
        return times.index[times.isin(times[list(photos)])]

    def _add_spans(self, files: pd.DataFrame, chosen: pd.Series) -> None:
        """One exclusion for each run of consecutive chosen photos."""
        times = files["taken_at"]
        spans = [times.iloc[ends] for is_chosen, *ends in equal_runs(chosen) if is_chosen]
        self.lake.add("exclusions", span_exclusions(self.id, files, spans, SOURCE))


def _is_picture(path: str) -> bool:
    return role_of(path) in (Role.PICTURE, Role.VIDEO)
