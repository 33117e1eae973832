"""Everybody's keypoints in a photo, by torchvision's Keypoint R-CNN."""

import pickle
from collections.abc import Callable, Mapping
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision.model_cache import cached_path

NAME = "keypointrcnn_resnet50_fpn"
SIDE = 640
"""The shortest side that the model was trained on."""
LEAST_PERSON_SCORE = 0.9
LEAST_KEYPOINT_SCORE = 2.0
"""A keypoint's score is a logit, and hidden joints are guessed with a low one."""


def _find(network: Any, image: Image.Image, faces: np.ndarray) -> np.ndarray:
    """It finds all the people at once, the most confident first, and needs no faces."""
    import torch
    from torchvision.transforms.functional import to_tensor

    with torch.inference_mode():
        return seen_keypoints(network([to_tensor(image)])[0])


def seen_keypoints(found: Mapping[str, Any]) -> np.ndarray:
    points, scores = found["keypoints"].numpy(), found["keypoints_scores"].numpy()
    return np.where(scores[..., None] >= LEAST_KEYPOINT_SCORE, points[..., :2], np.nan)


def load(folder: Path | None) -> Callable[[Image.Image, np.ndarray], np.ndarray]:
    import torch
    from torchvision.models.detection import KeypointRCNN
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
    from torchvision.ops import FrozenBatchNorm2d

    path = _own_file(folder) if folder else _downloaded()
    # As torchvision builds it for its COCO weights, but with no download of its own.
    backbone = resnet_fpn_backbone(
        backbone_name="resnet50", weights=None, norm_layer=lambda n: FrozenBatchNorm2d(n, eps=0.0)
    )
    network = KeypointRCNN(
        backbone, num_classes=2, min_size=SIDE, box_score_thresh=LEAST_PERSON_SCORE
    )
    try:
        network.load_state_dict(torch.load(path, "cpu", weights_only=True))
    except (RuntimeError, TypeError, EOFError, pickle.UnpicklingError) as error:
        raise EgolakeError(f"{path} does not hold the weights of Keypoint R-CNN.") from error
    return partial(_find, network.eval())


def _own_file(folder: Path) -> Path:
    if len(files := sorted(folder.glob("*.pth"))) != 1:
        raise EgolakeError(f"{folder} must hold one .pth file, and has {len(files)}.")
    return files[0]


def _downloaded() -> Path:
    import torch
    from torchvision.models import get_model_weights

    url = get_model_weights(NAME)["COCO_V1"].url

    def download(path: Path) -> None:
        try:
            torch.hub.download_url_to_file(url, str(path), path.stem.rpartition("-")[2], False)
        except (OSError, HTTPException, RuntimeError) as error:
            raise EgolakeError(
                f"Cannot download {url}; put it in a folder and set cohesion.keypoints_folder."
            ) from error

    return cached_path(url.rpartition("/")[2], download)
