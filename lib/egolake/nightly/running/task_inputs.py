"""The files that each of a step's tasks reads. They are chosen before the step's first commit."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from egolake.core.step import Step
from egolake.lake.parquet import DataFile
from egolake.lake.tables import Unit, days_by_participant
from egolake.nightly.planning.plan import Plan
from egolake.nightly.running.batches import parts_of
from egolake.nightly.running.executor import SparkTask
from egolake.nightly.running.step_inputs import input_tables
from egolake.nightly.running.table_files import TableFiles


class TaskInputs:
    """Makes the tasks of a step's stale units."""

    def __init__(
        self, step: Step, stale: Collection[Unit], plan: Plan, table_files: TableFiles
    ) -> None:
        self._step, self._plan, self._table_files = step, plan, table_files
        pinned = plan.inputs.manual_entries.files
        self._files = {
            table: pinned[table] if table in pinned else table_files.of(table)
            for table in {*input_tables(step), *step.writes}
        }
        self._own = [table for table in step.reads if table in step.writes]
        self._earlier: dict[Unit, dict[str, list[date]]] = {}
        """For each stale day, the days whose rows of the step's own tables it may reuse."""
        if self._own and step.name not in plan.inputs.options.redo:
            for participant_id, days in days_by_participant(stale).items():
                self._find_earlier(participant_id, days)

    def tasks(self, unit: Unit) -> list[SparkTask]:
        step, inputs, (name, day) = self._step, self._plan.inputs, unit
        photos = self._plan.photos(unit)
        parts = parts_of(step, photos)
        earlier = self._earlier.get(unit, {table: [] for table in self._own})
        files = {
            table: self._files_with(table, name, earlier.get(table, [day]) if day else None)
            for table in input_tables(step)
        }
        task = SparkTask(name, day, files, photos, parts=parts)
        if day:
            task.earlier_days, task.span = earlier, self._plan.receipts[name].days[day].span
        elif parts == 1:
            task.reusable_files = {table: self._files[table].get(name, []) for table in step.writes}
        if step.reads_folder:
            task.participant = inputs.study[name]
        if "files" in step.writes:
            task.listed_files = inputs.listings[name].files
        return [replace(task, photos=(photos + at) // parts, part=at) for at in range(parts)]

    def _files_with(
        self, table: str, participant_id: str, days: Collection[date] | None
    ) -> list[DataFile]:
        files = self._files[table].get(participant_id, [])
        return files if days is None else [f for f in files if any(map(f.may_hold, days))]

    def _find_earlier(self, participant_id: str, days: list[date]) -> None:
        """Finds the days whose rows a day may reuse, as a clock correction moves photos."""
        receipts = self._plan.receipts[participant_id]
        intact = {table: [d for d in days if receipts.digests(table, d)] for table in self._own}
        sources = {day: {day} for day in days}
        first = self._own[0]
        has_photos = "photo_id" in self._table_files.lake.table(first).contract.columns
        if has_photos and intact[first] and len(days) > 1:
            read = self._table_files.reader(participant_id)
            before = read(first, ["photo_id", "day"], intact[first])
            now = read("files", ["photo_id", "day"], days)
            for _, old_day, new_day in before.merge(now, on="photo_id").to_numpy():
                sources[new_day].add(old_day)
        for day, found in sources.items():
            self._earlier[participant_id, day] = {
                table: sorted(found.intersection(intact[table])) for table in self._own
            }
