"""What the company task declares."""

from egolake.core.task_spec import TaskSpec
from egolake.social.label_kinds import INTERACTING, PEOPLE, PRESENT, SOCIAL_CONTEXT, SPLIT

SPEC = TaskSpec(
    name="company",
    label_kinds=(INTERACTING, SOCIAL_CONTEXT, PEOPLE, PRESENT, SPLIT),
    version_columns=(("interactions", "company_version"), ("company", "model_version")),
    validation_subject="interacting",
    also_affects=("people", "category", "social_context"),
)
