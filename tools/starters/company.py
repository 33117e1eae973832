"""Rebuilds the company starter and its head: python -m tools.starters.company DATA FOLDER"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.nightly.running.step_inputs import Reader, frame_reader
from egolake.nightly.running.table_files import TableFiles
from egolake.social.company.model import LONGEST_STEP
from egolake.social.company.signals import CONTEXT_SIGNALS, FACE_SIGNALS, READS
from egolake.social.company.task import labelled_steps
from egolake.social.surroundings.classifiers import STARTER
from egolake.training.configurations import find_configuration
from egolake.training.examples import Example
from egolake.training.predictor import Predictor
from egolake.vision.classifier import LinearClassifier
from egolake.vision.context.step import photo_contexts
from tools.starters import publishing
from tools.starters.held_out import is_held_out_day
from tools.starters.labelled_days import real_lake, staged_lake
from tools.starters.who_head import fit_head, fold_heads, out_of_fold_company
from tools.starters.who_photos import N_FOLDS, WEARER_FOLDS, embedded_photos

TASK = find_task("company")
_, CONFIGURATION = find_configuration(TASK, "starter")
STAGED_SEEDS = range(6)
RATES = ((0, 1), (1, 2), (3, 4))
"""As slower cameras would have seen the days: the first photo, and one in how many."""
FRAME_STEPS = 2
"""A single frame is given as a steady scene of this many of the longest time steps."""


@dataclass
class Training:
    """The data of the starters, with or without the held-out part."""

    data: Path
    folder: Path
    with_held_out: bool

    @cached_property
    def photos(self) -> pd.DataFrame:
        return embedded_photos(self.data, self.folder / "embeddings", self.with_held_out)

    @cached_property
    def heads(self) -> list[LinearClassifier]:
        """The company model learns from heads that have not seen its examples, as in real use."""
        return fold_heads(self.photos)

    def examples(self) -> list[Example]:
        real = real_lake(self.data, self.folder / "real-1")
        staged = staged_lake(self.data, self.folder / "staged", STAGED_SEEDS)
        return [*self._days(*real), *self._days(*staged), *self._frames()]

    def _days(self, lake: Lake, labels: pd.DataFrame) -> Iterator[Example]:
        for name, own in TASK.own_labels(labels).groupby("participant_id"):
            read = reader_with_head(lake, name, self.heads[fold_of(name)])
            tables = {table: read(table, columns) for table, columns in READS.items()}
            photos = tables["photos"].sort_values("taken_at")
            if not self.with_held_out:
                photos = photos[[not is_held_out_day(name, day) for day in photos["day"]]]
            for first, every in RATES:
                yield from labelled_steps(name, tables | {"photos": photos[first::every]}, own)

    def _frames(self) -> Iterator[Example]:
        frames = self.photos.query("source == 'many_wearers' and look <= 1")
        frames = frames.assign(company=out_of_fold_company(frames, self.heads))
        for (fold, _, who), looks in frames.groupby(["fold", "path", "who"])["company"]:
            steady = {
                "faces": np.zeros((FRAME_STEPS, len(FACE_SIGNALS))),
                "context": np.full((FRAME_STEPS, len(CONTEXT_SIGNALS)), looks.mean()),
                "wait_minutes": np.full((FRAME_STEPS, 1), LONGEST_STEP),
            }
            series = {name: values.astype(np.float32) for name, values in steady.items()}
            yield Example(f"frames-{fold}", series, np.full(FRAME_STEPS, int(who == "together")))


def fold_of(participant_id: str) -> int:
    """Staged wearers' names end in a number."""
    if participant_id in WEARER_FOLDS:
        return WEARER_FOLDS[participant_id]
    return int(participant_id.rpartition("-")[2]) % N_FOLDS


def reader_with_head(lake: Lake, participant_id: str, head: LinearClassifier) -> Reader:
    """Reads a participant's tables, with `surroundings` as that head would have made it."""
    read = TableFiles(lake).reader(participant_id)
    rows, photos = read("surroundings").set_index("photo_id", drop=False), read("photos")
    photos = photos[photos["photo_id"].isin(rows.index)].sort_values(["taken_at", "photo_id"])
    for day, own in photos.groupby("day"):
        found = photo_contexts(own, read("scenes", None, [day]), read("contexts", None, [day]))
        assert found is not None
        rows.loc[own["photo_id"], list(head.names)] = head.probabilities(found).round(4)
    return frame_reader({"surroundings": rows.reset_index(drop=True)}, read)


def fitted(examples: Iterable[Example]) -> Predictor:
    return publishing.fitted(TASK, examples, CONFIGURATION)


def write_starters(training: Training) -> None:
    publishing.write_starter(TASK, fitted(training.examples()), CONFIGURATION, {})
    head = fit_head(training.photos)
    np.savez(STARTER, weights=head.vectors.T.astype(np.float32), bias=head.bias)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for lakes and embeddings")
    args = parser.parse_args()
    write_starters(Training(args.data, args.folder, with_held_out=True))


if __name__ == "__main__":
    main()
