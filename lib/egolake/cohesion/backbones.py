"""The networks that describe a group's scene and skeletons, and fine-tuning on valence."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from egolake.cohesion.images import open_upright, read_image_list
from egolake.cohesion.model import SIDE
from egolake.core.errors import EgolakeError
from egolake.training.loader import Batch, export_rows
from egolake.training.optimise import NetworkConfiguration, optimise
from egolake.training.task import Fitting
from egolake.vision import weights
from egolake.vision.settings import VisionSettings


def backbone_settings(vision: VisionSettings, name: str | None) -> VisionSettings:
    """A backbone is found, converted and cached as the scene network is; None is that network."""
    chosen = {"scene_model": name.removeprefix("timm/"), "scene_size": SIDE} if name else {}
    return vision.model_copy(update={"scene_layer": "features", **chosen})


class ValenceRegressor(nn.Module):
    def __init__(self, backbone: nn.Module, side: int) -> None:
        super().__init__()
        self.backbone, self.side = backbone, side
        self.output = nn.Linear(backbone(torch.zeros(1, 3, side, side)).shape[1], 1)

    def forward(self, batch: Batch) -> torch.Tensor:
        self.backbone.eval()  # Small batches would spoil its normalisation statistics.
        pixels = batch["pixels"].contiguous().view(torch.uint8)[:, : 3 * self.side**2]
        pictures = pixels.reshape(-1, self.side, self.side, 3).permute(0, 3, 1, 2).float()
        return functional.mse_loss(self.output(self.backbone(pictures))[:, 0], batch["valence"])


def fine_tuned(
    settings: VisionSettings, valence: Path, options: NetworkConfiguration, job: Fitting
) -> bytes:
    """The scene backbone as ONNX, after all its layers have learnt to predict valence."""
    _, rows = read_image_list(valence, valence.parent, "valence")
    if rows["value"].nunique() < 2:
        raise EgolakeError(f"Every image in {valence} has the same valence.")
    targets = (rows["value"] - rows["value"].mean()) / rows["value"].std()
    backbone, side = weights.scene_network(settings)
    own = replace(job, curves={})
    export = export_rows(
        (
            {"pixels": _packed(path, side), "valence": target}
            for path, target in zip(rows["path"], targets, strict=True)
        ),
        own,
    )
    torch.manual_seed(job.seed)
    optimise(ValenceRegressor(backbone.eval(), side), export, options, own)
    job.curves["valence_loss"] = own.curves["loss"]
    return weights.to_onnx(backbone, 3, side)


def _packed(path: Path, side: int) -> np.ndarray:
    """Eight bytes to an integer, since an export stores every integer in 64 bits."""
    pixels = np.asarray(open_upright(path, side)[0].resize((side, side))).ravel()
    return np.pad(pixels, (0, -len(pixels) % 8)).view(np.int64)
