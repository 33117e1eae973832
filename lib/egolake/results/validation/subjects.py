"""The subjects that `egolake validate` can check, such as time interacting or activity.

Those of interactions are listed here. Trainable tasks and the study's questions add the others.
"""

import pandas as pd

from egolake.core.task_spec import Subject
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS

INTERACTING = "interacting"


def all_subjects(settings: Settings, labels: pd.DataFrame) -> dict[str, Subject]:
    """By name, which is also how a task's spec refers to them."""
    context = "moments.model_social_context"
    subjects = [
        Subject(INTERACTING, "time interacting", "moments.model_interaction_id", INTERACTING),
        Subject("social_context", "social context", context, "social_context"),
        Subject("people", "head count", "model_interactions.n_people", "people", unit="people"),
        Subject(
            "category", "category (formal or informal)", "model_interactions.category", "category"
        ),
        *(subject for spec in TASKS.values() for subject in spec.new_subjects(settings, labels)),
        *(Subject(name, name, "answers.model_answer", name) for name in settings.questions.asked()),
    ]
    return {subject.name: subject for subject in subjects}
