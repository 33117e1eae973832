"""Gathers a task's examples from the lake or from files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.training.examples import Dataset
from egolake.training.task import PinnedLake, Source, Task
from egolake.training.validation_sample import ValidationSample


@dataclass(frozen=True)
class Gathered:
    """A task's examples, the table versions that they were read at, and their working folder."""

    data: Dataset
    table_versions: dict[str, int]
    folder: UPath
    n_sample_labels: int = 0
    """How many labels were left out because they belong to the validation sample."""
    with_blind_labels: set[str] = field(default_factory=set)
    """The participants of whom a label was used that validation could also use."""


@contextmanager
def gathered(
    task: Task,
    source: Source,
    wanted: Callable[[str], bool] = lambda participant_id: True,
    without: ValidationSample | None = None,
) -> Iterator[Gathered]:
    """The examples stay in the lake's scratch folder for the length of the block."""
    with source.lake.working_folder("training") as folder:
        if source.files:
            yield _from_files(task, source, wanted, folder)
        else:
            yield _from_lake(task, source, wanted, folder, without)


def _from_files(
    task: Task, source: Source, wanted: Callable[[str], bool], folder: UPath
) -> Gathered:
    examples = (
        example
        for example in task.file_examples(source)
        if wanted(example.participant_id) and not source.has_withdrawn(example.participant_id)
    )
    return Gathered(Dataset.write(examples, folder), {}, folder)


def _from_lake(
    task: Task,
    source: Source,
    wanted: Callable[[str], bool],
    folder: UPath,
    without: ValidationSample | None,
) -> Gathered:
    lake = source.lake
    pinned = PinnedLake(lake, {name: lake.version(name) for name in ("labels", *task.reads)})
    kinds = lake.read(
        "labels", columns=["participant_id", "kind", "value"], version=pinned.versions["labels"]
    )
    labelled = sorted(set(task.own_labels(kinds)["participant_id"]))
    if not labelled:
        raise EgolakeError(
            f"The lake has no labels of kind {task.label_kind}; enter some in `egolake review`, "
            "or import them with `egolake labels`."
        )

    used: dict[str, pd.DataFrame] = {}
    n_sample_labels = 0
    for participant_id in filter(wanted, labelled):
        labels = pinned.read("labels", participant_id)
        own = task.own_labels(without.other_labels(participant_id, labels) if without else labels)
        n_sample_labels += len(task.own_labels(labels)) - len(own)
        if len(own):
            used[participant_id] = own
    examples = (
        each for name, own in used.items() for each in task.lake_examples(pinned, name, own)
    )
    blind = {name for name, own in used.items() if own["is_blind"].ne(False).any()}
    return Gathered(
        Dataset.write(examples, folder), pinned.versions, folder, n_sample_labels, blind
    )
