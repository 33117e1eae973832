"""Each photo's answer to each question, from coders or the stored embeddings."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.naming import READS, Day
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.models import question_model
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.vision.context.settings import ContextSettings

MAX_GAP_MINUTES = 5


def prepare(
    questions: QuestionsSettings, _predictor: None, context: ContextSettings
) -> dict[str, PhraseModel]:
    asked = questions.asked() if context.enabled else {}
    return {name: question_model(name, question, context) for name, question in asked.items()}


def run(work: Work) -> Frames:
    day, labels, parts = Day(work.tables, MAX_GAP_MINUTES), work.tables["labels"], []
    for question in work.settings.asked():
        photos = day.named(labels[labels["kind"] == question], work.tools.get(question))
        parts.append(photos.drop(columns="utc_offset_minutes").assign(question=question))
    rows = pd.concat(parts, ignore_index=True)
    return {"answers": rows.rename(columns={"name": "answer", "model_name": "model_answer"})}


def _has_model(_questions: QuestionsSettings, context: ContextSettings) -> bool:
    return context.enabled


STEP = Step(
    name="questions",
    version=2,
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
