"""What `egolake validate` can check. To add a subject, add one `Subject` to `all_subjects`."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from egolake.lifestyle.activity.groups import (
    ActivityGroups,
    class_name,
    given_groups,
    without_group,
)
from egolake.nightly.settings import Settings

INTERACTING = "interacting"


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
        return not self.source.startswith(("model_interactions.", "cohesion."))


def all_subjects(settings: Settings, labels: pd.DataFrame) -> dict[str, Subject]:
    """By name, which is also how a task's spec refers to them."""
    # A label can give its activity a group, as in `commuting (sedentary)`.
    given = given_groups(labels["value"][labels["kind"] == "activity"])
    groups = ActivityGroups(given | settings.lifestyle.groups)
    context, activity = "moments.model_social_context", "activities.model_activity"
    subjects = [
        Subject(INTERACTING, "time interacting", "moments.model_interaction_id", INTERACTING),
        Subject("social_context", "social context", context, "social_context"),
        Subject("people", "head count", "model_interactions.n_people", "people", unit="people"),
        Subject(
            "category", "category (formal or informal)", "model_interactions.category", "category"
        ),
        Subject("cohesion", "group cohesion", "cohesion.model_score", "cohesion", unit="points"),
        Subject("activity", "activity", activity, "activity", _activity_name),
        Subject("activity_group", "activity group", activity, "activity", groups.group),
        *(Subject(name, name, "answers.model_answer", name) for name in settings.questions.asked()),
    ]
    return {subject.name: subject for subject in subjects}


def _activity_name(written: str) -> str:
    return without_group(class_name(written))
