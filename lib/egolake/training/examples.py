"""Labelled examples, kept on disk by participant so that memory does not grow with their number."""

import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, TypeVar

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


@dataclass(frozen=True)
class _Shard:
    """One participant's files of examples, and the count of each label in them."""

    files: list[UPath]
    labels: Counter


@dataclass(frozen=True)
class Dataset:
    """Examples on disk. They can be read many times, in the same order, also on an executor."""

    _shards: dict[str, _Shard]

    @classmethod
    def write(cls, examples: Iterable[Example], folder: UPath) -> "Dataset":
        """Stores the examples. It makes fewer files if each participant's come together."""
        shards: dict[str, _Shard] = {}
        runs = groupby(examples, lambda example: example.participant_id)
        for number, (participant_id, run) in enumerate(runs):
            shard = shards.setdefault(participant_id, _Shard([], Counter()))
            shard.files.append(folder / f"examples-{number}.pickle")
            with shard.files[-1].open("wb") as file:
                for example in run:
                    pickle.dump(example, file)
                    shard.labels.update(np.atleast_1d(example.label).tolist())
        return cls(dict(sorted(shards.items())))

    @property
    def participants(self) -> tuple[str, ...]:
        return tuple(self._shards)

    @property
    def label_counts(self) -> Counter:
        return sum((shard.labels for shard in self._shards.values()), Counter())

    @property
    def n_labels(self) -> int:
        return self.label_counts.total()

    def only(self, participants: Collection[str]) -> "Dataset":
        return Dataset({p: shard for p, shard in self._shards.items() if p in participants})

    def without(self, participants: Collection[str]) -> "Dataset":
        return self.only(set(self._shards) - set(participants))

    def sample(self, limit: int) -> Iterator[Example]:
        """Evenly spaced examples that carry about that many labels, or all of them."""
        return islice(self, 0, None, max(1, -(-self.n_labels // limit)))

    def __iter__(self) -> Iterator[Example]:
        for shard in self._shards.values():
            for path in shard.files:
                with path.open("rb") as file:
                    while True:
                        try:
                            yield pickle.load(file)
                        except EOFError:
                            break


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
