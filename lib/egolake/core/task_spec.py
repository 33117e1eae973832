"""What a trainable task declares to the rest of egolake."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from egolake.core.label_kinds import LabelKind
from egolake.core.settings import Sections


@dataclass(frozen=True)
class Subject:
    """Something that both a model and a coder can say of a moment."""

    name: str
    title: str
    """For use inside a sentence."""
    source: str
    """The `table.column` with the model's own answer, which no label has corrected."""
    label_kind: str
    comparable: Callable[[str], str | None] = lambda answer: answer
    """Turns the model's answer or a label's value into the form in which the two are compared."""
    unit: str | None = None
    """For a subject whose answer is a number. It gets a bias and an error, in place of kappa."""

    @property
    def has_minutes(self) -> bool:
        """Whether it has an answer all day, so that each answer has its minutes a day."""
        return not (self.unit or self.source.startswith("model_interactions."))


@dataclass(frozen=True)
class TaskSpec:
    """What importing labels, validating and reporting need to know of a task, without torch."""

    name: str
    label_kinds: tuple[LabelKind, ...]
    """Those that it learns from, and those with which coders correct its results."""
    version_columns: tuple[tuple[str, str], ...]
    """Each table and column that records which version of its model made a row."""
    validation_subject: str
    """The subject of `egolake validate` that measures its accuracy."""
    also_affects: tuple[str, ...] = ()
    """Other subjects that depend on its model, so must leave out its training participants."""
    new_subjects: Callable[[Sections, pd.DataFrame], Iterable[Subject]] = lambda *_: ()
    """From the study's settings and labels, the subjects that it adds to those of interactions."""

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.validation_subject, *self.also_affects
