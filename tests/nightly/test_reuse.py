"""No photo is opened again unless a signal of it would change."""

from datetime import timedelta

import pytest
from support.entries import enter_label
from support.lakes import FIRST, LATE, ODD_ID, SECOND, assert_same, contents, stage_talk, versions
from support.nightly import quick_settings, run_in_process

from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.vision.context import step as context
from egolake.vision.settings import VisionSettings

CALIBRATION = "face_height_px,distance_cm\n200,50\n100,100\n50,200\n"


def test_a_new_setting_at_its_default_redoes_nothing(small_study, lake):
    class Later(VisionSettings):
        sharpen: bool = False

    settings = quick_settings().model_copy(update={"vision": Later()})
    assert run_in_process(small_study[0], lake, settings).step_units == {}


def test_a_calibration_opens_only_its_own_cameras_photos(small_study, lake, tmp_path, opened):
    (measured := tmp_path / "distances.csv").write_text(CALIBRATION)

    def calibrate(camera):
        settings = quick_settings(vision={"calibration": {camera: measured}})
        return run_in_process(small_study[0], lake, settings)

    before = versions(lake)
    assert "was not used" in calibrate("autographer").describe()
    assert (opened, versions(lake)) == ([], before)
    assert calibrate("narrative").photos == len(opened) == 15
    assert set(lake.read("faces").calibration) == {"narrative"}


def test_moved_folders_and_corrected_times_open_nothing(study, tmp_path, opened):
    photos, lake = study
    photos = photos.rename(tmp_path / "elsewhere")
    (photos / "007" / "card 1").mkdir()
    (photos / "007" / "2025").rename(photos / "007" / "card 1" / "2025")
    # One wearer's days become the days before, and the other's is cut in two at 04:00.
    zones = {"007": "Pacific/Honolulu", ODD_ID: "UTC"}
    write_participants(photos, [{"participant_id": w, "timezone": z} for w, z in zones.items()])
    clocks = f"participant_id,add_seconds\n{ODD_ID},{-302 * 60}\n"
    (photos / "clock_corrections.csv").write_text(clocks, "utf-8")
    summary = run_in_process(photos, lake, quick_settings(runner={"batch_photos": 1}))
    assert (summary.photos, opened) == (0, [])
    assert lake.read("photos", ODD_ID).day.nunique() == 2
    run_in_process(photos, tmp_path / "rebuilt")
    assert_same(contents(lake), contents(Lake.open(tmp_path / "rebuilt")))


def test_embeddings_follow_their_photos_to_another_day(study, monkeypatch):
    photos, lake = study
    run_in_process(photos, lake, Settings())
    before = lake.read("contexts", "007")
    monkeypatch.setattr(context, "picture_of", lambda *_: pytest.fail("a photo was opened"))
    zones = {"007": "Pacific/Honolulu", ODD_ID: "UTC"}
    write_participants(photos, [{"participant_id": w, "timezone": z} for w, z in zones.items()])
    run_in_process(photos, lake, Settings())
    moved = before.assign(day=before.day - timedelta(1))
    assert_same({"contexts": lake.read("contexts", "007")}, {"contexts": moved})


def test_a_night_costs_what_is_new(study, tmp_path, opened):
    photos, lake = study
    for day in (FIRST, SECOND):
        enter_label(lake, "007", lake.read("photos", "007", day=day))
        summary = run_in_process(photos, lake)
    assert summary.days == {("007", SECOND)}
    before = {table: set(lake.table(table).files()) for table in ("files", "faces")}
    last = stage_talk(tmp_path / "card 2", "007", LATE)[-1].rename(tmp_path / "090400.jpg")
    card = (tmp_path / "card 2" / "007").rename(photos / "007" / "card 2")
    run_in_process(photos, lake)
    for table, files in before.items():
        [added] = set(lake.table(table).files()) ^ files
        assert (added.first_day, added.last_day) == (LATE, LATE)
    last.rename(card / f"{LATE:%Y/%m/%d}" / last.name)
    assert (run_in_process(photos, lake).photos, len(opened)) == (1, 5)
