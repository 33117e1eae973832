"""The default job on real photos. It guards against getting worse, and measures no accuracy:
the starters were trained on the tagged frames, and on neighbours of the recordings' photos."""

import shutil

import pandas as pd
import pytest
from PIL import Image
from support.nightly import run_in_process

from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings

TAGS = ("cooking", "crafts", "games", "gardening", "manual_work", "shopping")
PLACES = {
    "living_room": "home",
    "conference_room": "work_or_school",
    "restaurant": "cafe_or_restaurant",
    "supermarket": "shop",
    "bus_interior": "vehicle",
    "parking_lot": "street",
    "mountain": "green_space",
    "subway_station_platform": "other",
}


def singles(data):
    """(file, question, true answer): the first videos of each tag, and unseen stock photos."""
    frames = pd.read_csv(data / "many_wearers" / "labels.csv").drop_duplicates("video")
    for frame in frames[frames["activity"].isin(TAGS)].groupby("activity").head(3).itertuples():
        yield data / "many_wearers" / frame.file, "activity", frame.activity
    for scene, place in PLACES.items():
        for path in sorted((data / "scenes" / scene).glob("*.jpg"))[-2:]:
            yield path, "place", place


@pytest.fixture(scope="module")
def found(shared_data, tmp_path_factory):
    """Each photo's activity, place and setting, by its path."""
    photos = tmp_path_factory.mktemp("real") / "photos"
    cameras = {"singles": "", "picnic": "autographer", "terrace": "narrative"}
    write_participants(photos, [{"participant_id": p, "camera": c} for p, c in cameras.items()])
    terrace = photos / "terrace" / "2014" / "10" / "18"
    for folder in (photos / "singles", photos / "picnic", terrace):
        folder.mkdir(parents=True, exist_ok=True)
    for path in shared_data.glob("streams/photos/autographer/*_20150510_16[45]*"):
        if "164013" not in path.name:  # The wearer is still on the bicycle.
            shutil.copy(path, photos / "picnic")
    for path in sorted(shared_data.glob("narrative_day/photos/p001/2014/10/18/16[23]*"))[::4]:
        shutil.copy(path, terrace)
    truth = pd.DataFrame(singles(shared_data), columns=["file", "question", "truth"])
    times = pd.date_range("2025-05-15 05:00", periods=len(truth), freq="30min")
    truth.index = times.strftime("singles/%Y%m%d_%H%M%S.jpg")
    for name, file in truth["file"].items():
        Image.open(file).convert("RGB").save(photos / name, quality=85)

    run_in_process(photos, photos.parent / "lake", Settings())

    lake = Lake.open(photos.parent / "lake")
    answers = lake.read("answers").pivot(index="photo_id", columns="question", values="answer")
    rows = lake.read("activities").merge(lake.read("photos")[["photo_id", "path"]])
    return rows.join(answers, on="photo_id").join(truth, on="path")


@pytest.mark.parametrize(("question", "fewest"), [("activity", 13), ("place", 13)])
def test_single_photos(found, question, fewest):
    """The starters get 14 of the 18 activities right, and 14 of the 16 places."""
    rows = found[found["question"] == question]
    assert (rows[question] == rows["truth"]).sum() >= fewest


@pytest.mark.parametrize(
    ("scene", "place"), [("picnic", "green_space"), ("terrace", "cafe_or_restaurant")]
)
def test_sitting_beside_bicycles_or_cars_is_not_travelling(found, scene, place):
    rows = found[found["participant_id"] == scene]
    assert len(rows) >= 6
    assert set(rows["activity"]) <= {"socialising", "drinking", "eating"}
    assert (set(rows["place"]), set(rows["setting"])) == ({place}, {"outdoors"})
