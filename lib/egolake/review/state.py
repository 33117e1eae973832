"""What the requests of one coders' server share."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import withheld_version
from egolake.nightly.search import photo_search
from egolake.nightly.visibility import restrictions_version
from egolake.review.cache import Cache
from egolake.review.day import Day, current_day
from egolake.review.wearer import CodingSession, Wearer, shown_photo
from egolake.vision.search.queries import PhotoSearch
from egolake.vision.stored import PICTURE_COLUMNS

WATCHED = ("photos", "person_faces", "people", "corrections", "runs", "sampled_moments")
"""A wearer is read again when one of these tables changes, or when what is withheld does."""
SEARCH_BYTES = 2**30
"""Embeddings kept in memory between searches: about 340,000."""


class Review:
    """The lake, the coder's session, and the last few wearers until their tables change."""

    def __init__(self, lake: Lake, session: CodingSession) -> None:
        self.lake, self.session, self.cached = lake, session, Cache()
        self._wearers = lru_cache(maxsize=12)(self._new_wearer)
        # A grid of search hits shows photos of many more wearers than can be kept whole.
        self._pictures = lru_cache(maxsize=64)(self._read_pictures)

    def participants(self) -> list[str]:
        return sorted(set(self.lake.participants()) - self.lake.withdrawn())

    def wearer(self, participant: str, day: date | None = None) -> Wearer:
        """As a blind coder sees them, if the session is blind or the day is in the sample."""
        is_blind = self.session.is_blind or (participant, day) in self.blind_days()
        return self._wearers(participant, is_blind, self._versions(participant))

    def day(self, participant: str, day: date) -> Day:
        return current_day(self.wearer(participant, day), day)

    def picture(self, participant_id: str, photo_id: str) -> pd.Series:
        """Where a photo that may be shown is, and whether it `is_covered`."""
        return shown_photo(self._pictures(participant_id, self._versions(participant_id)), photo_id)

    def blind_days(self) -> set[tuple[str, date]]:
        """The days that are served blind even when the session is not."""
        if self.session.unblinds_sample:
            return set()
        return set(self.by_day("sampled_days", "entered_at").index)

    def by_day(self, table: str, *columns: str) -> pd.DataFrame:
        """A cached read of all participants' rows, indexed by participant and day."""
        key = ["participant_id", "day"]
        return self.cached(
            (table, columns),
            self.lake.version(table),
            lambda: self.lake.read(table, columns=[*key, *columns]).set_index(key),
        )

    def withheld_version(self) -> dict[str, str]:
        """Open pages ask every few seconds, and load their photos again when it changes."""
        return {"version": digest(withheld_version(self.lake), len(self.lake.withdrawn()))}

    @cached_property
    def search(self) -> PhotoSearch:
        """It keeps its models and embeddings between requests."""
        return photo_search(self.lake, SEARCH_BYTES)

    def _versions(self, participant_id: str) -> Hashable:
        if participant_id in self.lake.withdrawn():
            self._wearers.cache_clear()
            self._pictures.cache_clear()
            raise EgolakeError(f"Participant {participant_id} has withdrawn.")
        return restrictions_version(self.lake), *map(self.lake.version, WATCHED)

    def _new_wearer(self, participant_id: str, is_blind: bool, _versions: Hashable) -> Wearer:
        return Wearer(self.lake, participant_id, replace(self.session, is_blind=is_blind))

    def _read_pictures(self, participant_id: str, _versions: Hashable) -> pd.DataFrame:
        return self.wearer(participant_id).photos[[*PICTURE_COLUMNS, "is_covered"]]
