"""The classifier of each question: a shipped one, one made from its phrases, or a trained one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel, feature
from egolake.lifestyle.questions.phrases import BUILT_IN, Question
from egolake.training.predictor import Input, Series, by_series, load_predictor, saved_as
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings

SHIPPED = Path(__file__).with_name("starter")
CHANGE_COST = 1.0
"""Lower than an activity's, since what a study asks about may be in view only briefly."""
BUILT_IN_CHANGE_COSTS = {"setting": 4.0, "place": 8.0}
POOR_MATCH = 0.04
"""A phrase with a lower cosine to a photo does not describe it."""
DEFAULT_ANSWER = re.compile(r"(no|not|none|nothing|neither|other|absent|false|without)(\b|_)")
NEGATION = re.compile(r"\b(no|not|without|nobody|nothing)\b", re.IGNORECASE)
FOLD = "fold"
"""The input that marks a labelled photo, and says which fold of cross-validation it is in."""


@saved_as("question-model")
@dataclass(frozen=True)
class QuestionModel:
    """A question's classifier, with a copy for each fold that did not learn from that fold."""

    head: PhraseModel
    without_fold: tuple[PhraseModel, ...] = ()

    @property
    def inputs(self) -> Mapping[str, Input]:
        return self.head.inputs

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """The answer for each photo, smoothed over its stretch, and that answer's `score`."""
        answers, scores = [], []
        for stretch in series:
            head = self.head
            if self.without_fold and FOLD in stretch:
                head = self.without_fold[int(stretch[FOLD][0, 0])]
            path = head.decode(stretch)
            answers.append(np.array(head.classes, object)[path])
            scores.append(head.probabilities(feature(stretch, CONTEXT))[np.arange(len(path)), path])
        return pd.DataFrame({"prediction": by_series(answers), "score": by_series(scores).round(4)})


def question_model(name: str, question: Question, context: ContextSettings) -> PhraseModel:
    """The built-in questions' classifiers learnt from photos, for the default image-text model."""
    if question != BUILT_IN.get(name):
        return from_phrases(question, context)
    if context.model == DEFAULT_MODEL:
        return load_predictor(SHIPPED / f"{name}.npz")
    return built_in_from_phrases(name, context)


def built_in_from_phrases(name: str, context: ContextSettings) -> PhraseModel:
    return PhraseModel.of(phrase_classifier(context, BUILT_IN[name]), BUILT_IN_CHANGE_COSTS[name])


def default_answer(question: Question) -> str | None:
    return next(filter(DEFAULT_ANSWER.match, question), None)


def from_phrases(question: Question, context: ContextSettings) -> PhraseModel:
    """An answer such as `no` is given when no phrase matches. Its negated phrases are left out,
    since the image-text model takes "a table with no wine" for a table with wine."""
    if default := default_answer(question):
        question = question | {default: tuple(filterfalse(NEGATION.search, question[default]))}
    model = PhraseModel.of(phrase_classifier(context, question), CHANGE_COST)
    return model.with_default(default, POOR_MATCH) if default else model
