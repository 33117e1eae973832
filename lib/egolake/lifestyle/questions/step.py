"""Each photo's answer to each question, from coders or the stored embeddings."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.naming import READS, named_photos
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import ContextSettings

CHANGE_COST = 1.0
"""Lower than an activity's, since what a study asks about may be in view only briefly."""
MAX_GAP_MINUTES = 5


def prepare(
    questions: QuestionsSettings, _predictor: None, context: ContextSettings
) -> dict[str, PhraseModel]:
    asked = questions.asked() if context.enabled else {}
    return {
        name: PhraseModel.of(Answers.of(context, phrases), CHANGE_COST)
        for name, phrases in asked.items()
    }


def run(work: Work) -> Frames:
    labels, parts = work.tables["labels"], []
    for question in work.settings.asked():
        own, model = labels[labels["kind"] == question], work.tools.get(question)
        photos = named_photos(work.tables, own, model, MAX_GAP_MINUTES)
        parts.append(photos.drop(columns="utc_offset_minutes").assign(question=question))
    rows = pd.concat(parts, ignore_index=True)
    return {"answers": rows.rename(columns={"name": "answer", "model_name": "model_answer"})}


def _has_model(_questions: QuestionsSettings, context: ContextSettings) -> bool:
    return context.enabled


STEP = Step(
    name="questions",
    version=1,
    grain="day",
    reads=READS,
    writes=("answers",),
    run=run,
    section="questions",
    also=("context",),
    prepare=prepare,
    label_kinds=QuestionsSettings.asked,
    enabled=_has_model,
)
