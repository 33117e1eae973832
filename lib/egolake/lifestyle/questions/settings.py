"""A study's own questions: for each answer, a few phrases that describe a photo."""

from collections import Counter
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from egolake.core.settings import Section
from egolake.lifestyle.questions.phrases import BUILT_IN, Question

MOST_QUESTIONS, MOST_PHRASES, LONGEST_PHRASE = 50, 200, 250
EXAMPLE = "{yes: [a photo of a glass of wine], no: [a photo of a table, a photo of a street]}"


class QuestionsSettings(Section):
    """The study's own questions, as `name: {answer: [phrases]}`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Question] = Field(init=False)

    @model_validator(mode="before")
    @classmethod
    def _check(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if len(given) > MOST_QUESTIONS:
            raise ValueError(f"there are {len(given)} questions, and {MOST_QUESTIONS} is the most")
        return {name: _question(name, answers) for name, answers in _by_name(given, "").items()}

    def asked(self) -> dict[str, Question]:
        """The built-in questions and the study's, whose own `place` replaces the built-in one.

        A question's name is also the kind of its labels.
        """
        return BUILT_IN | self.__pydantic_extra__


def _by_name(given: dict, where: str) -> dict[str, Any]:
    """Names are spelt as labels are stored: in lower case, with single spaces."""
    named = {}
    for written, value in given.items():
        if not isinstance(written, str) or not (name := " ".join(written.lower().split())):
            raise ValueError(f"{written!r}{where} is not a name; write a word, in quotes")
        if name in named:
            raise ValueError(f"{name}{where} is given twice")
        named[name] = value
    return named


def _question(name: str, answers: Any) -> Question:
    if name == "setting":
        raise ValueError(f"{name} is a built-in kind of label; give the question another name")
    if not isinstance(answers, dict) or len(answers) < 2:
        raise ValueError(f"{name} needs two answers or more, each with its phrases: {EXAMPLE}")
    question = {
        answer: _phrases(f"the answer {answer} of {name}", phrases)
        for answer, phrases in _by_name(answers, f" in {name}").items()
    }
    uses = Counter(phrase.lower() for phrases in question.values() for phrase in phrases)
    if uses.total() > MOST_PHRASES:
        raise ValueError(f"{name} has {uses.total()} phrases, and {MOST_PHRASES} is the most")
    if twice := [phrase for phrase, count in uses.items() if count > 1]:
        raise ValueError(f"{name} has the phrase '{twice[0]}' twice")
    return question


def _phrases(whose: str, given: Any) -> tuple[str, ...]:
    phrases = [given] if isinstance(given, str) else given
    if not isinstance(phrases, list | tuple) or not phrases:
        raise ValueError(f"{whose} needs a list of phrases, such as [a photo of a park]")
    for phrase in phrases:
        if not isinstance(phrase, str) or not phrase.strip():
            raise ValueError(f"{whose} has {phrase!r} for a phrase; write words, in quotes")
        if len(phrase) > LONGEST_PHRASE:
            raise ValueError(f"{whose} has a phrase of over {LONGEST_PHRASE} letters; shorten it")
    return tuple(" ".join(phrase.split()) for phrase in phrases)
