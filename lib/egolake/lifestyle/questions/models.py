"""The classifier of each question: a shipped one, or one made from its phrases."""

import re
from pathlib import Path

from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.phrases import BUILT_IN, Question
from egolake.training.predictor import load_predictor
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings

SHIPPED = Path(__file__).with_name("starter")
CHANGE_COST = 1.0
"""Lower than an activity's, since what a study asks about may be in view only briefly."""
BUILT_IN_CHANGE_COSTS = {"setting": 4.0, "place": 8.0}
POOR_MATCH = 0.04
"""A phrase with a lower cosine to a photo does not describe it."""
DEFAULT_ANSWER = re.compile(r"(no|not|none|nothing|neither|other|absent|false|without)(\b|_)")
NEGATION = re.compile(r"\b(no|not|without|nobody|nothing)\b", re.IGNORECASE)


def question_model(name: str, question: Question, context: ContextSettings) -> PhraseModel:
    """The built-in questions' classifiers learnt from photos, for the default image-text model."""
    if question != BUILT_IN.get(name):
        return from_phrases(question, context)
    if context.model == DEFAULT_MODEL:
        return load_predictor(SHIPPED / f"{name}.npz")
    return built_in_from_phrases(name, context)


def built_in_from_phrases(name: str, context: ContextSettings) -> PhraseModel:
    return PhraseModel.of(Answers.of(context, BUILT_IN[name]), BUILT_IN_CHANGE_COSTS[name])


def from_phrases(question: Question, context: ContextSettings) -> PhraseModel:
    """An answer such as `no` is given when no phrase matches. Its negated phrases are left out,
    since the image-text model takes "a table with no wine" for a table with wine."""
    if (rest := next(filter(DEFAULT_ANSWER.match, question), None)) is None:
        return PhraseModel.of(Answers.of(context, question), CHANGE_COST)
    phrases = question | {rest: [each for each in question[rest] if not NEGATION.search(each)]}
    return PhraseModel.of(Answers.of(context, phrases), CHANGE_COST).otherwise(rest, POOR_MATCH)
