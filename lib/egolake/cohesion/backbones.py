"""The networks that describe a group's scene and skeletons, and fine-tuning on valence."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from egolake.cohesion.images import read_image_list
from egolake.cohesion.photo import SIDE
from egolake.core.errors import EgolakeError
from egolake.training.loader import Batch
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.task import TrainingJob
from egolake.vision import weights
from egolake.vision.decode import open_upright
from egolake.vision.settings import VisionSettings
from egolake.vision.torch_export import to_onnx


def backbone_settings(vision: VisionSettings, name: str | None) -> VisionSettings:
    """A backbone is found, converted and cached as the scene network is; None is that network."""
    chosen = {"scene_model": name.removeprefix("timm/"), "scene_size": SIDE} if name else {}
    return vision.model_copy(update={"scene_layer": "features", **chosen})


class ValenceRegressor(nn.Module):
    """A backbone that predicts valence.

    A batch names its images by position, so that no copy of one is written to disk.
    """

    def __init__(self, backbone: nn.Module, side: int, paths: list[Path]) -> None:
        super().__init__()
        self.backbone, self.side, self.paths = backbone, side, paths
        self.output = nn.Linear(backbone(torch.zeros(1, 3, side, side)).shape[1], 1)

    def forward(self, batch: Batch) -> torch.Tensor:
        self.backbone.eval()  # Small batches would spoil its normalisation statistics.
        images = (open_upright(self.paths[at], self.side) for at in batch["image"].tolist())
        pixels = np.stack([np.asarray(image.resize((self.side, self.side))) for image in images])
        pictures = torch.from_numpy(pixels).permute(0, 3, 1, 2).float()
        return functional.mse_loss(self.output(self.backbone(pictures))[:, 0], batch["valence"])


def fine_tuned(
    settings: VisionSettings, valence: Path, options: NetworkConfiguration, job: TrainingJob
) -> bytes:
    """The scene backbone as ONNX, after all its layers have learnt to predict valence."""
    _, rows = read_image_list(valence, valence.parent, "valence")
    if rows["value"].nunique() < 2:
        raise EgolakeError(f"Every image in {valence} has the same valence.")
    targets = (rows["value"] - rows["value"].mean()) / rows["value"].std()
    backbone, side = weights.scene_network(settings)
    fit_network(
        lambda _: ValenceRegressor(backbone, side, rows["path"].tolist()),
        ({"image": at, "valence": each} for at, each in enumerate(targets)),
        options,
        job,
        curve="valence_loss",
    )
    return to_onnx(backbone, 3, side)
