"""What the activity task declares."""

import pandas as pd

from egolake.core.label_kinds import LabelKind
from egolake.core.settings import Sections
from egolake.core.task_spec import Subject, TaskSpec
from egolake.lifestyle.activity.groups import (
    ActivityGroups,
    class_name,
    given_groups,
    without_group,
)
from egolake.lifestyle.settings import LifestyleSettings


def _subjects(settings: Sections, labels: pd.DataFrame) -> list[Subject]:
    # A label can give its activity a group, as in `commuting (sedentary)`.
    given = given_groups(labels["value"][labels["kind"] == "activity"])
    groups = ActivityGroups(given | settings.of(LifestyleSettings).groups)
    source = "activities.model_activity"
    return [
        Subject("activity", "activity", source, "activity", lambda a: without_group(class_name(a))),
        Subject("activity_group", "activity group", source, "activity", groups.group),
    ]


SPEC = TaskSpec(
    name="activity",
    label_kinds=(LabelKind("activity"),),
    version_columns=(("activities", "model_version"),),
    validation_subject="activity",
    also_affects=("activity_group",),
    new_subjects=_subjects,
)
