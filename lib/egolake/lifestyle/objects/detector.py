"""The objects in a photo, by DETR."""

import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir
from egolake.lifestyle.objects.settings import DETECTOR_FILES, ObjectsSettings

SIDE = 480
"""The shortest side that DETR was trained on."""
FOUND_FROM = 0.7


@dataclass(frozen=True)
class ObjectDetector:
    name: str
    processor: Any
    network: Any

    def describe(self, image: Image.Image) -> tuple[list[str], np.ndarray]:
        """The kinds found; and each kind's best score, then the proposals' weighted mean state."""
        import torch

        size = {"shortest_edge": SIDE, "longest_edge": 2 * SIDE}
        with torch.inference_mode():
            found = self.network(**self.processor(image, size=size, return_tensors="pt"))
        scores = found.logits[0].softmax(-1)[:, :-1].numpy()  # The last class is "no object".
        best, weights = scores.max(axis=0), scores.sum(axis=1)
        state = weights @ found.last_hidden_state[0].numpy() / max(1, weights.sum())
        names = [self.network.config.id2label[kind] for kind in np.flatnonzero(best >= FOUND_FROM)]
        return sorted(names), np.concatenate([best, state], dtype=np.float32)


def load_detector(settings: ObjectsSettings) -> ObjectDetector:
    if find_spec("transformers") is None:
        raise EgolakeError("objects.enabled needs a library: pip install 'egolake[objects]'.")
    from transformers import DetrForObjectDetection, DetrImageProcessor, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = detector_folder(settings)
    try:
        processor = DetrImageProcessor.from_pretrained(folder)
        loaded: Any = DetrForObjectDetection.from_pretrained(folder, output_loading_info=True)
    except Exception as error:  # transformers, safetensors and torch share no base class
        raise EgolakeError(f"{folder} does not hold a DETR detector.") from error
    network, report = loaded
    if report["missing_keys"]:  # which transformers would fill with random numbers
        raise EgolakeError(f"{folder} does not hold a DETR detector.")
    return ObjectDetector(settings.fingerprint(), processor, network.eval())


def detector_folder(settings: ObjectsSettings) -> Path:
    """The user's folder, or the cache's, which is filled on first use."""
    from huggingface_hub import snapshot_download

    folder = settings.folder or cache_dir() / "models" / settings.detector.replace("/", "--")
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            target = Path(staging, "detector")
            try:
                snapshot_download(
                    settings.detector, local_dir=target, allow_patterns=list(DETECTOR_FILES)
                )
                target.replace(folder)
            except (OSError, ValueError) as error:
                raise EgolakeError(
                    f"Cannot download {settings.detector}: check its name and the network, or set "
                    "objects.folder."
                ) from error
    return folder
