"""The list of steps. Importing it also registers the classes of their saved models."""

from dataclasses import replace
from typing import TYPE_CHECKING

from egolake.cohesion import step as cohesion
from egolake.core.errors import EgolakeError
from egolake.lifestyle import episodes, totals
from egolake.lifestyle import step as lifestyle
from egolake.lifestyle.objects import step as objects
from egolake.lifestyle.questions import step as questions
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.social.category import step as category
from egolake.social.company import step as company
from egolake.social.detection import step as detection
from egolake.social.interactions import labelled_faces
from egolake.social.interactions import step as summary
from egolake.social.people import clothes, face_sets
from egolake.social.people import step as people
from egolake.social.series import step as series
from egolake.social.surroundings import step as surroundings
from egolake.study import ingest
from egolake.vision import signals, upright
from egolake.vision.context import step as context
from egolake.vision.sensitive import step as sensitive

if TYPE_CHECKING:
    from egolake.training.task import Task

# Each step comes after the steps that write the tables that it reads.
STEPS = (
    replace(ingest.STEP, also=("vision",), prepare=upright.prepare),
    signals.STEP,
    context.STEP,
    sensitive.STEP,
    surroundings.STEP,
    series.STEP,
    detection.STEP,
    category.STEP,
    clothes.STEP,
    face_sets.STEP,
    people.STEP,
    company.STEP,
    objects.STEP,
    lifestyle.STEP,
    questions.STEP,
    cohesion.STEP,
    labelled_faces.STEP,
    summary.STEP,
    episodes.STEP,
    totals.STEP,
)


def _task_classes() -> dict[str, type["Task"]]:
    # Imported late: they need torch, which the nightly job does not.
    from egolake.cohesion.task import Cohesion
    from egolake.lifestyle.activity.task import Activity
    from egolake.social.category.task import Category
    from egolake.social.company.task import Company
    from egolake.social.detection.task import Detection

    return {task.name: task for task in (Detection, Category, Company, Activity, Cohesion)}


def find_task(name: str, settings: Settings | None = None) -> "Task":
    """A built-in task or one of the study's questions, in any letter case."""
    settings, wanted = settings or Settings(), " ".join(name.lower().split())
    if wanted in TASKS:
        return _task_classes()[wanted](settings)
    if wanted in (asked := settings.trainable_questions()):
        from egolake.lifestyle.questions.task import QuestionTask

        return QuestionTask(settings, wanted)
    raise EgolakeError(
        f"There is no model {name}; name one of {', '.join([*TASKS, *asked])}. For a question "
        "that the last run did not have, give its study.yaml with --config."
    )
