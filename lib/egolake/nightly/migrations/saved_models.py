"""Format 1 saved a model's classes, and its MLflow loader, under their Python modules' names."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from egolake.core.errors import EgolakeError
from egolake.lake.storage import read_json
from egolake.lake.store import Lake
from egolake.nightly import catalogue  # noqa: F401  It registers the classes of saved models.
from egolake.training.registry.address import lake_uri
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import BUNDLE_IN_MODEL, LINEAGE, WEIGHTS
from egolake.training.settings import TrainingSettings

STABLE_NAMES = {
    "SeriesClassifier": "series-classifier",
    "LstmDesign": "lstm-design",
    "TrackEncoder": "track-encoder",
    "EventEncoder": "event-encoder",
    "ActivityPredictor": "activity-network",
    "CohesionPredictor": "cohesion-fusion",
    "Regression": "linear-regression",
}


def migrate_models(lake: Lake) -> None:
    """A registry that is out of reach now is left to the first run."""
    # The rest of the last settings may no longer be valid, as when a file that they name has moved.
    settings = (read_json(lake.root / "inputs.json") or {}).get("settings", {})
    name = TrainingSettings(**settings.get("training", {})).registry_name
    with suppress(EgolakeError):
        uri = lake_uri(lake.root, name)
        # A temporary copy shares a registry that is elsewhere with the real lake.
        if not (uri and lake.is_temporary_copy):
            migrate_registry(Registry(str(lake.root), name, uri))


def migrate_registry(registry: Registry) -> None:
    registry.rewrite_models(_rewrite)


def _rewrite(model: Path) -> bool:
    """False if the model needs no change. Its lineage keeps its digest, so nothing is rescored."""
    with np.load(model / BUNDLE_IN_MODEL / WEIGHTS) as stored:
        if "class" not in json.loads(layout := stored["layout"].tobytes()):
            return False
        renamed = json.dumps(json.loads(layout, object_hook=_renamed))
        arrays: dict[str, Any] = dict(stored, layout=np.frombuffer(renamed.encode(), np.uint8))
    from egolake.training.registry.wrapper import save_model  # MLflow takes seconds to import.

    with tempfile.TemporaryDirectory(dir=model.parent) as folder:
        bundle, renewed = Path(folder), Path(folder) / "model"
        np.savez(bundle / WEIGHTS, **arrays)
        (bundle / LINEAGE).write_bytes((model / BUNDLE_IN_MODEL / LINEAGE).read_bytes())
        save_model(bundle, renewed)
        # The weights go last, so that a rewrite that was killed is done again.
        for file in sorted(
            filter(Path.is_file, renewed.rglob("*")), key=lambda f: f.name == WEIGHTS
        ):
            os.replace(file, model / file.relative_to(renewed))
    return True


def _renamed(part: dict[str, Any]) -> dict[str, Any]:
    match part:
        case {"class": [_, name], "fields": fields}:
            return {"kind": STABLE_NAMES[name], "fields": fields}
    return part
