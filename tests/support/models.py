"""Registries and champions for tests, without training."""

import dataclasses
import os
import shutil
from importlib import metadata

import numpy as np

from egolake.core.locations import cache_dir
from egolake.training.registry.local import sqlite_uri
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import Lineage


def empty_registry(database):
    """Copies an empty MLflow database to that path. Making one takes seconds, so it is cached."""
    from egolake.training.registry.tracking import Tracking

    empty = cache_dir() / f"empty-mlflow-{metadata.version('mlflow')}.db"
    if not empty.exists():
        Tracking(sqlite_uri(database), "unused", None).models()
        shutil.copyfile(database, draft := empty.with_suffix(f".{os.getpid()}"))
        draft.replace(empty)
    shutil.copyfile(empty, database)


def promote_variant(lake, task, random):
    """Registers the champion with its weights scaled, so that every score changes, as champion."""
    registry = Registry(str(lake.root))
    champion = registry.champion(task)
    predictor = _scaled(registry.load(champion), random.uniform(0.8, 0.95))
    lineage = Lineage(**champion.model_dump(include=set(Lineage.model_fields)))
    with registry.run("variant") as run:
        registry.set_champion(registry.register(predictor, lineage, run))


def _scaled(value, factor):
    if dataclasses.is_dataclass(value):
        fields = {
            f.name: _scaled(getattr(value, f.name), factor) for f in dataclasses.fields(value)
        }
        return type(value)(**fields)
    if isinstance(value, dict):
        return {name: _scaled(item, factor) for name, item in value.items()}
    is_weights = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return value * factor if is_weights else value
