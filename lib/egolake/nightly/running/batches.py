"""Divides a step's stale units into tasks, and the tasks into batches of one commit each."""

import math
from collections.abc import Iterator, Mapping

from egolake.core.step import Step
from egolake.lake.tables import Unit

# A task takes a few seconds, whether it opens 100 photos or reads the rows of 14,000.
MAX_PHOTOS_PER_TASK = 100


def parts_of(step: Step, photos: int) -> int:
    return max(1, math.ceil(photos / step.photos_per_part)) if step.photos_per_part else 1


def batches(step: Step, photos: Mapping[Unit, int], batch_photos: float) -> Iterator[list[Unit]]:
    batch: list[Unit] = []
    weight = 0
    for unit, size in photos.items():
        batch.append(unit)
        weight += min(max(size, 1), MAX_PHOTOS_PER_TASK * parts_of(step, size))
        if weight >= batch_photos:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
