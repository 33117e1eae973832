"""Teaching a question: a screen of the photos that its model is least sure of, and their labels."""

import secrets

import numpy as np
import pandas as pd
from flask import Blueprint, current_app, request
from pydantic import BaseModel, Field

from egolake.core.errors import EgolakeError
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions import examples
from egolake.lifestyle.questions.learning import SCREEN, learn, next_screen
from egolake.lifestyle.questions.models import question_model
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.running.table_files import TableFiles
from egolake.review import entries, history, pages
from egolake.review.search.hits import shared_search, tiles
from egolake.review.wearer import Wearer
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import Label
from egolake.study.labels.spans import label_at
from egolake.training.validation_sample import ValidationSample
from egolake.vision.search.embeddings import Score

routes = Blueprint("teaching", __name__)


class ScreenRequest(BaseModel):
    """Which question to teach, and the photos that the coder could not answer."""

    question: str
    participant: str | None = None
    skipped: list[str] = []


class Answer(BaseModel):
    """What the coder says of one photo."""

    participant: str
    id: str
    value: str = Field(max_length=200)


class Answers(BaseModel):
    """One screen's answers."""

    question: str
    photos: list[Answer] = Field(max_length=SCREEN)


class Undo(BaseModel):
    """The entry that a screen made for each participant."""

    entries: dict[str, str]


@routes.post("/api/teaching/screen")
def screen() -> dict:
    """It learns afresh from the stored labels, as `egolake train` will, and registers nothing."""
    asked, lake = ScreenRequest.model_validate(request.get_json()), pages.review().lake
    sample, model = ValidationSample.of(lake), _start(asked.question)
    labels = lake.read("labels")
    labels = labels[(labels["kind"] == asked.question) & labels["value"].isin(model.classes)]
    by_participant = dict(list(labels.groupby("participant_id")))
    taught = _taught(asked.question, by_participant, sample)
    answers = taught["answer"].tolist()
    model = learn(model, taught["embedding"].tolist(), answers)

    def best(score: Score, limit: int, chosen: list[str]) -> pd.DataFrame:
        def wanted(name: str, photos: pd.DataFrame) -> np.ndarray:
            is_open = ~photos["photo_id"].isin([*asked.skipped, *chosen]).to_numpy()
            if name in by_participant:
                times = photos["taken_at"].sort_values()
                is_open &= label_at(times, by_participant[name])[photos.index].isna().to_numpy()
            return is_open & ~sample.is_near(name, photos)

        return shared_search().index.best(score, limit, asked.participant, wanted)

    return {
        "photos": tiles(next_screen(model, answers, best), "guess"),
        "counts": {name: answers.count(name) for name in model.classes},
    }


@routes.post("/api/teaching/answers")
def store() -> dict:
    """One commit, with an entry for each participant. These labels are never blind."""
    given, shared = Answers.model_validate(request.get_json()), pages.review()
    key = request.headers.get("Idempotency-Key") or secrets.token_hex()
    with shared.write_lock:
        if key not in shared.replies:
            _start(given.question)
            rows = [
                _label_rows(
                    name, given.question, [it for it in given.photos if it.participant == name]
                )
                for name in dict.fromkeys(it.participant for it in given.photos)
            ]
            if rows:
                shared.lake.add("labels", pd.concat(rows))
            shared.replies[key] = {
                own["participant_id"].iloc[0]: own["label_id"].min() for own in rows
            }
        return {"entries": shared.replies[key]}


@routes.post("/api/teaching/undo")
def undo() -> dict:
    shared = pages.review()
    with shared.write_lock:
        for name, entry_id in Undo.model_validate(request.get_json()).entries.items():
            wearer = Wearer(shared.lake, name, shared.session)
            if wearer.labels["label_id"].eq(entry_id).any():
                history.undo(wearer, entry_id)
    return {}


def _label_rows(participant_id: str, question: str, answers: list[Answer]) -> pd.DataFrame:
    shared, photos = pages.review(), shared_search().index.photos(participant_id)
    own = (
        photos.set_index("photo_id").reindex([answer.id for answer in answers]).dropna(subset="day")
    )
    if (
        len(own) < len(answers)
        or ValidationSample.of(shared.lake).is_near(participant_id, own).any()
    ):
        raise EgolakeError(
            "Nothing was saved, since one of these photos has been withheld or drawn for "
            "validation meanwhile; reload the page."
        )
    labels = [
        Label(participant_id, question, answer.value, taken_at, taken_at)
        for answer, taken_at in zip(answers, own["taken_at"], strict=True)
    ]
    rows = entries.entry_rows(Wearer(shared.lake, participant_id, shared.session), labels)
    return anchored(rows, photos[photos["day"].isin(own["day"])].sort_values("taken_at"))


def _start(question: str) -> PhraseModel:
    settings = pages.review().session.settings
    if question not in settings.trainable_questions():
        raise EgolakeError(f"This study has no question {question} to teach.")
    shared_search()  # Says so if the lake has no embeddings.
    return question_model(question, settings.questions.asked()[question], settings.context)


def _taught(
    question: str, labels: dict[str, pd.DataFrame], sample: ValidationSample
) -> pd.DataFrame:
    """The labelled photos. Only the participants whose labels have changed are read again."""
    lake, files = pages.review().lake, TableFiles(pages.review().lake)
    kept, parts = current_app.extensions.setdefault("taught", {}), []
    version = lake.version("contexts"), lake.version("photos")
    for name, own in labels.items():
        own = sample.other_labels(name, own)
        key = version, own["label_id"].tolist()
        if kept.get((question, name), [None])[0] != key:
            kept[question, name] = key, _labelled_photos(files.reader(name), own)
        parts.append(kept[question, name][1])
    parts = [part for part in parts if len(part)]
    return pd.concat(parts) if parts else pd.DataFrame(columns=examples.COLUMNS)


def _labelled_photos(read: Reader, labels: pd.DataFrame) -> pd.DataFrame:
    photos = read("photos", examples.PHOTO_COLUMNS)
    return examples.labelled_photos(
        photos, labels, lambda table, kept, day: read(table, kept, [day])
    )
