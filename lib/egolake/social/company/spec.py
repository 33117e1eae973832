"""What the company task declares."""

from egolake.core.task_spec import TaskSpec
from egolake.social.label_kinds import INTERACTING, PEOPLE, PRESENT, SOCIAL_CONTEXT, SPLIT


def _task_class() -> type:
    from egolake.social.company.task import Company

    return Company


SPEC = TaskSpec(
    name="company",
    task_class=_task_class,
    label_kinds=(INTERACTING, SOCIAL_CONTEXT, PEOPLE, PRESENT, SPLIT),
    version_columns=(("interactions", "company_version"), ("company", "model_version")),
    validation_subject="interacting",
    also_affects=("people", "category", "social_context"),
)
