"""Redoing a step's stale units: mark them pending, replace exactly their rows, record receipts."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from egolake.core.step import Step
from egolake.lake.parquet import participant_folder
from egolake.lake.permissions import make_shared_folder
from egolake.lake.receipts import PENDING, FilesSummary
from egolake.lake.row_digests import WHOLE, Digests, combined
from egolake.lake.tables import Unit, days_by_participant
from egolake.nightly.planning.plan import Plan, Stale
from egolake.nightly.running.batches import batches
from egolake.nightly.running.engine import Engine
from egolake.nightly.running.executor import StepRun, TaskResult
from egolake.nightly.running.progress import progress
from egolake.nightly.running.table_files import FilesByParticipant, TableFiles, files_digest
from egolake.nightly.running.task_inputs import TaskInputs
from egolake.nightly.summary import Summary

Results = Mapping[Unit, Sequence[TaskResult]]
Refused = Callable[[FilesByParticipant], set[str]]
"""Given the files that a step would commit, names the participants whose files must not be."""


@dataclass
class Runner:
    """Runs a step's stale units on the engine and commits their rows."""

    table_files: TableFiles
    plan: Plan
    engine: Engine
    summary: Summary
    check_lock: Callable[[], None]

    def redo(self, job: StepRun, stale: Stale, refused: Refused | None = None) -> None:
        """If a task fails, its unit keeps its rows and its participant is left out of the run.

        `refused` is asked before the commit. It compares participants, so they form one batch.
        """
        step, inputs = job.step, self.plan.inputs
        task_inputs = TaskInputs(step, stale, self.plan, self.table_files)
        photos = {unit: self.plan.photos(unit) if wanted else 0 for unit, wanted in stale.items()}
        for name in {name for (name, _), wanted in stale.items() if wanted}:
            for table in map(self.table_files.lake.table, step.writes):
                make_shared_folder(participant_folder(table.folder, name))
        batch_photos = math.inf if refused else inputs.settings.runner.batch_photos
        with progress(step.name, len(stale), sum(photos.values())) as advance:
            for batch in batches(step, photos, batch_photos):
                results = {unit: list[TaskResult]() for unit in batch if inputs.is_in_run(unit[0])}
                tasks = [
                    task for unit in results if stale[unit] for task in task_inputs.tasks(unit)
                ]
                for result in self.engine(job, tasks, advance) if tasks else []:
                    results[result.participant_id, result.day].append(result)
                done = self._without_failures(step, results)
                if refused:
                    done = self._without_refused(step, done, refused)
                if done:
                    self._commit(step, done, stale)
                    self.summary.add(step.name, done)

    def clear(self, step: Step) -> None:
        """Removes all of the step's rows, whoever is in the run."""
        units = [
            (name, day) for name, done in self.plan.receipts.items() for day in done.done(step.name)
        ]
        self._commit(step, dict.fromkeys(units, ()), dict.fromkeys(units, PENDING))

    def clear_other_grain(self, step: Step) -> None:
        """Removes the rows that an earlier version of the step made with another grain."""
        units: list[Unit] = []
        for name in filter(self.plan.inputs.is_in_run, self.plan.receipts):
            steps = self.plan.receipts[name].steps
            grains = {"participant" if key == WHOLE else "day" for key in steps.get(step.name, ())}
            if grains - {step.grain}:
                steps[step.name] = {WHOLE: PENDING}
                units.append((name, None))
        if units:
            self._commit(step, dict.fromkeys(units, ()), dict.fromkeys(units))

    def _without_failures(self, step: Step, results: Results) -> Results:
        done = {}
        for unit, parts in results.items():
            if error := next((part.error for part in parts if part.error), None):
                where = f"{step.name} of {unit[1]}" if unit[1] else step.name
                self.plan.inputs.left_out.setdefault(unit[0], f"{where} failed. {error}")
                for table in step.writes:
                    self._discard(table, unit[0], parts)
            else:
                done[unit] = parts
        return done

    def _without_refused(self, step: Step, results: Results, refused: Refused) -> Results:
        [table] = step.writes
        names = refused(self._files_after(table, results))
        for name in names:
            self._discard(table, name, results[name, None])
        return {unit: parts for unit, parts in results.items() if unit[0] not in names}

    def _commit(self, step: Step, results: Results, fingerprints: Stale) -> None:
        lake, receipts = self.table_files.lake, self.plan.receipts
        changed = {table: self._changed(step, table, results) for table in step.writes}
        touched = [receipts[name] for name in {name for name, _ in results}]
        self.check_lock()
        lake.mark_half_updated(True)
        for table, digests in changed.items():
            for name, day in digests:
                receipts[name].record(step.name, day, PENDING)
                receipts[name].record_rows(table, day, {})
        if any(changed.values()):
            lake.receipts.save(touched)
        for table, digests in changed.items():
            wanted = self._files_after(table, {unit: results[unit] for unit in digests})
            self.table_files.replace(table, wanted)
            for name, files in wanted.items():
                receipts[name].file_digests[table] = files_digest(files)
            for (name, day), found in digests.items():
                receipts[name].record_rows(table, day, found)
        for (name, day), parts in results.items():
            receipts[name].record(step.name, day, fingerprints[name, day])
            if "files" in step.writes:
                summary = parts[0].report.files_summary if parts else None
                receipts[name].record_files(summary or FilesSummary())
        lake.receipts.save(touched)

    def _changed(self, step: Step, table: str, results: Results) -> dict[Unit, Digests]:
        """The new digests of the units whose rows differ, or that are pending."""
        changed = {}
        for (name, day), parts in results.items():
            receipts = self.plan.receipts[name]
            digests = combined(part.digests[table] for part in parts)
            if receipts.is_pending(step.name, day) or digests != receipts.digests(table, day):
                changed[name, day] = digests
            else:
                self._discard(table, name, parts)
        return changed

    def _files_after(self, table: str, results: Results) -> FilesByParticipant:
        """The files that each participant has once these units' rows are replaced."""
        files: FilesByParticipant = defaultdict(list)
        for (name, _), parts in results.items():
            files[name] += [file for part in parts for file in part.files[table]]
        stored = self.table_files.lake.table(table)
        for name, leaving in days_by_participant(results).items():
            for file in self.table_files.of(table).get(name, []):
                files[name] += stored.without(file, leaving)
        return files

    def _discard(self, table: str, participant_id: str, parts: Collection[TaskResult]) -> None:
        """Deletes files that were written but will not be committed."""
        written = {file for part in parts for file in part.files.get(table, ())}
        for file in written.difference(self.table_files.of(table).get(participant_id, ())):
            with suppress(FileNotFoundError):
                self.table_files.lake.root.fs.rm_file(file.path)
