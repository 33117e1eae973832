"""From staged JPEGs to Delta tables, with the real models."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter
from support.nightly import quick_settings, run_in_process

from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake

SCENES = [
    Scene("09:00", 60, "office", portrait="L", every_seconds=240),
    Scene("11:00", 5, "cafe", talking="AA"),
    Scene("13:00", 5, "park", talking="B"),
    Scene("15:00", 5, "garden", talking="B"),
]


def shaken(photo, random):
    """A worn camera never sees a picture twice at one angle, size and sharpness."""
    turned = photo.rotate(random.normal(0, 5), Image.Resampling.BICUBIC)
    stretched = turned.resize((photo.size * random.uniform(0.9, 1.1, 2)).astype(int).tolist())
    return stretched.filter(ImageFilter.BoxBlur(tuple(random.uniform(0, 2.5, 2))))


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    write_participants(folder / "photos", [{"participant_id": "p1"}])
    photos = stage_day(folder / "photos", "p1", date(2025, 5, 15), SCENES)
    random = np.random.default_rng(0)
    for path in photos[:15]:
        shaken(Image.open(path), random).save(path)
    run_in_process(folder / "photos", folder / "lake")
    lake = Lake.open(folder / "lake")
    return folder, lake.read("people"), people_by_hour(lake)


def people_by_hour(lake):
    rows = lake.read("interactions")
    return dict(zip(rows["started_at"].dt.hour, rows["n_people"], strict=True))


def test_a_portrait_in_view_for_an_hour_is_no_contact(night):
    _, people, by_hour = night
    assert people["status"].tolist() == ["portrait", "person", "person", "person"]
    assert sorted(by_hour) == [11, 13, 15]


def test_two_faces_in_one_photo_stay_two_people(night):
    _, people, by_hour = night
    assert by_hour[11] == 2
    assert people["n_faces"].tolist()[1:] == [5, 5, 10]


def test_a_correction_and_the_ids_outlive_a_new_detector(night):
    folder, people, _ = night
    lake = Lake.open(folder / "lake")
    faces = lake.read("person_faces")
    face = faces[faces["person_id"] == "p1-P004"].iloc[0]
    point = {"point_x": face.x + face.width // 2, "point_y": face.y + face.height // 2}
    mark = {"correction_id": "c", "kind": "wearer", "side": 0, "photo_id": face.photo_id, **point}
    now = pd.Timestamp.now("UTC")
    lake.add("corrections", pd.DataFrame([mark]).assign(participant_id="p1", entered_at=now))

    summary = run_in_process(folder / "photos", lake, quick_settings(vision={"detector_size": 256}))
    assert summary.photos == 30
    after = lake.read("people")
    assert after["person_id"].tolist() == people["person_id"].tolist()
    assert after["status"].tolist() == ["portrait", "person", "person", "wearer"]
    assert people_by_hour(lake) == {11: 2}
