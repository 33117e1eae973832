from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.models.detection import keypointrcnn_resnet50_fpn
from upath import UPath

from egolake.cohesion.body import load_keypoint_finder, seen_keypoints
from egolake.cohesion.model import group_photo
from egolake.cohesion.settings import CohesionSettings
from egolake.cohesion.skeletons import draw_skeletons, in_unit_square
from egolake.cohesion.step import prepare
from egolake.cohesion.task import CohesionConfiguration
from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.training.examples import Dataset, Example
from egolake.training.task import Fitting

HEAD = [(0, 0), (2, -2), (-2, -2), (4, 0), (-4, 0)]
ARMS = [(10, 12), (-10, 12), (14, 28), (-14, 28), (14, 44), (-14, 44)]
LEGS = [(6, 46), (-6, 46), (6, 68), (-6, 68), (6, 90), (-6, 90)]
STANDING = np.array([*HEAD, *ARMS, *LEGS], float)
BLANK = partial(Image.new, "RGB", (300, 200))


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
    finder = load_keypoint_finder(CohesionSettings(keypoints_folder=tmp_path))
    assert finder.find(Image.new("RGB", (640, 64))).shape == (0, 17, 2)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "model.pth").write_text("<html>")
    with pytest.raises(EgolakeError, match=r"model\.pth does not hold"):
        load_keypoint_finder(CohesionSettings(keypoints_folder=tmp_path))


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    def offline(*_):
        raise OSError

    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    monkeypatch.setattr(torch.hub, "download_url_to_file", offline)
    with pytest.raises(EgolakeError, match=r"set cohesion\.keypoints_folder"):
        load_keypoint_finder(CohesionSettings())


def test_known_keypoints_alone_can_tell_cohesion(tmp_path):
    """People huddle or stand apart; the scene and the faces say nothing."""
    random = np.random.default_rng(0)

    def photo(spacing):
        people = np.array([STANDING + np.array([150 + spacing * n, 50]) for n in (-1, 0, 1)])
        people += random.normal(0, 1, people.shape)
        return group_photo(BLANK, [random.dirichlet(np.ones(8))], lambda _: people)

    examples = [Example("abc"[n % 3], photo(110 - 85 * (n % 2)), 3 * (n % 2)) for n in range(18)]
    folder, task = UPath(tmp_path), find_task("cohesion", Settings())
    model = task.fit(Dataset.write(examples, folder), CohesionConfiguration(), Fitting(folder))

    assert dict(zip(model.regressions, model.grid_weights, strict=True))["skeleton"] > 0.9
    nobody = group_photo(BLANK, [], lambda _: np.zeros((0, 17, 2)))
    found = model.predict([photo(110), photo(25), nobody])
    assert found["prediction"].tolist() == pytest.approx([0, 3, 1.5], abs=0.6)
    assert found["skeleton"].isna().tolist() == [False, False, True]
    with pytest.raises(EgolakeError, match="reads skeletons"):
        prepare(CohesionSettings(keypoints=None), model)
