"""The results that another version of one model would give, made in memory by the real steps."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from egolake.core.step import Step, Work
from egolake.lake.contracts import contracts
from egolake.lake.parquet import as_frame
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.planning.inputs import sections_of
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import ModelVersion

Read = Callable[..., pd.DataFrame]
"""One participant's rows of a table, given its name and perhaps its columns."""


def steps_from(task: str) -> list[Step]:
    """The task's step, and those that read what it changes."""
    steps: list[Step] = []
    for step in STEPS:
        if step.model == task or any(set(done.writes) & set(step.reads) for done in steps):
            steps.append(step)
    return steps


class InMemoryRun:
    """It writes nothing and holds one participant at a time. With no version it changes nothing."""

    def __init__(self, lake: Lake, settings: Settings, version: ModelVersion | None) -> None:
        self._readers = cache(lake.readers)
        self._lake = lake
        self._steps: list[tuple[Step, dict[str, Any]]] = []
        if version is None:
            return
        registry = Registry.of(lake.root, settings)
        champions = Champions(registry, settings)
        for step in steps_from(version.task):
            section, *further = sections_of(step, settings)
            is_tried = step.model == version.task
            model, number = (
                (registry.load(version), version.version)
                if is_tried
                else champions.load(step.model)
            )
            if (model or not step.model) and (not step.enabled or step.enabled(section, *further)):
                tools = step.prepare(section, model, *further) if step.prepare else None
                given = {"settings": section, "tools": tools, "model": model}
                self._steps.append((step, given | {"model_version": number}))

    def results(self, participant_id: str) -> Read:
        made: dict[str, pd.DataFrame] = {}

        def read(table: str, columns: tuple[str, ...] | None = None) -> pd.DataFrame:
            if table not in made and (stored := self._readers(table, columns).get(participant_id)):
                return stored()
            rows = (
                made[table] if table in made else as_frame(contracts()[table].arrow.empty_table())
            )
            return rows[list(columns or rows.columns)]

        for step, given in self._steps:
            parts: dict[str, list[pa.Table]] = {table: [] for table in step.writes}
            for day, tables in _units(step, given["settings"], read):
                outputs = step.run(Work(participant_id, day, tables, **given))
                unit = {"participant_id": participant_id} | ({"day": day} if day else {})
                for table in step.writes:
                    parts[table].append(contracts()[table].conform(outputs[table].assign(**unit)))
            for table, own in parts.items():
                contract = contracts()[table]
                rows = pa.concat_tables([contract.arrow.empty_table(), *own])
                made[table] = as_frame(rows.sort_by([(key, "ascending") for key in contract.key]))
        return read


def _units(
    step: Step, section: Any, read: Read
) -> Iterator[tuple[date | None, dict[str, pd.DataFrame]]]:
    """Each unit's tables, as the runner hands them to the step."""
    whole = {}
    for table, columns in step.reads.items():
        further = [name for name in ("day", "kind") if name in contracts()[table].columns]
        rows = read(table, columns and tuple(dict.fromkeys([*columns, *further])))
        whole[table] = rows[rows["kind"].isin(step.kinds(section))] if table == "labels" else rows
    for day in sorted(set(read("photos", ("day",))["day"])) if step.grain == "day" else [None]:
        tables = {}
        for table, rows in whole.items():
            own = rows[rows["day"] == day] if day and "day" in rows else rows
            tables[table] = own[list(step.reads[table] or own.columns)].reset_index(drop=True)
        yield day, tables
