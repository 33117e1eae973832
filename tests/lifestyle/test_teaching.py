"""A question is trained on its labels, gated, promoted and used by the next night."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from support.nightly import run_in_process
from support.temples import DAYS, PHRASES, QUESTION, places

from egolake.cli import main
from egolake.core.runs import unit_rows
from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel
from egolake.lifestyle.questions.examples import labelled_photos
from egolake.lifestyle.questions.models import FOLD
from egolake.lifestyle.questions.task import FOLDS, cross_fitted
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.provenance import models_used
from egolake.results.validation.evidence import CodedStudy
from egolake.study.labels.rows import Label, label_rows
from egolake.training.registry.models import Registry
from egolake.vision.classifier import LinearClassifier


@pytest.fixture
def egolake(temple_lake, capsys):
    def run(command, *options, code=0):
        found = main([command, QUESTION.upper(), *options, f"--lake={temple_lake.root}"])
        text = "".join(capsys.readouterr())
        assert found == code, text
        return text

    return run


def label(lake, photos, is_yes, is_blind=False):
    labels = [
        Label(
            photo.participant_id, QUESTION, "yes" if yes else "no", photo.taken_at, photo.taken_at
        )
        for photo, yes in zip(photos.itertuples(), is_yes, strict=True)
    ]
    lake.add("labels", label_rows(labels, "review").assign(is_blind=is_blind))


def teach(lake, photos, is_blind=False):
    label(lake, photos, photos["taken_at"].dt.hour == 9, is_blind)


def night(lake, phrases=PHRASES):
    summary = run_in_process(lake.photos_root, lake, Settings(questions={QUESTION: phrases}))
    answers = lake.read("answers")
    return summary, answers[answers["question"] == QUESTION]


def test_labels_teach_what_the_phrases_miss(temple_lake, egolake):
    lake, photos = temple_lake, temple_lake.read("photos")
    before = lake.read("answers").query("question == @QUESTION")
    assert set(before["model_answer"]) == {"no"}
    assert before["model_version"].isna().all()
    teach(lake, photos[(photos["participant_id"] == "a") | (photos["day"] == DAYS[0])])

    trained = egolake("train")
    assert "version 2" in trained
    assert "costs the validation nothing" in trained
    assert "minutes of yes" in egolake("promote", "--dry-run")
    assert "f1 1.000 against" in egolake("promote")
    summary, after = night(lake)
    assert "context" not in summary.step_units
    assert (after["model_answer"] == "yes").tolist() == (after["taken_at"].dt.hour == 9).tolist()
    assert set(after["model_version"]) == {2}
    assert after["score"].between(0.5, 1).all()
    assert (QUESTION, 2) in [(m.task, m.version) for m in models_used(Cohort(lake), Settings())]

    label(lake, photos, np.random.default_rng(0).random(len(photos)) < 0.5)
    egolake("train")
    assert "kappa is" in egolake("promote", code=1)
    scores = json.loads(egolake("evaluate", "--format=json"))
    assert (scores["version"], list(scores["baselines"])) == (2, ["without labels"])

    summary, other = night(lake, PHRASES | {"maybe": ["a photo of a cat"]})
    assert other["model_version"].isna().all()
    assert any("answered by its phrases" in note for note in summary.notes)


def test_the_sample_s_labels_stay_out_of_training_unless_asked(temple_lake, egolake, caplog):
    lake, photos = temple_lake, temple_lake.read("photos")
    drawn = {"participant_id": "b", "day": list(DAYS), "seed": 0, "entered_at": datetime.now(UTC)}
    lake.add("sampled_days", pd.DataFrame(drawn))
    teach(lake, photos, is_blind=True)

    assert "who have 0 of the 2 sampled days" in egolake("train")
    assert "14 label(s) belong to the validation sample" in caplog.text
    assert "who have 2 of the 2 sampled days" in egolake("train", "--use-sample")
    _, default, asked = Registry.of(lake.root, Settings()).versions(QUESTION)
    assert default.participants == default.left_out_of_validation == ("a",)
    assert asked.participants == asked.left_out_of_validation == ("a", "b")
    egolake("promote", "--version=2", "--force")
    check = CodedStudy(Cohort(lake), lake.last_settings(Settings))
    assert check.trained_on[QUESTION] == {"a"}


@pytest.mark.parametrize(("is_yes", "code"), [(False, 0), (True, 1)])
def test_labels_of_one_answer_may_only_rule_out(temple_lake, egolake, is_yes, code):
    photos = temple_lake.read("photos")
    label(temple_lake, photos, [is_yes] * len(photos))
    assert ("one class only" in egolake("train", code=code)) == is_yes
    if not is_yes:
        assert "no worse than the champion" in egolake("promote")


def test_a_photo_without_an_embedding_of_its_own_is_learnt_from(finished_temple_lake):
    lake = finished_temple_lake
    photos = lake.read("photos", "a")
    [skipped, *_] = photos[~photos["photo_id"].isin(lake.read("contexts")["photo_id"])].itertuples()
    labels = label_rows([Label("a", QUESTION, "no", skipped.taken_at, skipped.taken_at)], "file")
    found = labelled_photos(
        photos, labels, lambda table, kept, day: lake.read(table, "a", kept, day)
    )
    assert found["photo_id"].tolist() == [skipped.photo_id]
    stored = lake.read("contexts", "a").merge(photos, on="photo_id")
    nearest = (np.stack(stored["embedding"]) @ found["embedding"][0]).argmax()
    assert places(stored["taken_at"])[nearest] == places(found["taken_at"])[0]


def test_cross_validation_scores_a_photo_without_its_own_label():
    random = np.random.default_rng(0)
    embeddings, folds = unit_rows(random.normal(size=(100, 400))), np.arange(100) % FOLDS
    answers = random.choice(["yes", "no"], 100)
    start = PhraseModel.of(LinearClassifier(("yes", "no"), np.zeros((2, 400)), np.arange(2)), 1)
    model = cross_fitted(start, embeddings, answers, folds)
    photos = [{CONTEXT: embedding[None]} for embedding in embeddings]
    assert (model.predict(photos)["prediction"] == answers).all()
    marked = [photo | {FOLD: np.array([[fold]])} for photo, fold in zip(photos, folds, strict=True)]
    assert (model.predict(marked)["prediction"] == answers).mean() < 0.65


def test_an_unknown_question_is_explained(finished_temple_lake, capsys):
    assert main(["train", "dog", f"--lake={finished_temple_lake.root}"]) == 1
    assert f"place, {QUESTION}. For a question" in capsys.readouterr().err
