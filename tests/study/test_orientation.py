import io
from datetime import datetime, timedelta

import av
import numpy as np
import pandas as pd
import pytest
from study.staged import with_exif
from support.nightly import run_in_process

from egolake.demo.pictures import compose
from egolake.lake.store import Lake
from egolake.study.orientation import OrientationVote
from egolake.vision import upright
from egolake.vision.settings import VisionSettings

CODES = {0: 1, 90: 6, 180: 3, 270: 8}
"""By how far anticlockwise the stored picture lies."""


@pytest.fixture(scope="module")
def faces_upright():
    return upright.prepare(None, None, VisionSettings())


def put_card(study, card, degrees, near=("A",), hour=10, **tags):
    random = np.random.default_rng([degrees, hour])
    for minute in range(7):
        photo, file = compose("cafe", near, (), None, random).reduce(2), io.BytesIO()
        photo.rotate(degrees, expand=True).save(file, "JPEG")
        study.put(f"p1/{card}/20240314_{hour}0{minute}00.jpg", with_exif(file.getvalue(), **tags))


def test_each_card_is_turned_by_its_own_faces_and_tried_once(study, faces_upright):
    for degrees in CODES:
        put_card(study, degrees, degrees)
    put_card(study, "nobody", 0, near=(), hour=11)
    files = study.ingest(tools=faces_upright)
    found = files.orientation.groupby(lambda path: path.partition("/")[0]).agg(set).to_dict()
    assert found == {"nobody": {1}, **{str(degrees): {code} for degrees, code in CODES.items()}}
    pd.testing.assert_frame_equal(study.ingest(previous=files, tools=pytest.fail), files)


def test_a_run_finds_the_faces_of_an_upside_down_card_and_says_so(study, tmp_path):
    put_card(study, "card", 180)
    put_card(study, "nobody", 90, near=(), hour=11)
    summary = run_in_process(study.root, tmp_path / "l").describe()
    assert "by their faces: 7 photos of p1" in summary
    assert "too few faces to tell: p1/nobody." in summary
    photos = Lake.open(tmp_path / "l").read("photos")
    assert set(zip(photos.orientation, photos.n_faces, strict=True)) == {(3, 1), (1, 0)}


def test_a_video_that_lies_sideways_is_turned_by_its_frames(study, faces_upright):
    random, path = np.random.default_rng(0), study.put("p1/20240314_100000.mp4")
    frames = [compose("cafe", "A", (), None, random).reduce(2) for _ in range(7)]
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=1, bit_rate=10**6)
        stream.height, stream.width = frames[0].size
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame.rotate(90, expand=True))))
        container.mux(stream.encode())
    study.put("participants.csv", "participant_id,frame_interval_seconds\np1,60\n")
    files = study.ingest(tools=faces_upright)
    assert files.orientation.tolist() == [6] * 7
    pd.testing.assert_frame_equal(study.ingest(previous=files, tools=pytest.fail), files)


def test_no_photo_is_tried_that_has_an_orientation_or_may_not_be_opened(study):
    put_card(study, "tagged", 180, Orientation=1)
    put_card(study, "excluded", 180, hour=11)
    study.put("exclusions.csv", "participant_id,path\np1,excluded\n")
    study.put("p1/20240315_100000.jpg")
    study.put("participants.csv", "participant_id,reviewed_until\np1,2024-03-14\n")
    files = study.ingest(tools=pytest.fail)
    assert files.status.value_counts().to_dict() == {"accepted": 7, "excluded": 7, "held": 1}


def orientations(votes, seconds=30):
    """Of a card whose days have these votes, and how many photos were tried."""
    start = datetime(2024, 3, 1, 8)
    photos = pd.DataFrame(
        (start + timedelta(days=day, seconds=seconds * n), day, vote, f"p1/card/{day}-{n}.jpg")
        for day, own in enumerate(votes)
        for n, vote in enumerate(own)
    ).set_axis(["taken_at", "day", "vote", "path"], axis=1)
    photos = photos.assign(camera="", picture=np.random.default_rng(0).permutation(len(photos)))
    vote = OrientationVote(dict(zip(photos.picture, photos.vote, strict=True)).get, {})
    return vote.orientations(photos).groupby(photos.day).agg(list).tolist(), len(vote.votes)


def a_day(vote):
    return [vote, 0, 0, 0] * 150


def test_a_day_follows_its_own_faces_or_else_its_card():
    found, _ = orientations([a_day(3), a_day(3), a_day(0), a_day(1), a_day(3)])
    assert [set(day) for day in found] == [{3}, {3}, {3}, {1}, {3}]


def test_a_camera_put_on_again_at_midday_is_followed():
    [found], _ = orientations([a_day(1) + a_day(6)])
    assert found == [1] * 600 + [6] * 600


def test_an_upright_card_opens_few_photos_and_a_few_wrong_votes_rotate_nothing():
    found, tried = orientations([a_day(1)] * 10)
    assert (np.unique(found).tolist(), tried < 0.05 * 6000) == ([1], True)
    assert np.unique(orientations([([8] + [0] * 99) * 3])[0]).tolist() == [1]
    assert np.unique(orientations([[0] * 30 + [8] * 20], seconds=1)[0]).tolist() == [1]
