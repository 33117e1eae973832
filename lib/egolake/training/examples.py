"""Labelled examples, kept on disk by participant so that memory does not grow with their number."""

import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from upath import UPath

from egolake.training.predictor import Series

Item = TypeVar("Item")


@dataclass(frozen=True)
class Example:
    """One participant's labelled series of features."""

    participant_id: str
    """The unit that is held out."""
    features: Series
    label: Any
    """One value for the series, or an array with one for each step."""


class _Shard(NamedTuple):
    """A file of one participant's examples, and the count of each label in it."""

    participant_id: str
    file: UPath
    labels: Counter


@dataclass(frozen=True)
class Dataset:
    """Examples on disk. They can be read many times, in the same order, also on an executor."""

    _shards: list[_Shard]

    @classmethod
    def write(cls, examples: Iterable[Example], folder: UPath) -> "Dataset":
        """Stores the examples. It makes fewer files if each participant's come together."""
        shards: list[_Shard] = []
        for participant_id, run in groupby(examples, lambda example: example.participant_id):
            shard = _Shard(participant_id, folder / f"examples-{len(shards)}.pickle", Counter())
            shards.append(shard)
            with shard.file.open("wb") as file:
                for example in run:
                    pickle.dump(example, file)
                    shard.labels.update(np.atleast_1d(example.label).tolist())
        return cls(sorted(shards, key=lambda shard: shard.participant_id))

    @property
    def participants(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(shard.participant_id for shard in self._shards))

    @property
    def label_counts(self) -> Counter:
        return sum((shard.labels for shard in self._shards), Counter())

    @property
    def n_labels(self) -> int:
        return self.label_counts.total()

    def only(self, participants: Collection[str]) -> "Dataset":
        return Dataset([shard for shard in self._shards if shard.participant_id in participants])

    def without(self, participants: Collection[str]) -> "Dataset":
        return self.only(set(self.participants) - set(participants))

    def sample(self, limit: int) -> Iterator[Example]:
        """Evenly spaced examples that carry about that many labels, or all of them."""
        return islice(self, 0, None, max(1, -(-self.n_labels // limit)))

    def __iter__(self) -> Iterator[Example]:
        for shard in self._shards:
            with shard.file.open("rb") as file, suppress(EOFError):
                while True:
                    yield pickle.load(file)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
