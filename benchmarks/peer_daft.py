"""Embeds every photo with SigLIP in Daft. benchmarks/peer.py runs it in Daft's own environment.

    python benchmarks/peer_daft.py PHOTOS MODEL_FOLDER OUT

It has the stages of the example in the documentation of `daft.functions.embed_image`, and that
function's batch size. The model is in a class of its own, because `embed_image` takes SigLIP's 768
numbers to be 512.
"""

import os
import sys

# Daft reports each import and each query to its makers unless this is set first.
os.environ |= {"DO_NOT_TRACK": "true", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

import daft
import numpy as np
import torch
from daft.functions import decode_image
from transformers import SiglipImageProcessor, SiglipVisionModel, logging

SIDE, BATCH_SIZE = 224, 16


@daft.cls(max_concurrency=1)
class Siglip:
    """One copy of the model, which uses every core."""

    def __init__(self, folder: str) -> None:
        logging.set_verbosity_error()
        torch.set_num_threads(len(os.sched_getaffinity(0)))
        self.model = SiglipVisionModel.from_pretrained(folder).eval()
        self.processor = SiglipImageProcessor()

    @daft.method.batch(
        return_dtype=daft.DataType.list(daft.DataType.float32()), batch_size=BATCH_SIZE
    )
    def embed(self, images: daft.Series) -> list[np.ndarray]:
        with torch.inference_mode():
            pixels = self.processor(images=images.to_pylist(), return_tensors="pt")
            return list(self.model(**pixels).pooler_output.numpy())


if __name__ == "__main__":
    photos, model_folder, out = sys.argv[1:]
    image = decode_image(daft.col("path").download()).convert_image("RGB").resize(SIDE, SIDE)
    (
        daft.from_glob_path(f"{photos}/**/*.jpg")
        .select("path", Siglip(model_folder).embed(image).alias("embedding"))
        .write_parquet(out)
    )
