"""SigLIP's image encoder in ONNX. Its 8-bit weights are smaller, and faster on most processors."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from egolake.core.digest import digest
from egolake.vision.context.settings import ContextSettings
from egolake.vision.hub import load_pretrained
from egolake.vision.model_cache import cached
from egolake.vision.network import CPU, Device, Network


class ImageEncoder(Network):
    """Turns pictures into unit vectors, to compare with each other or with phrases."""

    def __init__(self, settings: ContextSettings) -> None:
        self.name = settings.fingerprint()
        super().__init__(cached(f"context-{digest(self.name)}.onnx", lambda: _convert(settings)))

    def embed(self, pictures: Sequence[Image.Image], device: Device = CPU) -> list[np.ndarray]:
        side = self.input_side(device)
        resized = [picture.resize((side, side), Image.Resampling.BICUBIC) for picture in pictures]
        return [found / np.linalg.norm(found) for [found] in self.run(resized, device)]


def _convert(settings: ContextSettings) -> bytes:
    from transformers import SiglipVisionModel

    from egolake.vision.quantisation import quantised
    from egolake.vision.torch_export import WithForward, to_onnx

    [tower] = load_pretrained(settings.model_folder(), "a SigLIP model", SiglipVisionModel)
    encoder = WithForward(tower, lambda own, pixels: own(pixels / 127.5 - 1).pooler_output)
    return quantised(to_onnx(encoder, 3, tower.config.image_size))
