"""What the default job says with no labels, and a study's own questions."""

import shutil
from datetime import date

import pandas as pd
import pytest
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake
from egolake.lifestyle import step as lifestyle
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.activity.starter_model import starter
from egolake.lifestyle.day import READS, DayClassifier
from egolake.lifestyle.questions import step as questions
from egolake.nightly.champions import Champions
from egolake.nightly.settings import Settings, load_settings
from egolake.training.registry.models import Registry
from egolake.vision import decode
from egolake.vision.context.settings import ContextSettings

TEMPLE = """
questions:
  Old temple:
    yes: [a photo of a pagoda]
    no: a photo with no pagoda
"""
REDONE = {"questions": 1, "summary": 1, "episodes": 1, "totals": 1}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    write_participants(folder / "photos", [{"participant_id": "a"}])
    scenes = [Scene("09:00", 5, "office"), Scene("10:00", 5, "park")]
    stage_day(folder / "photos", "a", date(2025, 5, 15), scenes)
    run_in_process(folder / "photos", folder / "lake", Settings())
    return folder


@pytest.fixture
def lake(study, tmp_path):
    return Lake.open(shutil.copytree(study / "lake", tmp_path / "lake"))


def answers(lake, question):
    rows = lake.read("answers").sort_values("taken_at")
    return rows[rows["question"] == question]


def add_label(lake, folder, kind, value):
    (folder / "labels.csv").write_text(
        f"participant_id,start,end,kind,value\na,2025-05-15 09:00,2025-05-15 09:01,{kind},{value}\n"
    )
    assert main(["labels", str(folder / "labels.csv"), "--lake", str(lake.root)]) == 0


def test_with_no_labels_photos_have_activities_and_the_day_a_score(lake):
    activities = lake.read("activities")
    assert len(activities) == 10
    assert set(activities["activity"]) <= set(PHRASES)
    assert activities["activity"].nunique() > 1
    assert answers(lake, "setting")["answer"].tolist() == ["indoors"] * 5 + ["outdoors"] * 5
    [day] = lake.read("participant_days").itertuples()
    assert 0 < day.lifestyle_score_low < day.lifestyle_score < day.lifestyle_score_high < 1


def test_a_new_question_opens_no_photo_and_takes_labels(study, lake, tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "decode", lambda *_: pytest.fail("A photo was opened."))
    (tmp_path / "study.yaml").write_text(TEMPLE)
    settings = load_settings(tmp_path / "study.yaml")
    assert run_in_process(study / "photos", lake, settings).step_units == REDONE

    add_label(lake, tmp_path, "old temple", "Yes")
    assert run_in_process(study / "photos", lake, settings).step_units == REDONE
    temple = answers(lake, "old temple")
    assert temple["model_answer"].tolist() == ["no"] * 5 + ["yes"] * 5
    assert temple["answer"].tolist() == ["yes"] * 2 + ["no"] * 3 + ["yes"] * 5
    assert temple["source"].tolist() == ["label"] * 2 + ["model"] * 8


def test_activities_places_and_episodes_add_up_to_the_observed_time(lake):
    moments, episodes = lake.read("moments"), lake.read("episodes").sort_values("started_at")
    both = moments.merge(lake.read("activities"), on="photo_id")
    assert both["minutes_x"].tolist() == both["minutes_y"].tolist() == [1] * 10
    assert set(answers(lake, "place")["photo_id"]) == set(moments["photo_id"])
    assert episodes["minutes"].tolist() == [5, 5]
    assert episodes["place"].tolist() == answers(lake, "place")["answer"].tolist()[::5]


def test_a_study_s_own_question_called_place_replaces_the_built_in_one(study, lake, tmp_path):
    own = {"place": {"temple": ["a photo of a pagoda"], "room": ["a photo of a room"]}}
    run_in_process(study / "photos", lake, Settings(questions=own))
    add_label(lake, tmp_path, "place", "Temple")
    assert answers(lake, "place")["answer"].tolist() == ["room"] * 5 + ["temple"] * 5
    assert lake.read("episodes").sort_values("started_at")["place"].tolist() == ["room", "temple"]


def test_without_the_image_text_model_only_labels_answer(study, lake, tmp_path):
    add_label(lake, tmp_path, "setting", "outdoors")
    run_in_process(study / "photos", lake, quick_settings())
    assert lake.read("activities").empty
    assert lake.read("answers")["answer"].tolist() == ["outdoors"] * 2
    assert lake.read("answers")["model_answer"].isna().all()


def test_a_camera_that_is_not_worn_is_a_gap_unless_a_coder_knows_better(lake):
    tables = {table: lake.read(table, "a", columns) for table, columns in READS.items()}
    tables["surroundings"]["is_worn"] = False
    times = tables["photos"]["taken_at"].sort_values()
    nap = {"value": "nap", "started_at": times.iloc[0], "ended_at": times.iloc[2], "entered_at": 0}
    found = DayClassifier(tables, 5).classify(pd.DataFrame([nap]), starter(ContextSettings()))
    assert found["name"].tolist() == ["nap"] * 3


def test_a_day_with_no_usable_photo_has_no_rows(lake):
    tables = {table: lake.read(table, "a", columns)[:0] for table, columns in READS.items()}
    model = starter(ContextSettings())
    work = Work("a", tables=tables, settings=Settings().lifestyle, model=model, model_version=1)
    assert lifestyle.run(work)["lifestyle_days"].empty
    work = Work("a", tables=tables, settings=Settings().questions, tools={})
    assert questions.run(work)["answers"].empty


def test_the_starter_refuses_another_models_embeddings(lake):
    other = Settings(context={"model": "google/siglip-large-patch16-256"})
    with pytest.raises(EgolakeError, match="siglip-large"):
        Champions(Registry(str(lake.root)), other).load("activity")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wine: {yes: [a glass]}", "wine needs two answers or more"),
        ("wine: {yes: [a glass], no: []}", "the answer no of wine needs a list of phrases"),
        ("wine: {yes: [a glass], no: [A glass]}", "has the phrase 'a glass' twice"),
        ("Activity: {yes: a, no: b}", "activity is a built-in kind of label"),
    ],
)
def test_a_bad_question_is_explained(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(f"questions:\n  {text}")
    with pytest.raises(EgolakeError, match=message):
        load_settings(tmp_path / "study.yaml")
