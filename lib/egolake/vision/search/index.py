"""Finds the best-scoring photos of a cohort exactly, in memory that does not grow with its size.

The first pass keeps only each day's best score. The second opens the days in that order, and stops
at the first day whose best score is below all the hits so far.
"""

import heapq
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cache, lru_cache, partial
from operator import attrgetter, itemgetter

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from egolake.core.runs import seconds_of
from egolake.lake.store import Lake
from egolake.vision.search.embeddings import CachedEmbeddings, Score, StoredEmbeddings
from egolake.vision.search.near_copies import best_of_each_scene

PHOTO_COLUMNS = ["photo_id", "day", "taken_at", "utc_offset_minutes", "path", "video_seconds"]
MAX_THREADS = 8
Wanted = Callable[[str, pd.DataFrame], np.ndarray]
"""Given a participant and some of their photos, marks those that may be hits."""


class PhotoIndex:
    """Searches the lake's embeddings as they are at each query.

    `withheld` gives a participant's photos that must not be found, indexed by their ids, and
    `withheld_version` changes whenever those may. Up to `cache_bytes` of embeddings stay in memory.
    """

    def __init__(
        self,
        lake: Lake,
        withheld: Callable[[Lake, str], pd.Series],
        withheld_version: Callable[[Lake], Hashable],
        cache_bytes: int,
    ) -> None:
        self.lake, self._cache_bytes = lake, cache_bytes
        self._withheld, self._withheld_version = withheld, withheld_version
        self._lock = threading.Lock()
        self._embeddings: dict[str, StoredEmbeddings] = {}
        self._photo_readers: dict[str, Callable[[], pd.DataFrame]] = {}
        self._version: Hashable = None

    def best(
        self,
        score: Score,
        limit: int,
        participant_id: str | None = None,
        wanted: Wanted | None = None,
    ) -> pd.DataFrame:
        """At most `limit` photos, best first, with `score`, `embedding` and `local_time`."""
        with self._lock:
            self._refresh()
            photos_of = lru_cache(maxsize=32)(self._photos)
            found: list[dict] = []
            for bound, name, day in self._days_by_score(score, participant_id):
                floor = found[-1]["score"] if len(found) == limit else -np.inf
                if bound <= floor:
                    break
                photos = photos_of(name)
                photos = photos[photos["day"].to_numpy() == day]
                if wanted and len(photos):
                    photos = photos[wanted(name, photos)]
                if len(photos):
                    hits = self._hits(name, day, photos, score, limit, floor)
                    found = heapq.nlargest(limit, found + hits, key=itemgetter("score"))
        return _table(found)

    def photos(self, participant_id: str) -> pd.DataFrame:
        """All of the participant's photos that may be shown."""
        with self._lock:
            self._refresh()
            return self._photos(participant_id)

    def _hits(
        self, name: str, day: date, photos: pd.DataFrame, score: Score, limit: int, floor: float
    ) -> list[dict]:
        ids, embeddings = self._embeddings[name].of_day(day)
        at = pd.Index(photos["photo_id"]).get_indexer(ids)
        at, embeddings = at[at >= 0], embeddings[at >= 0]
        scores, seconds = score(embeddings), seconds_of(photos["taken_at"])[at]
        kept = best_of_each_scene(scores, embeddings, seconds, limit, floor)
        return [
            {"participant_id": name, "score": float(scores[each])}
            | {"embedding": embeddings[each].copy(), **photos.iloc[at[each]]}
            for each in kept
        ]

    def _days_by_score(self, score: Score, only: str | None) -> list[tuple[float, str, date]]:
        names = [name for name in self._embeddings if only in (None, name)]
        with (
            threadpool_limits(1),
            ThreadPoolExecutor(min(pa.cpu_count(), MAX_THREADS)) as threads,
        ):
            days = list(threads.map(lambda name: self._embeddings[name].best_by_day(score), names))
        ranked = [
            (best, n, day) for n, own in zip(names, days, strict=True) for day, best in own.items()
        ]
        return sorted(ranked, key=lambda each: (-each[0], each[1:]))

    def _photos(self, name: str) -> pd.DataFrame:
        read = self._photo_readers.get(name)
        return read() if read else pd.DataFrame(columns=PHOTO_COLUMNS)

    def _without_withheld(self, name: str, read: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        photos = read()
        return photos[~photos["photo_id"].isin(self._withheld(self.lake, name).index)]

    def _refresh(self) -> None:
        lake, withdrawn = self.lake, frozenset(self.lake.withdrawn())
        tables = lake.version("contexts"), lake.version("photos")
        if (version := (self._withheld_version(lake), tables, withdrawn)) == self._version:
            return
        files = defaultdict(list)
        for file in sorted(lake.table("contexts").files(), key=attrgetter("path")):
            files[str(file.participant_id)].append(file)
        readers = lake.readers("photos", PHOTO_COLUMNS)
        before, room = self._embeddings, self._cache_bytes
        self._version, self._embeddings, self._photo_readers = None, {}, {}
        for name in sorted(readers.keys() - withdrawn):
            room -= sum(file.size_bytes for file in files[name])
            now = (CachedEmbeddings if room > 0 else StoredEmbeddings)(lake.root, files[name])
            self._embeddings[name] = before[name] if before.get(name) == now else now
            read = partial(self._without_withheld, name, readers[name])
            self._photo_readers[name] = cache(read) if room > 0 else read
        self._version = version


def _table(hits: list[dict]) -> pd.DataFrame:
    table = pd.DataFrame(hits, columns=["participant_id", *PHOTO_COLUMNS, "score", "embedding"])
    table = table.astype({"taken_at": "datetime64[ns, UTC]", "score": float})
    offsets = pd.to_timedelta(table["utc_offset_minutes"].astype(int), "min")
    return table.assign(local_time=table["taken_at"].dt.tz_localize(None) + offsets)
