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
    participant_id: str
    """The unit that is held out."""
    features: Series
    label: Any
    """One value for the series, or an array with one for each step."""


@dataclass(frozen=True)
class _Shelf:
    files: list[UPath]
    labels: Counter


@dataclass(frozen=True)
class Dataset:
    """Can be read any number of times, always in the same order, also on an executor."""

    _shelves: dict[str, _Shelf]

    @classmethod
    def write(cls, examples: Iterable[Example], folder: UPath) -> "Dataset":
        """Quickest when each participant's examples come together."""
        shelves: dict[str, _Shelf] = {}
        runs = groupby(examples, lambda example: example.participant_id)
        for number, (participant_id, run) in enumerate(runs):
            shelf = shelves.setdefault(participant_id, _Shelf([], Counter()))
            shelf.files.append(folder / f"examples-{number}.pickle")
            with shelf.files[-1].open("wb") as file:
                for example in run:
                    pickle.dump(example, file)
                    shelf.labels.update(np.atleast_1d(example.label).tolist())
        return cls(dict(sorted(shelves.items())))

    @property
    def participants(self) -> tuple[str, ...]:
        return tuple(self._shelves)

    @property
    def label_counts(self) -> Counter:
        return sum((shelf.labels for shelf in self._shelves.values()), Counter())

    @property
    def n_labels(self) -> int:
        return self.label_counts.total()

    def only(self, participants: Collection[str]) -> "Dataset":
        return Dataset({p: shelf for p, shelf in self._shelves.items() if p in participants})

    def without(self, participants: Collection[str]) -> "Dataset":
        return self.only(set(self._shelves) - set(participants))

    def sample(self, limit: int) -> Iterator[Example]:
        """Evenly spaced examples that carry about that many labels, or all of them."""
        return islice(self, 0, None, max(1, -(-self.n_labels // limit)))

    def __iter__(self) -> Iterator[Example]:
        for shelf in self._shelves.values():
            for path in shelf.files:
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
