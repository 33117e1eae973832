"""What the category task declares."""

from egolake.core.task_spec import TaskSpec
from egolake.social.label_kinds import CATEGORY

SPEC = TaskSpec(
    name="category",
    label_kinds=(CATEGORY,),
    version_columns=(("interactions", "category_version"), ("event_scores", "model_version")),
    validation_subject="category",
)
