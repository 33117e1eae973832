"""Teaching a question by active learning: a screen of uncertain photos, and the coder's answers."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from egolake.core.errors import EgolakeError
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions import examples
from egolake.lifestyle.questions.learning import SCREEN, learn, next_screen
from egolake.lifestyle.questions.models import question_model
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.running.table_files import TableFiles
from egolake.review.entries import Text, delete_entry, entry_rows
from egolake.review.search.hits import tiles
from egolake.review.state import Review
from egolake.review.subjects import subject
from egolake.review.wearer import Wearer
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import Label
from egolake.study.labels.spans import label_at
from egolake.training.validation_sample import ValidationSample
from egolake.vision.search.embeddings import Score


class Answer(BaseModel):
    """What the coder says of one photo."""

    participant: str
    id: str
    value: Text


def list_questions(review: Review) -> list[dict]:
    """The study's own come first, since they are the likeliest to be taught."""
    settings = review.session.settings
    return [subject(settings, name) for name in reversed(settings.trainable_questions())]


def screen(
    review: Review, question: str, participant: str | None = None, skipped: Sequence[str] = ()
) -> dict:
    """It learns afresh from the stored labels, as `egolake train` will, and registers nothing."""
    index, model = review.search.index, _untrained_model(review, question)
    sample, labels = ValidationSample.of(review.lake), review.lake.read("labels")
    labels = labels[(labels["kind"] == question) & labels["value"].isin(model.classes)]
    by_participant = dict(list(labels.groupby("participant_id")))
    taught = _examples(review, question, by_participant, sample)
    answers = taught["answer"].tolist()
    model = learn(model, taught["embedding"].tolist(), answers)

    def best(score: Score, limit: int, chosen: list[str]) -> pd.DataFrame:
        def wanted(name: str, photos: pd.DataFrame) -> np.ndarray:
            is_open = ~photos["photo_id"].isin([*skipped, *chosen]).to_numpy()
            if name in by_participant:
                times = photos["taken_at"].sort_values()
                is_open &= label_at(times, by_participant[name])[photos.index].isna().to_numpy()
            return is_open & ~sample.is_near(name, photos)

        return index.best(score, limit, participant, wanted)

    return {
        "photos": tiles(next_screen(model, answers, best), "guess"),
        "counts": {name: answers.count(name) for name in model.classes},
    }


def store_answers(
    review: Review, question: str, photos: Annotated[list[Answer], Field(max_length=SCREEN)]
) -> dict[str, str]:
    """One commit, with an entry for each participant. Returns the entries' ids by participant."""
    index, sample, rows = review.search.index, ValidationSample.of(review.lake), {}
    _untrained_model(review, question)  # It refuses an unknown question.
    for name in {answer.participant for answer in photos}:
        values = {answer.id: answer.value for answer in photos if answer.participant == name}
        shown = index.photos(name).sort_values("taken_at")
        own = shown[shown["photo_id"].isin(values)]
        if len(own) < len(values) or sample.is_near(name, own).any():
            raise EgolakeError(
                "One of these photos has been withheld or drawn for validation meanwhile; "
                "reload the page."
            )
        labels = [
            Label(name, question, values[photo.photo_id], photo.taken_at, photo.taken_at)
            for photo in own.itertuples()
        ]
        on_those_days = shown[shown["day"].isin(own["day"])]
        rows[name] = anchored(entry_rows(review.session, labels), on_those_days)
    if rows:
        review.lake.add("labels", pd.concat(rows.values()))
    return {name: own["label_id"].min() for name, own in rows.items()}


def undo_answers(review: Review, entries: dict[str, str]) -> dict:
    """`entries` is the reply to `store_answers`."""
    for name, entry_id in entries.items():
        wearer = Wearer(review.lake, name, review.session)
        if wearer.labels["label_id"].eq(entry_id).any():
            delete_entry(wearer, entry_id)
    return {}


def _untrained_model(review: Review, question: str) -> PhraseModel:
    settings = review.session.settings
    if question not in settings.trainable_questions():
        raise EgolakeError(f"This study has no question {question} to teach.")
    return question_model(question, settings.questions.asked()[question], settings.context)


def _examples(
    review: Review, question: str, labels: dict[str, pd.DataFrame], sample: ValidationSample
) -> pd.DataFrame:
    """The labelled photos. Only the participants whose labels have changed are read again."""
    lake, files, parts = review.lake, TableFiles(review.lake), []
    version = lake.version("contexts"), lake.version("photos")
    for name, own in labels.items():
        own = sample.other_labels(name, own)
        read = partial(_labelled_photos, files.reader(name), own)
        parts.append(review.cached((question, name), (version, own["label_id"].tolist()), read))
    parts = [part for part in parts if len(part)]
    return pd.concat(parts) if parts else pd.DataFrame(columns=examples.COLUMNS)


def _labelled_photos(read: Reader, labels: pd.DataFrame) -> pd.DataFrame:
    photos = read("photos", examples.PHOTO_COLUMNS)
    return examples.labelled_photos(
        photos, labels, lambda table, kept, day: read(table, kept, [day])
    )
