"""The nightly job: brings a lake up to date with a photo folder."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pandas as pd

from egolake import __version__
from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Step, Work
from egolake.lake.erasure import finish_erasures
from egolake.lake.retention import purge_history
from egolake.lake.state import read_state
from egolake.lake.store import Lake, Location
from egolake.nightly.champions import Champions
from egolake.nightly.checks.audit import audit
from egolake.nightly.checks.duplicate_photos import OwnershipCheck
from egolake.nightly.checks.losses import accept_losses, check_entries, find_losses, manual_tables
from egolake.nightly.extensions import Extensions
from egolake.nightly.migrations import awaits_first_run, open_lake
from egolake.nightly.migrations.format_3 import drop_outdated_tables
from egolake.nightly.migrations.saved_models import migrate_registry
from egolake.nightly.planning.guards import (
    check_lake_outside_photos,
    check_still_held,
    skip_missing_folders,
    start_plan,
)
from egolake.nightly.planning.inputs import Inputs, Options, participant_records
from egolake.nightly.running.engine import Engine, run_on_spark
from egolake.nightly.running.executor import StepRun
from egolake.nightly.running.history import last_versions, recording_run
from egolake.nightly.running.notes import (
    file_notes,
    following_notes,
    results_of,
    unapplied_corrections,
)
from egolake.nightly.running.runner import Refused, Runner
from egolake.nightly.running.step_inputs import input_tables
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.nightly.summary import MAX_SHOWN, Summary, first_few, left_out_sentences
from egolake.study.following import anchored_tables, follow_photos
from egolake.study.load import load_study, participant_rows
from egolake.training.registry.models import Registry


def run_nightly(
    photos: Location,
    lake: Lake | Location,
    settings: Settings,
    engine: Engine = run_on_spark,
    summary: Summary | None = None,
    **chosen: Any,
) -> Summary:
    """Does all it can, and then raises if a participant was left out or an entry is lost.

    `chosen` are Options. A caller that wants to know what a failed run did passes a summary.
    """
    photos_root, options = locate(photos), Options(**chosen)
    lake = lake if isinstance(lake, Lake) else Lake(lake)
    check_lake_outside_photos(photos_root, lake.root)
    read_study = cache(partial(load_study, str(photos_root), settings.ingest))
    if not lake.exists():
        read_study()  # A mistyped folder must leave no lake.
    elif awaits_first_run(open_lake(lake.root)):
        drop_outdated_tables(lake)
    lake = Lake.create(lake.root)
    summary = summary or Summary()
    summary.versions["egolake"] = __version__
    with lake.lock() as check_lock, recording_run(lake, summary, settings):
        finish_erasures(lake)
        extensions = Extensions.of(settings)
        plan = start_plan(str(photos_root), lake, settings, extensions.steps, read_study(), options)
        extensions.install(lake, plan.receipts)
        _Run(Runner(TableFiles(lake), plan, engine, summary, check_lock)).run()
    return summary


class _Run:
    """One run, from the checks of the lake to the summary. The caller holds the lock."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.lake, self.plan, self.summary = runner.table_files.lake, runner.plan, runner.summary
        self.inputs, self.receipts = self.plan.inputs, self.plan.receipts

    def run(self) -> None:
        lake, inputs, summary = self.lake, self.inputs, self.summary
        losses = self._check_lake()
        if not lake.has_run():
            lake.record_inputs(inputs.photos_root, inputs.settings)
        _store_study(lake, inputs)
        inputs.manual_entries.pin(lake, manual_tables(self.plan.steps))
        anchored = [table for table in anchored_tables() if table not in losses]
        self._follow_photos(anchored)
        registry = Registry.of(lake.root, inputs.settings)
        # The upgrade may not have reached the registry, and a new lake may be given an old one.
        if awaits_first_run(lake) or not read_state(lake.root).has_models:
            migrate_registry(registry)
        registry.ensure_starters(has_lock=True)
        champions = Champions(registry, inputs.settings)
        self.plan.models = champions.identities()
        summary.versions |= champions.versions()

        self._ingest(champions)
        self._follow_photos(anchored)
        for step in self.plan.steps[1:]:
            self._redo(step, champions)

        lake.record_inputs(inputs.photos_root, inputs.settings)
        self._purge_history()
        behind = self.plan.behind()
        self._record_inputs()
        lake.mark_half_updated(bool(behind or losses))
        summary.notes += champions.notes(last_versions(lake)) + file_notes(self.plan)
        summary.notes += unapplied_corrections(self.runner.table_files, inputs)
        summary.found = results_of(self.runner.table_files, summary.days)
        if behind:
            summary.notes.append(
                f"The lake is half-updated until a run finishes {first_few(behind)}."
            )
        if problems := [*left_out_sentences(inputs.left_out), *losses.values()]:
            raise EgolakeError(" ".join(problems))

    def _ingest(self, champions: Champions) -> None:
        """Runs the first step, and commits no folder that has another participant's photos."""
        check = OwnershipCheck(self.runner.table_files, self.plan)
        check.check_names()
        is_due = True
        while is_due:
            self.inputs.manual_entries.pin(self.lake, ["exclusions"])
            check.has_added_exclusions = False
            self._redo(self.plan.steps[0], champions, check.refused)
            is_due = check.has_added_exclusions
        self.summary.notes += check.notes[:MAX_SHOWN]

    def _purge_history(self) -> None:
        """Deletes the earlier versions that hold photos which are no longer analysed."""
        due = {name: own for name, own in self.receipts.items() if own.must_purge_history}
        if not due:
            return
        purged: set[str] = set()
        for table in (table for step in self.plan.steps for table in step.writes):
            purged |= purge_history(self.lake.table(table), due)
        purge_history(self.lake.table("participants"), due)
        for name, own in due.items():
            own.must_purge_history = not self.inputs.is_in_run(name)
        self.lake.receipts.save(due.values())
        if purged:
            self.summary.notes.append(
                f"Deleted the earlier versions of the results of {first_few(sorted(purged))}, "
                "since they held photos that are no longer analysed."
            )

    def _record_inputs(self) -> None:
        changed = []
        for name in filter(self.inputs.is_in_run, self.receipts):
            own, used = self.receipts[name], self.inputs.digests(name)
            if own.inputs != used or own.shares_photos_with:
                own.inputs, own.shares_photos_with = used, []
                changed.append(own)
        self.lake.receipts.save(changed)

    def _check_lake(self) -> dict[str, str]:
        """Returns the losses that no run can repair."""
        lake, inputs = self.lake, self.inputs
        losses = check_entries(lake, self.plan.steps, inputs.options.accept_losses)
        accept_losses(lake, find_losses(lake, ["participants"]))
        self.summary.notes += audit(
            self.runner.table_files, self.plan.steps, self.receipts, repair=True
        )
        self.summary.is_first = not any(done.days for done in self.receipts.values())
        skip_missing_folders(inputs, self.receipts)
        check_still_held(lake, inputs, self.receipts)
        return losses

    def _redo(self, step: Step, champions: Champions, refused: Refused | None = None) -> None:
        self.runner.clear_other_grain(step)
        if stale := self.plan.stale(step):
            started = time.perf_counter()
            job = self._job(step, champions, has_work=any(stale.values()))
            if step.unmixed:
                self._clear_other_models_rows(step, step.unmixed)
            self.runner.redo(job, stale, refused)
            self.summary.step_seconds[step.name] = time.perf_counter() - started

    def _job(self, step: Step, champions: Champions, has_work: bool) -> StepRun:
        """A step whose stale units are only to be removed needs no model."""
        work = replace(
            champions.prepare(step) if has_work else Work(""),
            photos_root=self.inputs.photos_root,
            allow_emptied=self.inputs.options.allow_emptied,
        )
        tables = {*input_tables(step), *step.writes}
        contracts = {table: self.lake.table(table).contract for table in tables}
        return StepRun(step, contracts, str(self.lake.root / "tables"), work)

    def _clear_other_models_rows(self, step: Step, role: str) -> None:
        """Removes the old rows first, so that even a crash cannot mix two models' outputs."""
        chosen = self.inputs.settings.extractors()[role]
        if self.lake.extractors().get(role, chosen) != chosen:
            self.runner.clear(step)
        self.lake.record_inputs(self.inputs.photos_root, self.inputs.settings)

    def _follow_photos(self, tables: Collection[str]) -> None:
        """Moves entries with their photos, where either has changed since this was last done."""
        entries, notes = self.inputs.manual_entries, self.summary.notes

        def state(name: str) -> str:
            entered = [entries.digest(table, name) for table in tables]
            return digest(self.receipts[name].rows.get("files"), entered)

        with_entries = {name for table in tables for name in entries.files[table]}
        in_run = list(filter(self.inputs.is_in_run, with_entries & self.receipts.keys()))
        # Entries that coders make meanwhile come in when a table is pinned again, hence the loop.
        while changed := [name for name in in_run if self.receipts[name].anchored != state(name)]:
            followed = follow_photos(self.lake, changed, tables)
            for name in changed:
                self.receipts[name].anchored = state(name)
            self.lake.receipts.save(self.receipts[name] for name in changed)
            # An exclusion entered since ingest began must not look as if it had been applied.
            entries.pin(self.lake, followed.tables - {"exclusions"})
            notes += following_notes(followed)


def _store_study(lake: Lake, inputs: Inputs) -> None:
    """Copies participants.csv and exclusions.csv into their tables, where they have changed."""
    lake.add("exclusions", inputs.exclusions(lake.read("exclusions")))
    stored = lake.read("participants")
    doubled = set(stored.participant_id[stored.participant_id.duplicated()])
    old, new = participant_records(stored), participant_records(participant_rows(inputs.study))
    for name in old:
        # Their zone and hold must go on describing their results, but a study's own columns, such
        # as the arm, change for everyone at once.
        if not inputs.is_in_run(name):
            own_columns = ("attributes", "headings") if name in new else ()
            new[name] = old[name] | {column: new[name][column] for column in own_columns}
    changed = [
        name
        for name in old.keys() | new.keys()
        if old.get(name) != new.get(name) or name in doubled
    ]
    lake.replace(
        "participants", changed, pd.DataFrame(new[name] for name in changed if name in new)
    )
