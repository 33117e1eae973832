import subprocess
import zipfile
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torchvision.models.detection import keypointrcnn_resnet50_fpn
from upath import UPath

from egolake.cohesion import blazepose, keypoint_rcnn
from egolake.cohesion.keypoint_rcnn import seen_keypoints
from egolake.cohesion.model import CohesionPredictor
from egolake.cohesion.photo import GroupPhoto, stored_features
from egolake.cohesion.settings import CohesionSettings
from egolake.cohesion.skeletons import draw_skeletons, in_unit_square
from egolake.cohesion.step import prepare
from egolake.cohesion.task import CohesionConfiguration
from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.training.examples import Dataset, Example
from egolake.training.task import TrainingJob

HEAD = [(0, 0), (2, -2), (-2, -2), (4, 0), (-4, 0)]
ARMS = [(10, 12), (-10, 12), (14, 28), (-14, 28), (14, 44), (-14, 44)]
LEGS = [(6, 46), (-6, 46), (6, 68), (-6, 68), (6, 90), (-6, 90)]
STANDING = np.array([*HEAD, *ARMS, *LEGS], float)
BLANK = partial(Image.new, "RGB", (300, 200))
THREE_STANDING = "images/12_Group_Large_Group_12_Group_Large_Group_12_650.jpg"
NO_FACES = np.zeros((0, 4))


@dataclass
class Known:
    people: np.ndarray

    def called(self, name):
        assert name == "blazepose"
        return self.find

    def find(self, image, faces):
        return self.people


def showing(people, expressions=()):
    return GroupPhoto(stored_features(None, expressions), BLANK, NO_FACES, Known(people).called)


def test_a_limb_is_drawn_where_it_is_and_only_when_both_ends_are_seen():
    person = np.full((1, 17, 2), np.nan)
    person[0, [5, 6, 9]] = (100, 50), (300, 50), (20, 190)  # both shoulders, and a lone wrist
    rows, columns = (
        np.asarray(draw_skeletons(in_unit_square(person, 400, 200), 100)).any(2).nonzero()
    )
    assert (set(rows), columns.min(), columns.max()) == ({37}, 25, 75)


def test_each_limb_has_a_colour_and_nobody_is_black():
    assert len(draw_skeletons((STANDING[None] + [50, 5]) / 100, 400).getcolors()) == 18 + 1
    assert draw_skeletons(np.zeros((0, 17, 2)), 50).getbbox() is None


def test_guessed_keypoints_are_dropped():
    found = {"keypoints": torch.ones(2, 17, 3), "keypoints_scores": torch.full((2, 17), 9.0)}
    found["keypoints_scores"][1, 16] = -3
    assert np.argwhere(np.isnan(seen_keypoints(found))).tolist() == [[1, 16, 0], [1, 16, 1]]


def test_a_file_in_torchvisions_format_loads_and_runs(tmp_path):
    """With made-up weights, which find nobody."""
    state = keypointrcnn_resnet50_fpn(weights=None, weights_backbone=None).state_dict()
    state = {name: torch.full((), 0.0).expand(value.shape) for name, value in state.items()}
    state |= {name: value + 1 for name, value in state.items() if "running_var" in name}
    torch.save(state, tmp_path / "model.pth")
    finder = keypoint_rcnn.load(tmp_path)
    assert finder(Image.new("RGB", (640, 64)), NO_FACES).shape == (0, 17, 2)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "model.pth").write_text("<html>")
    with pytest.raises(EgolakeError, match=r"model\.pth does not hold"):
        keypoint_rcnn.load(tmp_path)


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    def offline(*_):
        raise OSError

    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    monkeypatch.setattr(torch.hub, "download_url_to_file", offline)
    with pytest.raises(EgolakeError, match=r"set cohesion\.keypoints_folder"):
        keypoint_rcnn.load(None)


