"""Reads one participant's stored embeddings, from their files or from memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.runs import groups_of
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, scan_files, stream_file

Score = Callable[[np.ndarray], np.ndarray]
"""Takes embeddings, and gives a number for each. Higher is better."""
MIXED_MODELS = "The lake has embeddings of two image-text models; let `egolake run` finish first."


@dataclass(frozen=True)
class StoredEmbeddings:
    """One participant's files of `contexts`, read a few rows at a time."""

    root: UPath
    files: Sequence[DataFile]

    def best_by_day(self, score: Score) -> dict[date, float]:
        best: dict[date, float] = {}
        for file in self.files:
            for batch in stream_file(
                self.root, contracts()["contexts"], file, ["day", "embedding"]
            ):
                scores = score(_matrix(batch["embedding"]))
                for day, rows in _days(batch["day"]):
                    best[day] = max(best.get(day, -np.inf), float(scores[rows].max()))
        return best

    def of_day(self, day: date) -> tuple[np.ndarray, np.ndarray]:
        """The photos' ids, and their embeddings."""
        rows = scan_files(self.root, "contexts", self.files, ["photo_id", "embedding"], [day])
        rows = rows.sort_by("photo_id")
        return rows["photo_id"].to_numpy(), _matrix(rows["embedding"].combine_chunks())


class CachedEmbeddings(StoredEmbeddings):
    """One participant's embeddings, read once and then kept in memory."""

    def of_day(self, day: date) -> tuple[np.ndarray, np.ndarray]:
        return self._by_day[day]

    def best_by_day(self, score: Score) -> dict[date, float]:
        return {day: float(score(own).max()) for day, (_, own) in self._by_day.items()}

    @cached_property
    def _by_day(self) -> dict[date, tuple[np.ndarray, np.ndarray]]:
        rows = scan_files(self.root, "contexts", self.files, ["day", "photo_id", "embedding"])
        ids, embeddings = rows["photo_id"].to_numpy(), _matrix(rows["embedding"].combine_chunks())
        days = _days(rows["day"].combine_chunks())
        return {day: (ids[own], embeddings[own]) for day, own in days}


def _days(column: pa.Array) -> Iterator[tuple[date, np.ndarray]]:
    for rows in groups_of(column.cast(pa.int32()).to_numpy()):
        yield column[rows[0]].as_py(), rows


def _matrix(column: pa.ListArray) -> np.ndarray:
    if len(widths := column.value_lengths().unique()) > 1:
        raise EgolakeError(MIXED_MODELS)
    return column.flatten().to_numpy().reshape(len(column), widths[0].as_py() if widths else 0)
