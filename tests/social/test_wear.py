"""Non-wear detection on real JPEGs: a camera on a table, and one on a wearer who sits still."""

import shutil
from datetime import date

import numpy as np
import pytest
from PIL import Image
from support.nightly import run_in_process

from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake

WORN, STILL, LYING = (
    Scene(start, 30, "office", every_seconds=180) for start in ("09:00", "09:30", "10:00")
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("wear"), np.random.default_rng(0)
    write_participants(folder / "photos", [{"participant_id": "p1"}])
    paths = stage_day(folder / "photos", "p1", date(2025, 5, 15), [WORN, STILL, LYING])
    view = np.asarray(Image.open(paths[0]), float)
    for number, path in enumerate(paths[10:]):
        # Breathing moves the view by a hundredth of its width.
        shift = (8 * (number % 2), 8 * (number % 3)) if number < 10 else (40, 40)
        noisy = np.roll(view, shift, (0, 1)) + random.normal(0, 6, view.shape)
        exposed = (noisy * random.uniform(0.85, 1)).clip(0, 255)
        Image.fromarray(exposed.astype(np.uint8)).save(path)
    run_in_process(folder / "photos", folder / "lake")
    return folder


def test_a_camera_on_a_table_is_not_worn_and_one_on_a_still_wearer_is(folder):
    lake = Lake.open(folder / "lake")
    [period] = lake.read("wear_periods").itertuples()
    assert (f"{period.started_at:%H:%M}", f"{period.ended_at:%H:%M}") == ("09:00", "10:00")
    assert lake.read("participant_days")["usable_hours"].item() == 1


def test_a_rerun_of_non_wear_detection_opens_no_photo(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    write_participants(tmp_path / "photos", [{"participant_id": "p1", "timezone": "Asia/Tokyo"}])
    monkeypatch.setattr("egolake.social.surroundings.step.picture_of", None)
    summary = run_in_process(tmp_path / "photos", tmp_path / "lake")
    assert summary.step_units["surroundings"] == 1
    assert Lake.open(tmp_path / "lake").read("surroundings")["is_worn"].sum() == 20
