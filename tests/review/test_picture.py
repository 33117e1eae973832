import io
import sys

import numpy as np
import pytest
from PIL import Image
from support.reviewing import SATURDAY, photo_at

from egolake.core.boxes import BOX, corners
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.review import blurring
from egolake.vision.decode import thumbnail
from egolake.vision.loading import load_backend
from egolake.vision.network import CPU
from egolake.vision.settings import VisionSettings


@pytest.fixture
def group(finished_demo_lake):
    """A photo of three people: its id, its pixels, and its faces' corners."""
    lake = finished_demo_lake
    photo_id = photo_at(lake, SATURDAY, "11:40")
    path = lake.read("photos", "p01").set_index("photo_id").path[photo_id]
    faces = lake.read("faces", "p01", ["photo_id", *BOX]).query("photo_id == @photo_id")
    return photo_id, Image.open(f"{lake.photos_root}/{path}"), corners(faces[BOX].to_numpy())


def picture(client, photo_id):
    return client.get(f"/token/picture/{photo_id}?participant=p01")


def test_no_face_and_no_metadata_is_left(client, group):
    photo_id, image, boxes = group
    blurred = Image.open(io.BytesIO(picture(client, photo_id).data))
    assert [name for name, _ in blurred.applist] == ["APP0"]
    found = load_backend(VisionSettings()).detect([image, blurred], [192, 192], CPU)
    assert [len(faces) for faces in found] == [len(boxes), 0] == [3, 0]


@pytest.mark.parametrize("turn", [Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_180])
def test_the_search_finds_faces_that_are_tiny_and_on_their_side(group, turn):
    _, image, boxes = group
    collage, middles = Image.new("RGB", (1200, 900), "grey"), Image.new("L", (1200, 900))
    for shrunk, left, turned in [(4, 0, False), (1, 350, True)]:
        dots = Image.new("L", image.size)
        for x, y in (boxes[:, :2] + boxes[:, 2:]) // 2:
            dots.paste(255, (x - 8, y - 8, x + 8, y + 8))
        for whole, part in [(collage, image), (middles, dots)]:
            whole.paste((part.transpose(turn) if turned else part).reduce(shrunk), (left, 50))

    found = blurring.search(collage, VisionSettings())
    points = (np.argwhere(np.asarray(middles))[:, ::-1] / collage.size)[:, None]
    assert ((found[:, :2] <= points) & (points <= found[:, 2:])).all(-1).any(-1).all()
    assert len(load_backend(VisionSettings()).detect([collage], [192], CPU)[0]) < 6


def test_a_head_is_covered_unless_its_face_was_found():
    seen, standing, sliver = [0.1, 0.2, 0.5, 0.9], [0.6, 0.1, 0.7, 0.9], [0.95, 0.3, 1, 0.8]
    face = np.array([[0.2, 0.2, 0.4, 0.4]])
    heads = blurring.tops_without_face(np.array([seen, standing, sliver]), face)
    assert heads == pytest.approx(np.array([[0.95, 0.28, 1, 0.6], [0.6, 0.08, 0.7, 0.34]]))
    assert blurring.tops_without_face(np.empty((0, 4)), face).shape == (0, 4)


def test_faces_behind_a_hand_and_at_the_edge_of_real_photos_are_covered(shared_data):
    folder = shared_data / "narrative_day" / "photos" / "p001" / "2014" / "10" / "18"
    for name, eye in [("115412", (0.42, 0.26)), ("120727", (0.99, 0.41))]:
        image = thumbnail(folder / f"{name}.jpg", side=1024)
        heads = blurring.heads(image, np.empty((0, 4)), ObjectsSettings())
        assert ((heads[:, :2] <= eye) & (eye <= heads[:, 2:])).all(axis=1).any()


def test_without_opencv_one_sentence_says_what_to_install(client, group, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "apt install libgl1" in picture(client, group[0]).json["error"]
