"""Redoing a step's stale units: mark them pending, replace exactly their rows, record receipts."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.core.step import Step
from egolake.lake.documents import remove_folder
from egolake.lake.parquet import DataFile, read_staged
from egolake.lake.receipts import PENDING
from egolake.lake.store import Lake
from egolake.lake.tables import Unit
from egolake.nightly.engine import Engine
from egolake.nightly.parts import Part, Result, StepRun
from egolake.nightly.plan import Plan
from egolake.nightly.summary import Summary
from egolake.study import ingest
from egolake.vision import signals

# Bounds the length of a commit's predicate.
BATCH_UNITS = 1000


@dataclass
class Runner:
    lake: Lake
    plan: Plan
    engine: Engine
    summary: Summary
    check_lock: Callable[[], None]

    def redo(self, job: StepRun, stale: Mapping[Unit, str | None]) -> None:
        step = job.step
        files = self._input_files(step)
        total = sum(self.plan.photos(unit) for unit, wanted in stale.items() if wanted)
        with tqdm(desc=step.name, total=total, unit=" photos", disable=None, leave=False) as bar:
            for batch in self._batches(stale):
                tasks = [t for unit in batch if stale[unit] for t in self._tasks(step, unit, files)]
                staging = self.lake.scratch("staging")
                try:
                    results = self.engine(job, tasks, bar.update) if tasks else []
                    if error := next((result.error for result in results if result.error), None):
                        raise EgolakeError(error)
                    self._commit(step, {unit: stale[unit] for unit in batch}, results)
                finally:
                    remove_folder(staging)

    def clear(self, step: Step, units: Collection[Unit]) -> None:
        for batch in self._batches(units):
            self._replace(step, batch, [])

    def _replace(self, step: Step, units: Collection[Unit], results: Sequence[Result]) -> None:
        self.check_lock()
        self.lake.mark_half_updated(True)
        self._record(step, dict.fromkeys(units, PENDING))
        staging = self.lake.scratch("staging")
        for table in step.writes:
            staged = [
                staging / result.staged[table] for result in results if table in result.staged
            ]
            self.lake.table(table).replace(units, read_staged(table, staged))

    def _commit(
        self, step: Step, units: Mapping[Unit, str | None], results: Sequence[Result]
    ) -> None:
        self._replace(step, units, results)
        if step is ingest.STEP:
            found = {result.participant_id: result for result in results}
            for participant_id, _ in units:
                result = found.get(participant_id, Result(participant_id))
                receipts = self.plan.receipts[participant_id]
                receipts.days, receipts.statuses = result.days, result.statuses
                receipts.cameras = result.cameras
        self._record(step, units)
        self._count(step, units, results)

    def _record(self, step: Step, units: Mapping[Unit, str | None]) -> None:
        receipts = self.plan.receipts
        for (participant_id, day), fingerprint in units.items():
            receipts[participant_id].record(step.name, day, fingerprint)
        self.lake.receipts.save(receipts[name] for name in {name for name, _ in units})

    def _count(self, step: Step, units: Collection[Unit], results: Sequence[Result]) -> None:
        summary = self.summary
        summary.step_units[step.name] = summary.step_units.get(step.name, 0) + len(units)
        summary.participants |= {participant_id for participant_id, _ in units}
        summary.days |= {(participant_id, day) for participant_id, day in units if day}
        if step is signals.STEP:
            summary.photos += sum(map(self.plan.photos, units))
        for result in results:
            summary.new_files += result.new_files
            summary.failures += result.failures

    def _batches(self, units: Collection[Unit]) -> Iterator[list[Unit]]:
        batch: list[Unit] = []
        photos = 0
        for unit in units:
            batch.append(unit)
            photos += self.plan.photos(unit)
            if photos >= self.plan.inputs.settings.runner.batch_photos or len(batch) >= BATCH_UNITS:
                yield batch
                batch, photos = [], 0
        if batch:
            yield batch

    def _input_files(self, step: Step) -> dict[tuple[str, str | None], list[DataFile]]:
        found = defaultdict(list)
        pinned = self.plan.inputs.entered_files
        for table in step.reads:
            for file in pinned[table] if table in pinned else self.lake.table(table).files():
                found[table, file.participant_id].append(file)
        return found

    def _tasks(
        self, step: Step, unit: Unit, files: Mapping[tuple[str, str | None], list[DataFile]]
    ) -> list[Part]:
        participant_id, day = unit
        inputs = {
            table: [file for file in files[table, participant_id] if file.may_hold(day)]
            for table in step.reads
        }
        photos = self.plan.photos(unit)
        parts = max(1, math.ceil(photos / step.photos_per_part)) if step.photos_per_part else 1
        participant = self.plan.inputs.study[participant_id] if step is ingest.STEP else None
        return [
            Part(participant_id, day, inputs, (photos + part) // parts, participant, part, parts)
            for part in range(parts)
        ]
