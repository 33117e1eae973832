"""The objects in a photo, by DETR."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.vision.hub import load_pretrained

SIDE = 480
"""The shortest side that DETR was trained on."""
LEAST_SCORE, CONFIDENT_SCORE = 0.7, 0.9
SAME_OBJECT = 0.7
"""Two boxes that overlap by this share are taken for one object."""


@dataclass(frozen=True)
class ObjectDetector:
    """A loaded DETR model, which describes the objects in a photo."""

    name: str
    processor: Any
    network: Any

    def describe(self, image: Image.Image, side: int = SIDE) -> tuple[list[str], np.ndarray]:
        """The classes found, and features: each class's best score, then the mean hidden state."""
        found = self._run(image, side)
        scores = found.logits[0].softmax(-1)[:, :-1].numpy()  # The last class is "no object".
        best, weights = scores.max(axis=0), scores.sum(axis=1)
        state = weights @ found.last_hidden_state[0].numpy() / max(1, weights.sum())
        names = [self.network.config.id2label[kind] for kind in np.flatnonzero(best >= LEAST_SCORE)]
        return sorted(names), np.concatenate([best, state], dtype=np.float32)

    def boxes(self, image: Image.Image, name: str, least_score: float) -> np.ndarray:
        """Around each object of one class: left, top, right and bottom, as shares of the image."""
        from torchvision.ops import box_area, box_convert, box_iou, nms

        found = self._run(image, SIDE)
        scores = found.logits[0].softmax(-1)[:, self.network.config.label2id[name]]
        boxes = box_convert(found.pred_boxes[0], "cxcywh", "xyxy")
        kept = nms(boxes, scores, SAME_OBJECT)
        kept = kept[scores[kept] >= least_score]
        boxes, scores, areas = boxes[kept], scores[kept], box_area(boxes[kept])
        # A low-scoring box that contains a better one is a loose box around the same object.
        iou = box_iou(boxes, boxes)
        held = iou * (areas[:, None] + areas) / (1 + iou) / areas
        is_loose = (held.tril(-1) > SAME_OBJECT).any(dim=1) & (scores < CONFIDENT_SCORE)
        return boxes[~is_loose].numpy()

    def _run(self, image: Image.Image, side: int) -> Any:
        import torch

        size = {"shortest_edge": side, "longest_edge": 2 * side}
        with torch.inference_mode():
            return self.network(**self.processor(image, size=size, return_tensors="pt"))


def load_detector(settings: ObjectsSettings) -> ObjectDetector:
    from transformers import DetrForObjectDetection, DetrImageProcessor

    network, processor = load_pretrained(
        settings.model_folder(), "a DETR detector", DetrForObjectDetection, DetrImageProcessor
    )
    return ObjectDetector(settings.fingerprint(), processor, network)
