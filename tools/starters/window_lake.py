"""Writes examples into a lake as labelled windows, as if a study had them."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, groupby
from typing import Any

import pandas as pd

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.study.labels.rows import Label, label_rows
from egolake.study.zones import local_day
from egolake.training.examples import Example

START = datetime(2025, 1, 1, 5, tzinfo=UTC)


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
