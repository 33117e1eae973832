"""Each photo's answer to each question, from coders or the stored embeddings."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.lifestyle.stretches import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.study.labels.spans import label_at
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
    photos, labels = usable_in_order(work.tables["photos"]), work.tables["labels"]
    if photos.empty:
        return {"answers": pd.DataFrame()}
    features = day_features(photos, work.tables)
    series = [each for _, each in stretches(photos["taken_at"], features, MAX_GAP_MINUTES)]
    parts = []
    for question in work.settings.asked():
        labelled = label_at(photos["taken_at"], labels[labels["kind"] == question])
        model = work.tools.get(question)
        own = model.predict(series)["prediction"].to_numpy() if model else None
        parts.append(
            photos.assign(
                question=question,
                answer=labelled.where(labelled.notna(), own),
                model_answer=own,
                source=labelled.notna().map({True: "label", False: "model"}),
            )
        )
    return {"answers": pd.concat(parts, ignore_index=True).dropna(subset="answer")}


def _has_model(_questions: QuestionsSettings, context: ContextSettings) -> bool:
    return context.enabled


STEP = Step(
    name="questions",
    version=1,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "is_usable"),
        **FEATURE_COLUMNS,
        "labels": ("kind", "value", "started_at", "ended_at", "entered_at"),
    },
    writes=("answers",),
    run=run,
    section="questions",
    also=("context",),
    prepare=prepare,
    label_kinds=QuestionsSettings.asked,
    enabled=_has_model,
)
