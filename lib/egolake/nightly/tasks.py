"""The list of trainable tasks. It is quick to import, since it imports no step or model."""

from egolake.cohesion import spec as cohesion
from egolake.lifestyle.activity import spec as activity
from egolake.social.category import spec as category
from egolake.social.company import spec as company
from egolake.social.detection import spec as detection

TASKS = {
    spec.name: spec
    for spec in (detection.SPEC, category.SPEC, company.SPEC, activity.SPEC, cohesion.SPEC)
}
LABEL_KINDS = {kind.name: kind for spec in TASKS.values() for kind in spec.label_kinds}
"""The built-in kinds. `Settings.label_kinds` adds the questions."""


def subjects_of(task: str) -> tuple[str, ...]:
    """The subjects of validation that a task's model affects. Any other task is a question."""
    return TASKS[task].subjects if task in TASKS else (task,)
