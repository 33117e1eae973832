"""The files that each of a step's tasks reads. They are chosen before the step's first commit."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from egolake.core.step import Step
from egolake.lake.parquet import DataFile
from egolake.lake.tables import Unit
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
        if self._own and step.name not in plan.inputs.options.redo:
            days: dict[str, list[date]] = defaultdict(list)
            for participant_id, day in stale:
                days[participant_id] += [day] if day else []
            for participant_id, own_days in days.items():
                self._find_earlier(participant_id, own_days)

    def tasks(self, unit: Unit) -> list[SparkTask]:
        step, (participant_id, day) = self._step, unit
        photos = self._plan.photos(unit)
        parts = parts_of(step, photos)
        earlier = {table: list[date]() for table in self._own} | self._earlier.get(unit, {})
        given: dict[str, Any] = {
            "inputs": {
                table: self._files_with(
                    table, participant_id, earlier.get(table, [day]) if day else None
                )
                for table in input_tables(step)
            }
        }
        if day:
            span = self._plan.receipts[participant_id].days[day].span
            given |= {"earlier_days": earlier, "span": span}
        elif parts == 1:
            given["reusable_files"] = {
                t: self._files_with(t, participant_id, None) for t in step.writes
            }
        if step.reads_folder:
            given["participant"] = self._plan.inputs.study[participant_id]
        if "files" in step.writes:
            given["listed_files"] = self._plan.inputs.listings[participant_id].files
        return [
            SparkTask(
                participant_id, day, photos=(photos + at) // parts, part=at, parts=parts, **given
            )
            for at in range(parts)
        ]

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
            for day, left in before.merge(now, on="photo_id")[["day_y", "day_x"]].to_numpy():
                sources[day].add(left)
        for day, found in sources.items():
            self._earlier[participant_id, day] = {
                table: sorted(found.intersection(intact[table])) for table in self._own
            }