def test_blazepose_finds_the_body_below_each_face(shared_data):
    """Three people stand side by side, and the photo ends above their knees."""
    boxes = pd.read_csv(shared_data / "group_photos" / "boxes.csv")
    faces = boxes[boxes["file"] == THREE_STANDING].sort_values("h", ascending=False, kind="stable")
    x, y, width, height = (faces := faces[["x", "y", "w", "h"]].to_numpy(float)).T
    photo = Image.open(shared_data / "group_photos" / THREE_STANDING).convert("RGB")
    across, down = blazepose.load(None)(photo, faces).T
    assert across[0] == pytest.approx(x + width / 2, abs=width.min() / 2)
    assert (across[5] - across[6] > width).all()  # Their left shoulders are on the right.
    assert (down[[5, 6]] - y) / height == pytest.approx(np.full((2, 3), 1.4), abs=0.5)
    assert np.isnan(down[15:]).all()


def test_blazepose_finds_nobody_in_a_blank_photo():
    faces = np.array([[100.0, 20, 20, 25], [-50, -50, 400, 400]])
    assert blazepose.load(None)(BLANK(), faces).shape == (0, 17, 2)


@pytest.mark.parametrize("member", [str(blazepose.MEMBER), "another.tflite", None])
def test_a_wheel_with_other_weights_is_refused(tmp_path, member):
    (wheel := tmp_path / "mediapipe-0.10.21-py3-none-any.whl").write_text("<html>")
    if member:
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr(member, "other weights")
    with pytest.raises(EgolakeError, match=r"\.whl does not hold the BlazePose"):
        blazepose.load(tmp_path)


def test_a_wheel_that_pip_cannot_get_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    monkeypatch.setattr(
        subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 1)
    )
    with pytest.raises(EgolakeError, match=r"set cohesion\.keypoints_folder"):
        blazepose.load(None)


def test_a_configuration_that_opens_no_photo_needs_no_keypoint_weights(tmp_path):
    task = find_task("cohesion", Settings(cohesion={"keypoints_folder": tmp_path}))
    task.require_weights(CohesionConfiguration(opens_photos=False))
    with pytest.raises(EgolakeError, match="keypoints: null"):
        task.require_weights(CohesionConfiguration())


def test_a_model_that_names_no_finder_reads_keypoint_rcnns_skeletons():
    """As the released versions were saved."""
    model = CohesionPredictor({}, {"scene": b"", "skeleton": b""}, np.ones(2), "grid", 1.5)
    assert model.finder == "keypointrcnn_resnet50_fpn"
    assert {name for name, one in model.inputs.items() if one.required} == {"picture", "keypoints"}


def test_known_keypoints_alone_can_tell_cohesion(tmp_path):
    """People huddle or stand apart; the scene and the faces say nothing."""
    random = np.random.default_rng(0)

    def photo(spacing):
        people = np.array([STANDING + np.array([150 + spacing * n, 50]) for n in (-1, 0, 1)])
        people += random.normal(0, 1, people.shape)
        return showing(people, [random.dirichlet(np.ones(8))])

    examples = [Example("abc"[n % 3], photo(110 - 85 * (n % 2)), 3 * (n % 2)) for n in range(18)]
    folder, task = UPath(tmp_path), find_task("cohesion", Settings())
    model = task.fit(Dataset.write(examples, folder), CohesionConfiguration(), TrainingJob(folder))

    assert dict(zip(model.regressions, model.grid_weights, strict=True))["skeleton"] > 0.9
    nobody = showing(np.zeros((0, 17, 2)))
    found = model.predict([photo(110), photo(25), nobody])
    assert found["prediction"].tolist() == pytest.approx([0, 3, 1.5], abs=0.6)
    assert found["skeleton"].isna().tolist() == [False, False, True]
    with pytest.raises(EgolakeError, match="reads skeletons"):
        prepare(CohesionSettings(keypoints_folder=tmp_path), model)
