"""Trains a starter as a study would train its own: Delta windows, Petastorm and MLflow."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.study.labels.rows import Label, label_rows
from egolake.study.zones import local_day
from egolake.training.configurations import find_configuration
from egolake.training.examples import Example
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import Lineage, write_bundle
from egolake.training.scoring import Evaluation
from egolake.training.task import Source
from egolake.training.train import train

START = datetime(2025, 1, 1, 5, tzinfo=UTC)


def publish(
    task_name: str, examples: Iterable[Example], roles: Collection[str], out: Path
) -> Evaluation:
    """Writes the weights and lineage to `out`. `roles` are the extractors that made the data."""
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    task = find_task(task_name)
    with tempfile.TemporaryDirectory() as folder:
        lake = Lake.create(folder)
        write_windows(lake, task_name, examples)
        registry = Registry(folder)
        source = Source(lake, Settings())
        trained = train(task, source, *find_configuration(task, "starter"), registry=registry)
        made = trained.version
        # The staged wearers are nobody's participants, and their lake is about to go.
        lineage = Lineage.model_validate(
            made.model_dump(include=set(Lineage.model_fields) - {"table_versions"})
            | {"participants": (), "held_out": (), "is_starter": True}
            | {"extractors": {role: made.extractors[role] for role in roles}}
        )
        write_bundle(out, registry.load(made), lineage)
    return trained.evaluation


def write_windows(lake: Lake, task_name: str, examples: Iterable[Example]) -> None:
    """Each example becomes a window, its photos and a label. A participant's come together."""
    table = "track_windows" if task_name == "detection" else "event_windows"
    for participant_id, own in groupby(examples, lambda example: example.participant_id):
        windows, photos, labels = zip(*_staged(task_name, own), strict=True)
        lake.replace(table, [participant_id], pd.DataFrame(windows))
        lake.replace("photos", [participant_id], pd.DataFrame(chain.from_iterable(photos)))
        lake.add("labels", label_rows(labels, "staged"))


def _staged(task_name: str, examples: Iterable[Example]) -> Iterator[tuple[dict, list, Label]]:
    task: Any = find_task(task_name)
    taken = 0
    for number, example in enumerate(examples):
        length = len(next(iter(example.features.values())))
        times = [START + timedelta(seconds=taken + step) for step in range(length)]
        taken += length
        day = local_day(times[0])
        unit = {"participant_id": example.participant_id, "day": day}
        name = f"{example.participant_id}-{number:06d}"
        photo_ids = [f"{name}-{step}" for step in range(length)]
        window = {
            **unit,
            "window_id": name,
            "started_at": times[0],
            "ended_at": times[-1],
            "photo_ids": photo_ids,
            **({"track_id": name, "face_ids": photo_ids} if task_name == "detection" else {}),
            **({"event_id": name} if task_name == "category" else {}),
            **{column: values.ravel() for column, values in example.features.items()},
        }
        plain = {"utc_offset_minutes": 0, "orientation": 1, "is_usable": True}
        staged = {"path": "staged", "time_source": "staged", "camera": "staged"}
        photos = [
            {**unit, **plain, **staged, "photo_id": photo_id, "taken_at": time}
            for photo_id, time in zip(photo_ids, times, strict=True)
        ]
        value = task.class_names[example.label]
        yield (
            window,
            photos,
            Label(example.participant_id, task.label_kind, value, times[0], times[-1]),
        )
