"""What the category task declares."""

from egolake.core.task_spec import TaskSpec
from egolake.social.label_kinds import CATEGORY


def _task_class() -> type:
    from egolake.social.category.task import Category

    return Category


SPEC = TaskSpec(
    name="category",
    task_class=_task_class,
    label_kinds=(CATEGORY,),
    version_columns=(("interactions", "category_version"), ("event_scores", "model_version")),
    validation_subject="category",
)
