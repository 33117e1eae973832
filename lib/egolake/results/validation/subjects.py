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
from egolake.social.interactions.social_context import ALONE

INTERACTING = "interacting"
ReadTable = Callable[[str, list[str]], pd.DataFrame]
"""Reads some columns of a table, for one participant."""
ModelAnswers = Callable[[pd.DataFrame, ReadTable], pd.Series]
"""The model's own answer at each of a participant's moments, or NaN where it gives none."""


@dataclass(frozen=True)
class Subject:
    """Something that both a model and a coder can say of a moment."""

    name: str
    title: str
    """For use inside a sentence."""
    model_answers: ModelAnswers
    label_kind: str
    comparable: Callable[[str], str | None] | None = None
    """Turns the model's answer or a label's value into the form in which the two are compared."""
    unit: str | None = None
    """For a subject whose answer is a number. It gets a bias and an error, in place of kappa."""
    is_whole: bool = True
    """Whether the model gives that number without a fraction, so that it can be exactly right."""
    has_minutes: bool = True
    """Whether it has an answer all day, so that each answer's minutes a day can be corrected."""

    def compared(self, answers: pd.Series) -> pd.Series:
        if not self.comparable:
            return answers
        return answers.map({each: self.comparable(each) for each in answers.dropna().unique()})


def all_subjects(settings: Settings, labels: pd.DataFrame) -> dict[str, Subject]:
    """By name, which is also how a task's spec refers to them."""
    # A label can give its activity a group, as in `commuting (sedentary)`.
    given = given_groups(labels["value"][labels["kind"] == "activity"])
    groups = ActivityGroups(given | settings.lifestyle.groups)
    activity = of_photo("activities", "model_activity")
    subjects = [
        Subject(INTERACTING, "time interacting", _is_interacting, INTERACTING),
        Subject("social_context", "social context", _social_context, "social_context"),
        Subject(
            "people",
            "head count",
            of_interaction("n_people"),
            "people",
            unit="people",
            has_minutes=False,
        ),
        Subject(
            "category",
            "category (formal or informal)",
            of_interaction("category"),
            "category",
            has_minutes=False,
        ),
        Subject(
            "cohesion",
            "group cohesion",
            of_photo("cohesion", "model_score"),
            "cohesion",
            unit="points",
            is_whole=False,
            has_minutes=False,
        ),
        Subject("activity", "activity", activity, "activity", _activity_name),
        Subject("activity_group", "activity group", activity, "activity", groups.group),
        *(Subject(name, name, _of_question(name), name) for name in settings.questions.asked()),
    ]
    return {subject.name: subject for subject in subjects}


def of_photo(table: str, column: str) -> ModelAnswers:
    """For a table with a row for each photo. The column must hold what the model alone says."""

    def answers(moments: pd.DataFrame, read: ReadTable) -> pd.Series:
        rows = read(table, ["photo_id", column])
        return moments["photo_id"].map(rows.set_index("photo_id")[column])

    return answers


def of_interaction(column: str) -> ModelAnswers:
    """For a column of `model_interactions`."""

    def answers(moments: pd.DataFrame, read: ReadTable) -> pd.Series:
        rows = read("model_interactions", ["interaction_id", column])
        return moments["model_interaction_id"].map(rows.set_index("interaction_id")[column])

    return answers


def _of_question(name: str) -> ModelAnswers:
    def answers(moments: pd.DataFrame, read: ReadTable) -> pd.Series:
        rows = read("answers", ["photo_id", "question", "model_answer"])
        own = rows[rows["question"] == name]
        return moments["photo_id"].map(own.set_index("photo_id")["model_answer"])

    return answers


def _is_interacting(moments: pd.DataFrame, read: ReadTable) -> pd.Series:
    return moments["model_interaction_id"].notna().map({True: "yes", False: "no"})


def _social_context(moments: pd.DataFrame, read: ReadTable) -> pd.Series:
    return moments["model_social_context"].mask(moments["is_non_wear"], ALONE)


def _activity_name(written: str) -> str:
    return without_group(class_name(written))
