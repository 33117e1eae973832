"""Gathers a task's examples from the lake or from files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.training.examples import Dataset
from egolake.training.task import PinnedLake, Source, Task


@dataclass(frozen=True)
class Gathered:
    """A task's examples, the table versions that they were read at, and their working folder."""

    data: Dataset
    table_versions: dict[str, int]
    folder: UPath


@contextmanager
def gathered(
    task: Task, source: Source, wanted: Callable[[str], bool] = lambda participant_id: True
) -> Iterator[Gathered]:
    """The examples stay in the lake's scratch folder for the length of the block."""
    with source.lake.working_folder("training") as folder:
        yield (_from_files if source.files else _from_lake)(task, source, wanted, folder)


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
    task: Task, source: Source, wanted: Callable[[str], bool], folder: UPath
) -> Gathered:
    lake = source.lake
    pinned = PinnedLake(lake, {name: lake.version(name) for name in ("labels", *task.reads)})
    kinds = lake.read(
        "labels", columns=["participant_id", "kind", "value"], version=pinned.versions["labels"]
    )
    labelled = sorted(set(task.own_labels(kinds)["participant_id"]))
    if not labelled:
        raise EgolakeError(
            f"The lake has no labels of kind {task.label_kind}; import some with `egolake labels`, "
            "or give --series."
        )

    def examples() -> Iterator:
        for participant_id in filter(wanted, labelled):
            own = task.own_labels(pinned.read("labels", participant_id))
            yield from task.lake_examples(pinned, participant_id, own)

    return Gathered(Dataset.write(examples(), folder), pinned.versions, folder)
