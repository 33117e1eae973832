"""What runs on an executor: read a unit's rows, run the step, stage what it returns."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from uuid import uuid4

import pandas as pd
from upath import UPath

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, read_files, stage
from egolake.lake.receipts import DayOutline

# What decides a day's signals. A file that was only touched or copied again changes none of it.
DAY_COLUMNS = ["photo_id", "path", "video_seconds", "taken_at", "utc_offset_minutes"]
DAY_COLUMNS += ["time_source", "camera", "orientation", "focal_px"]


@dataclass(frozen=True)
class StepRun:
    """What all of a step's tasks share."""

    step: Step
    photos_root: str
    staging: str
    settings: Any = None
    tools: Any = None
    model: Any = None
    model_version: int | None = None


@dataclass(frozen=True)
class Part:
    participant_id: str
    day: date | None
    inputs: dict[str, list[DataFile]]
    photos: int
    participant: Any = None
    part: int = 0
    parts: int = 1


@dataclass
class Result:
    participant_id: str
    staged: dict[str, str] = field(default_factory=dict)
    """The staged file's name, by table."""
    days: dict[date, DayOutline] = field(default_factory=dict)
    statuses: dict[str, int] = field(default_factory=dict)
    cameras: list[str] = field(default_factory=list)
    new_files: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Path and reason of each file that could not be read."""
    error: str | None = None


def run_part(job: StepRun, task: Part) -> Result:
    try:
        return _run(job, task)
    except (EgolakeError, OSError) as error:
        # Raised through Spark, the sentence would be buried in a Java stack trace.
        where = " ".join(str(name) for name in (task.participant_id, task.day) if name)
        return Result(task.participant_id, error=f"{where}: {error}")


def _run(job: StepRun, task: Part) -> Result:
    work = work_for(job, task)
    outputs = job.step.run(work)
    result = _observe(work, outputs)
    for table in job.step.writes:
        rows = outputs[table].assign(participant_id=task.participant_id)
        if len(rows):
            rows = rows.assign(day=task.day) if task.day else rows
            # A retried task may overlap its first attempt, so each attempt has its own files.
            name = f"{uuid4().hex}.parquet"
            stage(contracts()[table].conform(rows), locate(job.staging) / name)
            result.staged[table] = name
    return result


def work_for(job: StepRun, task: Part) -> Work:
    root: UPath = locate(job.staging)
    tables = {}
    for table, columns in job.step.reads.items():
        files = task.inputs.get(table, [])
        if table == "labels":
            labels = read_files(root, table, files)
            labels = labels[labels.kind.isin(job.step.kinds(job.settings))]
            tables[table] = labels[list(columns or labels.columns)].reset_index(drop=True)
        else:
            tables[table] = read_files(root, table, files, columns, task.day)
    return Work(
        participant_id=task.participant_id,
        day=task.day,
        tables=tables,
        settings=job.settings,
        tools=job.tools,
        model=job.model,
        model_version=job.model_version,
        photos_root=job.photos_root,
        participant=task.participant,
        part=task.part,
        parts=task.parts,
    )


def outline_days(files: pd.DataFrame) -> dict[date, DayOutline]:
    if files.empty:
        return {}
    accepted = contracts()["files"].conform(
        files[files.status == "accepted"].assign(participant_id="")
    )
    rows_by_day: dict[date, list[dict[str, Any]]] = {}
    for row in accepted.select(["day", *DAY_COLUMNS]).sort_by("photo_id").to_pylist():
        rows_by_day.setdefault(row["day"], []).append(row)
    return {
        day: DayOutline(digest=digest(rows), photos=len(rows)) for day, rows in rows_by_day.items()
    }


def _observe(work: Work, outputs: Frames) -> Result:
    """What the driver needs to know of the rows, so that it never reads them itself."""
    result = Result(work.participant_id)
    if (files := outputs.get("files")) is not None:
        result.days = outline_days(files)
        if len(files):
            result.statuses = dict(Counter(files.status))
            result.cameras = sorted(files.camera.dropna().unique())
            before = work.tables["files"]
            known = set(zip(before.path, before.change_token, strict=True))
            new = files[
                [file not in known for file in zip(files.path, files.change_token, strict=True)]
            ]
            rejected = new[new.status == "rejected"]
            result.new_files = len(rejected) + int((new.status == "accepted").sum())
            result.failures = [(row.path, row.reason) for row in rejected.itertuples()]
    if (photos := outputs.get("photos")) is not None:
        result.failures = [
            (row.path, row.unusable_reason)
            for row in photos.itertuples()
            if not row.is_usable and row.unusable_reason.startswith("unreadable")
        ]
    return result
