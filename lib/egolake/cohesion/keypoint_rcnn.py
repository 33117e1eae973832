"""Everybody's keypoints in a photo, by torchvision's Keypoint R-CNN."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir

NAME = "keypointrcnn_resnet50_fpn"
SIDE = 640
"""The shortest side that the model was trained on."""
PERSON_FROM = 0.9
SEEN_FROM = 2.0
"""A keypoint's score is a logit, and hidden joints are guessed with a low one."""


@dataclass(frozen=True)
class KeypointRcnn:
    """Finds all the people in a photo at once, so needs no faces."""

    network: Any

    def find(self, image: Image.Image, faces: np.ndarray) -> np.ndarray:
        """[people, 17, 2] in the image's pixels, the surest person first; NaN where not seen."""
        import torch
        from torchvision.transforms.functional import to_tensor

        with torch.inference_mode():
            return seen_keypoints(self.network([to_tensor(image)])[0])


def seen_keypoints(found: Mapping[str, Any]) -> np.ndarray:
    points, scores = found["keypoints"].numpy(), found["keypoints_scores"].numpy()
    return np.where(scores[..., None] >= SEEN_FROM, points[..., :2], np.nan)


def untrained_network() -> Any:
    """As torchvision builds it for its COCO weights, but with no download of its own."""
    from torchvision.models.detection import KeypointRCNN
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
    from torchvision.ops import FrozenBatchNorm2d

    backbone = resnet_fpn_backbone(
        backbone_name="resnet50", weights=None, norm_layer=lambda n: FrozenBatchNorm2d(n, eps=0.0)
    )
    return KeypointRCNN(backbone, num_classes=2, min_size=SIDE, box_score_thresh=PERSON_FROM)


def load(folder: Path | None) -> KeypointRcnn:
    import torch

    path, network = _weights_file(folder), untrained_network()
    try:
        network.load_state_dict(torch.load(path, "cpu", weights_only=True))
    except (RuntimeError, TypeError, EOFError, pickle.UnpicklingError) as error:
        raise EgolakeError(f"{path} does not hold the weights of Keypoint R-CNN.") from error
    return KeypointRcnn(network.eval())


def _weights_file(folder: Path | None) -> Path:
    import torch
    from torchvision.models import get_model_weights

    if folder:
        if len(files := sorted(folder.glob("*.pth"))) != 1:
            raise EgolakeError(f"{folder} must hold one .pth file, and has {len(files)}.")
        return files[0]
    url = get_model_weights(NAME)["COCO_V1"].url
    path = cache_dir() / "models" / url.rpartition("/")[2]
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(path), path.stem.rpartition("-")[2], False)
        except (OSError, HTTPException, RuntimeError) as error:
            raise EgolakeError(
                f"Cannot download {url}; put it in a folder and set cohesion.keypoints_folder."
            ) from error
    return path
