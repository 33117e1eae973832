"""What the activity task declares."""

from egolake.core.label_kinds import LabelKind
from egolake.core.task_spec import TaskSpec


def _task_class() -> type:
    from egolake.lifestyle.activity.task import Activity

    return Activity


SPEC = TaskSpec(
    name="activity",
    task_class=_task_class,
    label_kinds=(LabelKind("activity"),),
    version_columns=(("activities", "model_version"),),
    validation_subject="activity",
    also_affects=("activity_group",),
)
