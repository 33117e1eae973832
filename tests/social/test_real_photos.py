"""The default job on real photos. It guards against getting worse, and measures no accuracy:
the starters were trained on these frames and recordings."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support.nightly import run_in_process

from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from tools.starters.looks import opened
from tools.starters.staged_days import next_view

VIEWS = 3


def stage_frames(data, folder):
    """Each frame as a few moved views, so that no training photo is seen as it was."""
    rows = pd.read_csv(data / "many_wearers" / "labels.csv")
    alone = (
        rows[rows["company"] == "no"].drop_duplicates("video").groupby("activity").head(2)["file"]
    )
    partners = rows["file"][rows["file"].str.startswith("table/")][::7]
    random = np.random.default_rng(1)
    for name, files in {"alone": alone, "partner": partners}.items():
        (folder / name).mkdir()
        starts = pd.date_range("2025-05-15 05:00", periods=len(files), freq="40min")
        for file, start in zip(files, starts, strict=True):
            for time in pd.date_range(start, periods=VIEWS, freq="30s"):
                view = next_view(opened(data / "many_wearers" / file), random)
                view.save(folder / name / f"{time:%Y%m%d_%H%M%S}.jpg", quality=85)


@pytest.fixture(scope="module")
def contexts(shared_data, tmp_path_factory):
    """Each wearer's social contexts, by the UTC time of day."""
    photos = tmp_path_factory.mktemp("company") / "photos"
    cameras = {"alone": "", "partner": "", "head": "", "outing": "narrative"}
    rows = [{"participant_id": p, "camera": c, "timezone": "UTC"} for p, c in cameras.items()]
    write_participants(photos, rows)
    stage_frames(shared_data, photos)
    (photos / "head").mkdir()
    for pattern in ("*_101*", "*_121*", "*_124*"):
        for path in shared_data.glob(f"streams/photos/head1/{pattern}"):
            shutil.copy(path, photos / "head")
    (day := photos / "outing" / "2014" / "10" / "18").mkdir(parents=True)
    for at, path in enumerate(sorted(shared_data.glob("narrative_day/photos/p001/*/*/*/*.jpg"))):
        is_talk = "0735" <= path.name < "0750" or "0940" <= path.name < "0944"
        if is_talk or (path.name < "0940" and at % 8 == 0):
            shutil.copy(path, day)

    run_in_process(photos, photos.parent / "lake", Settings())

    moments = Lake.open(photos.parent / "lake").read("moments").sort_values("taken_at")
    by_wearer = moments.set_index("taken_at").groupby("participant_id")["social_context"]
    return dict(iter(by_wearer))


def test_work_with_one_s_own_hands_is_not_company(contexts):
    assert len(contexts["alone"]) >= 14 * VIEWS
    assert (contexts["alone"] == "interacting").sum() <= VIEWS


def test_a_partner_across_a_table_needs_no_face(contexts):
    assert (contexts["partner"] == "interacting").sum() >= 5 * VIEWS


def test_a_head_camera_s_lunch_is_company_and_its_cooking_is_not(contexts):
    assert (contexts["head"].between_time("10:10", "10:19") == "interacting").mean() >= 0.8
    assert set(contexts["head"].between_time("12:10", "12:49")) == {"alone"}


def test_a_walk_between_two_talks_with_one_friend_is_accompanied(contexts):
    day = contexts["outing"]
    assert (day.between_time("07:35", "07:50") == "interacting").mean() >= 0.8
    assert (day.between_time("07:51", "09:39") == "accompanied").mean() >= 0.9
