"""Each photo's answer to each question, from coders or the stored embeddings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.day import READS, DayClassifier
from egolake.lifestyle.questions.models import QuestionModel, question_model
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.vision.context.settings import ContextSettings

MAX_GAP_MINUTES = 5
Versioned = tuple[QuestionModel, int | None]


def prepare(
    questions: QuestionsSettings,
    champions: Mapping[str, Versioned] | None,
    context: ContextSettings,
) -> dict[str, Versioned]:
    asked, trained = questions.asked() if context.enabled else {}, champions or {}
    return {
        name: trained.get(name) or (QuestionModel(question_model(name, question, context)), None)
        for name, question in asked.items()
    }


def run(work: Work) -> Frames:
    day, labels, parts = DayClassifier(work.tables, MAX_GAP_MINUTES), work.tables["labels"], []
    for question in work.settings.asked():
        model, version = work.tools.get(question, (None, None))
        photos = day.classify(labels[labels["kind"] == question], model)
        photos = photos.assign(
            question=question, model_version=np.nan if version is None else version
        )
        parts.append(photos.drop(columns="utc_offset_minutes"))
    rows = pd.concat(parts, ignore_index=True)
    return {"answers": rows.rename(columns={"name": "answer", "model_name": "model_answer"})}


STEP = Step(
    name="questions",
    version=3,
    grain="day",
    reads=READS,
    writes=("answers",),
    run=run,
    section="questions",
    also=("context",),
    prepare=prepare,
    optional_models=QuestionsSettings.asked,
    label_kinds=QuestionsSettings.asked,
    enabled=lambda _questions, context: context.enabled,
)
