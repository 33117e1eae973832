"""Each photo's answer to each question, from coders or the stored embeddings."""

import re

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.naming import READS, Day
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.settings import Question, QuestionsSettings
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import ContextSettings

CHANGE_COST = 1.0
"""Lower than an activity's, since what a study asks about may be in view only briefly."""
MAX_GAP_MINUTES = 5
POOR_FIT = 0.04
"""A cosine between that of a phrase that describes a photo and that of one that does not."""
NOTHING = re.compile(r"(no|not|none|nothing|neither|other|absent|false|without)(\b|_)")
DENIAL = re.compile(r"\b(no|not|without|nobody|nothing)\b", re.IGNORECASE)


def prepare(
    questions: QuestionsSettings, _predictor: None, context: ContextSettings
) -> dict[str, PhraseModel]:
    asked = questions.asked() if context.enabled else {}
    return {name: _model(question, context) for name, question in asked.items()}


def _model(question: Question, context: ContextSettings) -> PhraseModel:
    """An answer such as `no` is whatever fits no other. Its denials are left out, since the model
    takes "a table with no wine" for a table with wine."""
    if (rest := next(filter(NOTHING.match, question), None)) is None:
        return PhraseModel.of(Answers.of(context, question), CHANGE_COST)
    phrases = question | {rest: [each for each in question[rest] if not DENIAL.search(each)]}
    return PhraseModel.of(Answers.of(context, phrases), CHANGE_COST).otherwise(rest, POOR_FIT)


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
