"""What runs on an executor: read a unit's rows, run the step, write the tables' files."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import cloudpickle

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.lake.contracts import Contract
from egolake.lake.parquet import DataFile, write_file
from egolake.lake.row_digests import Digests, day_digests, row_hashes
from egolake.lake.tables import Table
from egolake.nightly.running.step_inputs import file_reader, read_inputs
from egolake.nightly.running.task_report import TaskReport, report_on
from egolake.study.cameras.listing import list_files


@dataclass(frozen=True)
class StepRun:
    """The step, settings and models that all of a step's tasks share."""

    step: Step
    contracts: dict[str, Contract]
    """Of the tables that the step reads and writes."""
    tables_root: str
    work: Work
    """The part of each task's `Work` that does not depend on its unit."""

    def table(self, name: str) -> Table:
        return Table(locate(self.tables_root) / name, self.contracts[name])

    def __getstate__(self) -> dict[str, Any]:
        """Executors cannot import a study's own step, so its code is pickled by value."""
        return vars(self) | {"step": cloudpickle.dumps(self.step)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, step=pickle.loads(state["step"]))


@dataclass
class SparkTask:
    """One task: a unit of a step, or one part of a large unit."""

    participant_id: str
    day: date | None
    inputs: dict[str, list[DataFile]]
    photos: int
    part: int = 0
    parts: int = 1
    earlier_days: dict[str, list[date]] = field(default_factory=dict)
    """For a day, the days to read of the tables that the step itself writes."""
    span: tuple[datetime, datetime] | None = None
    """For a day, the times of its first and last photo. Only labels that overlap them are read."""
    reusable_files: dict[str, list[DataFile]] = field(default_factory=dict)
    """The unit's current files. A file is kept if all of its rows are in the new output."""
    participant: Any = None
    listed_files: int = 0
    """How many files the driver found in the participant's folder. Only `ingest` is told."""


@dataclass
class TaskResult:
    """The files that a task wrote and the digests of their rows, or the error that stopped it."""

    participant_id: str
    day: date | None
    files: dict[str, list[DataFile]] = field(default_factory=dict)
    digests: dict[str, Digests] = field(default_factory=dict)
    report: TaskReport = field(default_factory=TaskReport)
    error: str | None = None


def run_task(job: StepRun, task: SparkTask, is_last_try: bool = True) -> TaskResult:
    """Raises an error while Spark can try again, and returns it in the result on the last try."""
    try:
        return _run(job, task)
    except (EgolakeError, OSError) as error:
        if not is_last_try:
            raise
        return TaskResult(task.participant_id, task.day, error=str(error))


def _run(job: StepRun, task: SparkTask) -> TaskResult:
    work = _work(job, task)
    outputs = _run_if_mounted(job, task, work) if task.listed_files else job.step.run(work)
    result = TaskResult(task.participant_id, task.day, report=report_on(work, outputs))
    work = replace(work, tables={})  # Frees the inputs, which can be as large as the outputs.
    pa.default_memory_pool().release_unused()
    for table in job.step.writes:
        rows = conform_output(job.contracts[table], outputs[table], work)
        hashes = row_hashes(rows)
        result.digests[table] = day_digests(rows, hashes)
        reusable = task.reusable_files.get(table, [])
        result.files[table] = _store(job.table(table), rows, hashes, reusable)
    return result


def _run_if_mounted(job: StepRun, task: SparkTask, work: Work) -> Frames:
    """Runs `ingest`, which would take files that this executor cannot see for deleted ones.

    Listing the folder again is slow, so that is done only if files seem to be missing.
    """
    try:
        outputs = job.step.run(work)
    except EgolakeError:
        _check_mounted(job, task)
        raise
    if outputs["files"]["path"].nunique() < task.listed_files:
        _check_mounted(job, task)
    return outputs


def _check_mounted(job: StepRun, task: SparkTask) -> None:
    seen = len(list_files(job.work.photos_root, task.participant_id))
    if seen < task.listed_files:
        raise EgolakeError(
            f"An executor finds {seen:,} of the {task.listed_files:,} files that the driver does "
            f"in {job.work.photos_root}/{task.participant_id}; is it mounted on every node?"
        )


def _work(job: StepRun, task: SparkTask) -> Work:
    read = file_reader(job.table, task.inputs.__getitem__)
    tables = read_inputs(job.step, job.work.settings, read, task.day, task.span, task.earlier_days)
    return replace(
        job.work,
        participant_id=task.participant_id,
        day=task.day,
        tables=tables,
        participant=task.participant,
        analysed=set(),
        part=task.part,
        parts=task.parts,
    )


def conform_output(contract: Contract, rows: pd.DataFrame, work: Work) -> pa.Table:
    """A step's rows as they are stored, with the unit's participant and day filled in."""
    rows = rows.assign(participant_id=work.participant_id)
    return contract.conform(rows.assign(day=work.day) if work.day else rows)


def _store(
    table: Table, rows: pa.Table, hashes: np.ndarray, reusable_files: Sequence[DataFile]
) -> list[DataFile]:
    """Writes only the rows that no kept file has, so that one new day costs one day's rows."""
    files, is_new = [], np.ones(len(rows), bool)
    reusable_files = [file for file in reusable_files if file.rows]
    held = row_hashes(table.scan(reusable_files))
    positions = pc.index_in(held, pa.array(hashes)).fill_null(-1).to_numpy()
    ends = np.cumsum([file.rows or 0 for file in reusable_files], dtype=int)
    for file, own in zip(reusable_files, np.split(positions, ends)[:-1], strict=True):
        if own.min() >= 0 and is_new[own].all() and len(np.unique(own)) == len(own):
            files.append(file)
            is_new[own] = False
    if is_new.any():
        new_rows = rows if is_new.all() else rows.filter(is_new)
        files.append(write_file(table.folder, table.contract, new_rows))
    return files
