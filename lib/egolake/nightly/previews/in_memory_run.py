"""The results that another version of one model would give, made in memory by the real steps."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from egolake.core.step import Step, Work
from egolake.lake.contracts import contracts
from egolake.lake.parquet import as_frame
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.running.executor import conform_output
from egolake.nightly.running.step_inputs import Reader, frame_reader, read_inputs
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import ModelVersion


def steps_from(task: str) -> list[Step]:
    """The task's step, and the later steps that depend on it."""
    steps: list[Step] = []
    for step in STEPS:
        is_own = step.model == task or (step.optional_models and task not in TASKS)
        if is_own or any(set(done.writes) & set(step.reads) for done in steps):
            steps.append(step)
    return steps


class InMemoryRun:
    """Runs the steps that a model version affects, for one participant at a time.

    It writes nothing. Without a version it gives the lake's own results.
    """

    def __init__(self, lake: Lake, settings: Settings, version: ModelVersion | None) -> None:
        self._table_files = TableFiles(lake)
        self._steps: list[tuple[Step, Work]] = []
        if version:
            champions = Champions(Registry.of(lake.root, settings), settings, version)
            self._steps = [
                (step, champions.prepare(step))
                for step in steps_from(version.task)
                if step.is_enabled(settings) and step.model in (None, *champions.identities())
            ]

    def results(self, participant_id: str) -> Reader:
        made: dict[str, pd.DataFrame] = {}
        read = frame_reader(made, self._table_files.reader(participant_id))
        times = read("photos", ("day", "taken_at")).groupby("day").taken_at
        days = {day: (own.min(), own.max()) for day, own in times}
        for step, shared in self._steps:
            parts = {table: [contracts()[table].arrow.empty_table()] for table in step.writes}
            for day in days if step.grain == "day" else [None]:
                tables = read_inputs(step, shared.settings, read, day, days.get(day))
                work = replace(shared, participant_id=participant_id, day=day, tables=tables)
                outputs = step.run(work)
                for table, own in parts.items():
                    own.append(conform_output(contracts()[table], outputs[table], work))
            for table, own in parts.items():
                made[table] = as_frame(pa.concat_tables(own).sort_by(contracts()[table].sort_keys))
        return read
