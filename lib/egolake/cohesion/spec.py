"""What the cohesion task declares."""

from egolake.core.label_kinds import LabelKind, unsigned_number
from egolake.core.task_spec import Subject, TaskSpec


def _score(text: str) -> str:
    if (number := unsigned_number(text)) is None or number > 3:
        raise ValueError("a number from 0 to 3")
    return f"{number:g}"


SPEC = TaskSpec(
    name="cohesion",
    label_kinds=(LabelKind("cohesion", parse=_score),),
    version_columns=(("cohesion", "model_version"),),
    validation_subject="cohesion",
    new_subjects=lambda settings, labels: [
        Subject("cohesion", "group cohesion", "cohesion.model_score", "cohesion", unit="points")
    ],
)
