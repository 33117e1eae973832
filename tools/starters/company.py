"""Rebuilds the company starter: python -m tools.starters.company DATA FOLDER"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from upath import UPath

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.social import company
from egolake.training.configurations import find_configuration
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Predictor
from egolake.training.registry.versions import Lineage, write_bundle
from egolake.training.task import Fitting, PinnedLake
from tools.starters.labelled_days import real_lake, staged_lake

TASK = find_task("company")
NAME, CONFIGURATION = find_configuration(TASK, "starter")
STAGED_SEEDS = range(9)
RATES = ((0, 1), (1, 2), (1, 4), (3, 4))
"""The first photo, and one in how many."""


@dataclass(frozen=True)
class Thinned(PinnedLake):
    """As a slower camera would have seen the days."""

    kept: slice

    def read(self, table: str, participant_id: str, *choices: Any, **named: Any) -> pd.DataFrame:
        rows = super().read(table, participant_id, *choices, **named)
        return rows.sort_values("taken_at")[self.kept] if table == "photos" else rows


def examples(lake: Lake, labels: pd.DataFrame) -> Iterator[Example]:
    versions = {table: lake.version(table) for table in TASK.reads}
    for participant_id, own in labels[labels["kind"] == TASK.label_kind].groupby("participant_id"):
        for first, every in RATES:
            thinned = Thinned(lake, versions, slice(first, None, every))
            yield from TASK.lake_examples(thinned, participant_id, own)


def training_examples(data: Path, folder: Path) -> list[Example]:
    """Staged days have the cases that the real ones lack."""
    real, staged = (
        real_lake(data, folder / "real-1"),
        staged_lake(data, folder / "staged", STAGED_SEEDS),
    )
    return [*examples(*real), *examples(*staged)]


def fitted(chosen: Iterable[Example]) -> Predictor:
    with tempfile.TemporaryDirectory() as folder:
        job = Fitting(UPath(folder), quiet=True)
        return TASK.fit(Dataset.write(chosen, job.folder), CONFIGURATION, job)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for the lakes, kept for reuse")
    parser.add_argument("--out", type=Path, default=Path(company.__file__).parent / "starter")
    args = parser.parse_args()
    lineage = Lineage(
        task=TASK.name,
        configuration_name=NAME,
        configuration=CONFIGURATION.model_dump(mode="json", exclude={"grid", "ranges"}),
        seed=0,
        participants=(),
        held_out=(),
        extractors={},
        is_starter=True,
    )
    write_bundle(args.out, fitted(training_examples(args.data, args.folder)), lineage)


if __name__ == "__main__":
    main()
