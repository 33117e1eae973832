"""The image-text model's image and text encoders. Their outputs on the driver are cached."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.vision.context.settings import MODEL_FILES, ContextSettings
from egolake.vision.weights import cached, hub_folder, to_onnx

if TYPE_CHECKING:
    from egolake.vision.context.text import TextEncoder


def image_model(settings: ContextSettings) -> bytes:
    """As ONNX with 8-bit weights: a quarter of the memory, and faster on most processors."""
    return cached(f"context-{digest(settings.fingerprint())}.onnx", lambda: _convert(settings))


def embed_phrases(settings: ContextSettings, phrases: Sequence[str]) -> np.ndarray:
    """A unit vector for each phrase, to compare with the embeddings of photos."""
    name = f"phrases-{digest(settings.fingerprint(), phrases)}.bin"
    rows = cached(name, lambda: text_encoder(settings).embed(phrases).tobytes())
    return np.frombuffer(rows, np.float32).reshape(len(phrases), -1)


def text_encoder(settings: ContextSettings) -> "TextEncoder":
    from egolake.vision.context.text import TextEncoder

    return TextEncoder(model_folder(settings))


def _convert(settings: ContextSettings) -> bytes:
    import torch

    from egolake.vision.quantisation import quantised

    tower = _vision_tower(settings)

    class Embedder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tower = tower

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            return self.tower(pixels / 127.5 - 1).pooler_output

    return quantised(to_onnx(Embedder().eval(), 3, tower.config.image_size))


def _vision_tower(settings: ContextSettings) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = model_folder(settings)
    problem = EgolakeError(f"{folder} does not hold a SigLIP model.")
    try:
        is_siglip = json.loads((folder / "config.json").read_bytes())["model_type"] == "siglip"
        kind: Any = transformers.SiglipVisionModel
        tower, report = kind.from_pretrained(folder, output_loading_info=True)
    except Exception as error:  # transformers, safetensors and torch share no base class
        raise problem from error
    if not is_siglip or report["missing_keys"]:  # which would be filled with random numbers
        raise problem
    return tower.eval()


def model_folder(settings: ContextSettings) -> Path:
    return settings.folder or hub_folder(settings.model, MODEL_FILES, "context.folder")
