"""A question as a task: from its phrases and a few labelled photos to a trained classifier."""

import logging
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.core.step import Work
from egolake.lifestyle.day import FEATURE_COLUMNS
from egolake.lifestyle.phrase_head import PENALTY
from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel
from egolake.lifestyle.questions.examples import PHOTO_COLUMNS, labelled_photos
from egolake.lifestyle.questions.learning import MOST_PHOTOS, learn
from egolake.lifestyle.questions.models import FOLD, QuestionModel, default_answer, question_model
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Scorer
from egolake.training.task import Configuration, Task, TrainingJob
from egolake.vision.context.settings import ContextSettings

FOLDS = 5
FEWEST_NEGATIVES, FEWEST_FOR_KAPPA = 15, 5


class QuestionConfiguration(Configuration):
    """The one hyperparameter of a question's classifier."""

    penalty: PositiveFloat = PENALTY
    """A higher one keeps the classifier closer to its phrases."""


class QuestionTask(Task):
    """Trains and scores the classifier of one question. Its labels have the question's name."""

    configuration_type = QuestionConfiguration
    configurations_name = "question"
    reads = FEATURE_COLUMNS | {"photos": PHOTO_COLUMNS}
    is_cross_fitted = True

    def __init__(self, settings: Sections, name: str) -> None:
        super().__init__(settings)
        self.name = self.label_kind = name
        self._question = settings.of(QuestionsSettings).asked()[name]
        self._removed_answers: set[str] = set()

    @property
    def definition(self) -> dict[str, Any]:
        return {answer: list(phrases) for answer, phrases in self._question.items()}

    def starter(self) -> QuestionModel:
        return QuestionModel(self._start())

    def outdated(self, definition: Mapping[str, Any]) -> str:
        if definition.keys() == self._question.keys():
            return ""
        before, now = (", ".join(answers) for answers in (definition, self._question))
        return f"it learnt the answers {before}, and the question now has {now}; train again"

    def is_mostly_negative(self, label_counts: Counter) -> bool:
        """If a thing hardly occurs in the study, nearly all the photos found are labelled `no`."""
        negatives = label_counts[default_answer(self._question)]
        return negatives >= FEWEST_NEGATIVES and label_counts.total() - negatives < FEWEST_FOR_KAPPA

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        name, tables = work.participant_id, work.tables
        photos = labelled_photos(tables["photos"], labels, lambda table, *_: tables[table])
        for answer in set(photos["answer"]) - self._question.keys() - self._removed_answers:
            self._removed_answers.add(answer)
            logging.getLogger(__name__).warning(
                f"The labels {answer} are left out, since {self.name} no longer has that answer."
            )
        for photo in photos[photos["answer"].isin(self._question)].itertuples():
            fold = np.array([[fold_of(name, photo.taken_at)]])
            yield Example(name, {CONTEXT: photo.embedding[None], FOLD: fold}, photo.answer)

    def fit(
        self, train: Dataset, configuration: QuestionConfiguration, job: TrainingJob
    ) -> QuestionModel:
        examples = list(train.sample(MOST_PHOTOS))
        embeddings, folds = (
            np.concatenate([example.features[name] for example in examples])
            for name in (CONTEXT, FOLD)
        )
        if len(np.unique(folds)) < 2:
            raise EgolakeError(
                "The labelled photos are from too few hours to test on photos that the model did "
                "not learn from; label some from other times."
            )
        answers, start = np.array([example.label for example in examples]), self._start()
        return cross_fitted(start, embeddings, answers, folds[:, 0], configuration.penalty)

    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> dict[str, Scorer]:
        return {"without labels": self.starter()}

    def _start(self) -> PhraseModel:
        context = self.settings.of(ContextSettings)
        if not context.enabled:
            raise EgolakeError(
                "A question learns from the image-text model's embeddings; set context.enabled, "
                "and run `egolake run`."
            )
        return question_model(self.name, self._question, context)


def fold_of(participant_id: str, taken_at: pd.Timestamp) -> int:
    """One wearer's hour is in one fold, in every version, so that versions can be compared."""
    return (zlib.crc32(participant_id.encode()) + int(taken_at.timestamp()) // 3600) % FOLDS


def cross_fitted(
    start: PhraseModel,
    embeddings: np.ndarray,
    answers: np.ndarray,
    folds: np.ndarray,
    penalty: float = PENALTY,
) -> QuestionModel:
    subsets = [np.ones(len(folds), bool), *(folds != fold for fold in range(FOLDS))]
    head, *others = (learn(start, embeddings[own], answers[own], penalty) for own in subsets)
    return QuestionModel(head, tuple(others))
