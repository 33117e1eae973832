import shutil

import pandas as pd
import pytest
from support.lakes import FIRST, LATE, ODD_ID, SECOND, assert_same, contents, stage_talk, versions
from support.nightly import in_process, quick_settings, run_in_process

from egolake.core.errors import EgolakeError
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry


def test_first_run_finds_the_staged_conversations(small_study):
    _, lake = small_study
    found = lake.read("interactions").sort_values(["participant_id", "day"])
    assert found[["participant_id", "day", "n_people", "minutes"]].to_numpy().tolist() == [
        ["007", FIRST, 1, 5.0],
        ["007", SECOND, 2, 5.0],
        [ODD_ID, FIRST, 1, 5.0],
    ]
    assert set(found.detection_version) == set(found.category_version) == {1}


def test_a_night_with_nothing_new_runs_no_task_loads_no_model_and_changes_no_table(
    study, monkeypatch
):
    photos, lake = study
    before = versions(lake)
    monkeypatch.setattr(Registry, "load", lambda *_: pytest.fail("a model was loaded"))
    summary = run_nightly(
        photos, lake, quick_settings(), engine=lambda *_: pytest.fail("a task ran")
    )
    assert versions(lake) == before
    assert summary.describe().startswith("Nothing new")
    runs = lake.read("runs").sort_values("started_at")
    assert runs[["outcome", "photos"]].to_numpy().tolist() == [
        ["succeeded", 15],
        ["succeeded", 0],
        ["unchanged", 0],
    ]
    assert runs.versions.iloc[0]["detection"] == "1"


def test_a_late_card_redoes_its_day_and_that_wearers_people_who_keep_their_ids(study):
    photos, lake = study
    before = lake.read("person_faces").set_index("face_id").person_id
    stage_talk(photos, "007", LATE, "BD")
    summary = run_in_process(photos, lake)
    assert (summary.days, summary.participants) == ({("007", LATE)}, {"007"})
    assert (summary.photos, summary.step_units["people"]) == (5, 1)
    assert summary.step_units["summary"] == 1
    after = lake.read("person_faces").set_index("face_id").person_id
    assert after[before.index].equals(before)
    assert after.nunique() == before.nunique() + 1


def test_a_deleted_day_leaves_every_table(study):
    photos, lake = study
    shutil.rmtree(photos / "007" / f"{SECOND:%Y/%m/%d}")
    assert run_in_process(photos, lake).photos == 0
    days = {day for rows in contents(lake).values() if "day" in rows for day in rows.day}
    assert days == {FIRST}


def test_a_card_copied_again_is_not_analysed_again(study):
    photos, lake = study
    shutil.copytree(photos / "007" / "2025", photos / "007" / "again" / "2025")
    assert run_in_process(photos, lake).photos == 0
    assert len(lake.read("photos", "007")) == 10


def test_a_setting_redoes_only_its_step_and_what_follows(study):
    photos, lake = study
    summary = run_in_process(photos, lake, quick_settings(summary={"valid_day_hours": 0}))
    assert summary.step_units == {"summary": 3}
    assert lake.read("participant_days").is_valid.all()


def test_rows_do_not_depend_on_the_batch_size(small_study, tmp_path):
    photos, expected = small_study
    run_in_process(photos, tmp_path / "lake", quick_settings(runner={"batch_photos": 1}))
    lake = type(expected).open(tmp_path / "lake")
    assert lake.version("faces") == expected.version("faces") + 2
    assert_same(contents(lake), contents(expected))


def test_a_new_identity_model_never_meets_the_old_embeddings(study, monkeypatch):
    photos, lake = study
    extractors = quick_settings().vision.extractors() | {"identity": "another"}
    monkeypatch.setattr(type(quick_settings().vision), "extractors", lambda _: extractors)

    def stop_at_signals(job, tasks, advance):
        if job.step.name == "signals":
            raise EgolakeError("power cut")
        return in_process(job, tasks, advance)

    with pytest.raises(EgolakeError, match="power cut"):
        run_nightly(photos, lake, quick_settings(), engine=stop_at_signals)
    assert lake.read("faces").empty
    assert lake.is_half_updated()
    assert run_in_process(photos, lake).photos == 15


def test_a_model_trained_on_other_scene_features_stops_the_run(study, monkeypatch):
    photos, lake = study
    extractors = quick_settings().vision.extractors() | {"scene": "vgg16.tv_in1k"}
    monkeypatch.setattr(Settings, "extractors", lambda _: extractors)
    stage_talk(photos, "007", LATE)
    with pytest.raises(EgolakeError, match="category model was trained on scene features"):
        run_in_process(photos, lake)


@pytest.mark.parametrize("was", ["day", "participant"])
def test_a_step_whose_grain_changes_replaces_its_earlier_rows(small_study, lake, tmp_path, was):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "shots.yaml").write_text(
        "grain: day\nkey: [participant_id, day]\ncolumns:\n"
        "  participant_id: {type: string, meaning: Who}\n  day: {type: date, meaning: When}\n"
        "  n: {type: int, meaning: Photos}\n"
    )
    settings = quick_settings(runner={"extensions": tmp_path / "own", "batch_photos": 1})
    for grain in (was, {"day": "participant", "participant": "day"}[was]):
        (tmp_path / "own" / "shots.py").write_text(
            "from egolake.core.step import Step\n"
            "def run(work):\n"
            "    return {'shots': work.tables['photos'].value_counts().reset_index(name='n')}\n"
            f"STEP = Step('shots', 1, {grain!r}, {{'photos': ('day',)}}, ('shots',), run)\n"
        )
        run_in_process(small_study[0], lake, settings)
        assert lake.read("shots").n.tolist() == [5, 5, 5]
    assert not run_in_process(small_study[0], lake, settings).step_units


def test_a_label_can_name_someone_by_their_face_on_another_day(small_study, lake):
    faces = lake.read("person_faces", "007")
    only_second = faces[~faces.person_id.isin(faces.person_id[faces.day == FIRST])].iloc[0]
    times = lake.read("photos", "007", day=FIRST).taken_at
    label = {"participant_id": "007", "label_id": "l", "kind": "present", "value": "yes"}
    label |= {"started_at": times.min(), "ended_at": times.max(), "photo_id": only_second.photo_id}
    label |= {"point_x": only_second.x + 20, "point_y": only_second.y + 20, "source": "review"}
    lake.add("labels", pd.DataFrame([label]).assign(entered_at=pd.Timestamp.now("UTC")))
    run_in_process(small_study[0], lake)
    assert only_second.person_id in set(lake.read("encounters", "007", day=FIRST).person_id)
