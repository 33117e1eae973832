"""What a trainable task declares to the rest of egolake."""

from collections.abc import Callable
from dataclasses import dataclass

from egolake.core.label_kinds import LabelKind


@dataclass(frozen=True)
class TaskSpec:
    """What importing labels, validating and reporting need to know of a task, without torch."""

    name: str
    task_class: Callable[[], type]
    """Imports and returns its subclass of `training.task.Task`, which needs torch."""
    label_kinds: tuple[LabelKind, ...]
    """Those that it learns from, and those with which coders correct its results."""
    version_columns: tuple[tuple[str, str], ...]
    """Each table and column that records which version of its model made a row."""
    validation_subject: str
    """The subject of `egolake validate` that measures its accuracy."""
    also_affects: tuple[str, ...] = ()
    """Other subjects that depend on its model, so must leave out its training participants."""

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.validation_subject, *self.also_affects
