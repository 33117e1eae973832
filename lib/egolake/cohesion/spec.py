"""What the cohesion task declares."""

from egolake.core.label_kinds import LabelKind, unsigned_number
from egolake.core.task_spec import TaskSpec


def _task_class() -> type:
    from egolake.cohesion.task import Cohesion

    return Cohesion


def _score(text: str) -> str:
    if (number := unsigned_number(text)) is None or number > 3:
        raise ValueError("a number from 0 to 3")
    return f"{number:g}"


SPEC = TaskSpec(
    name="cohesion",
    task_class=_task_class,
    label_kinds=(LabelKind("cohesion", parse=_score),),
    version_columns=(("cohesion", "model_version"),),
    validation_subject="cohesion",
)
