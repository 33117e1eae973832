"""Format 1 saved a model's classes, and its MLflow loader, by their Python modules."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from egolake.training.registry.versions import BUNDLE, BUNDLE_IN_MODEL, LINEAGE, WEIGHTS
from egolake.training.registry.wrapper import save_model

STABLE_NAMES = {
    "SeriesClassifier": "series-classifier",
    "LstmDesign": "lstm-design",
    "TrackEncoder": "track-encoder",
    "EventEncoder": "event-encoder",
    "ActivityPredictor": "activity-network",
    "CohesionPredictor": "cohesion-fusion",
    "Regression": "linear-regression",
}


def rewrite(model: Path) -> None:
    """Each file is replaced whole. The lineage keeps its digest, so nothing is scored again."""
    with np.load(model / BUNDLE_IN_MODEL / WEIGHTS) as stored:
        arrays = dict(stored)
    layout = json.dumps(json.loads(arrays["layout"].tobytes(), object_hook=_renamed))
    arrays["layout"] = np.frombuffer(layout.encode(), np.uint8)
    with tempfile.TemporaryDirectory(dir=model.parent) as folder:
        bundle, renewed = Path(folder) / BUNDLE, Path(folder) / "model"
        bundle.mkdir()
        np.savez(bundle / WEIGHTS, **arrays)
        (bundle / LINEAGE).write_bytes((model / BUNDLE_IN_MODEL / LINEAGE).read_bytes())
        save_model(bundle, renewed)
        for file in filter(Path.is_file, sorted(renewed.rglob("*"))):
            os.replace(file, model / file.relative_to(renewed))


def _renamed(part: dict[str, Any]) -> dict[str, Any]:
    match part:
        case {"class": [_, name], "fields": fields}:
            return {"kind": STABLE_NAMES[name], "fields": fields}
    return part
