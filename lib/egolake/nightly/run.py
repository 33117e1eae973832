"""The nightly job: brings a lake up to date with a photo folder."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import pandas as pd

from egolake import __version__
from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Step
from egolake.lake.store import Lake, Location
from egolake.nightly.champions import Champions
from egolake.nightly.checks import privacy
from egolake.nightly.checks.audit import audit
from egolake.nightly.checks.losses import accept_losses, check_entries, find_losses, manual_tables
from egolake.nightly.extensions import Extensions
from egolake.nightly.migrations import open_lake
from egolake.nightly.migrations.format_3 import drop_outdated_tables
from egolake.nightly.planning.guards import (
    check_chosen,
    check_lake_outside_photos,
    check_still_held,
    skip_missing_folders,
)
from egolake.nightly.planning.inputs import Inputs, participant_records
from egolake.nightly.planning.plan import Plan
from egolake.nightly.running.engine import Engine, run_on_spark
from egolake.nightly.running.executor import StepRun
from egolake.nightly.running.history import last_versions, recorded
from egolake.nightly.running.notes import following_notes, notes_on, unapplied_corrections
from egolake.nightly.running.runner import Runner
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.nightly.summary import Summary, left_out_sentences, some
from egolake.study.following import anchored_tables, follow_photos
from egolake.study.load import load_study, participant_rows
from egolake.training.registry.models import Registry


@dataclass(frozen=True)
class Options:
    allow_emptied: bool = False
    accept_losses: bool = False
    redo: Collection[str] = ()
    participants: Collection[str] = ()


def run_nightly(
    photos: Location,
    lake: Lake | Location,
    settings: Settings,
    engine: Engine = run_on_spark,
    summary: Summary | None = None,
    **chosen: Any,
) -> Summary:
    """Raises after doing all it can, if any participant is left undone or any entry is lost.

    `chosen` are Options. A caller that wants to know what a failed run did passes a summary.
    """
    photos_root, options = locate(photos), Options(**chosen)
    lake = lake if isinstance(lake, Lake) else Lake(lake)
    check_lake_outside_photos(photos_root, lake.root)
    read_study = cache(partial(load_study, str(photos_root), settings.ingest))
    if not lake.exists():
        read_study()  # A mistyped folder must leave no lake.
    elif open_lake(lake.root).has_earlier_results():
        drop_outdated_tables(lake)
    lake = Lake.create(lake.root)
    summary = summary or Summary()
    summary.versions["egolake"] = __version__
    with lake.lock() as check_lock, recorded(lake, summary, settings):
        privacy.on_locking(lake)
        extensions = Extensions.of(settings)
        inputs = Inputs(
            str(photos_root), settings, read_study(), lake.withdrawn(), options.participants
        )
        plan = Plan(extensions.steps, inputs, lake.receipts.load(), redo=options.redo)
        check_chosen(lake, plan)
        extensions.install(lake, plan.receipts)
        _Night(Runner(TableFiles(lake), plan, engine, summary, check_lock), options).run()
    return summary


class _Night:
    def __init__(self, runner: Runner, options: Options) -> None:
        self.runner, self.options = runner, options
        self.lake, self.plan, self.summary = runner.table_files.lake, runner.plan, runner.summary
        self.inputs, self.receipts = self.plan.inputs, self.plan.receipts

    def run(self) -> None:
        lake, inputs, summary = self.lake, self.inputs, self.summary
        losses = self._check_lake()
        afresh = self.options.allow_emptied and self.options.accept_losses
        care = privacy.PrivacyChecks(lake, inputs, self.receipts, without_entries=afresh)
        care.before_steps()
        _store_study(lake, inputs)
        inputs.manual_entries.pin(lake, manual_tables(self.plan.steps))
        anchored = [table for table in anchored_tables() if table not in losses]
        self._follow_photos(anchored)
        inputs.manual_entries.pin(lake, ["exclusions"])
        registry = Registry.of(lake.root, inputs.settings)
        registry.ensure_starters()
        champions = Champions(registry, inputs.settings)
        self.plan.models = champions.identities()
        summary.versions |= champions.versions()

        first, *later = self.plan.steps

        def ingest_again() -> None:
            inputs.manual_entries.pin(lake, ["exclusions"])
            self._redo([first], champions)

        self._redo([first], champions)
        inputs.left_out |= care.after_ingest(ingest_again)
        self.runner.table_files.forget("files")
        self._follow_photos(anchored)
        self._redo(later, champions)

        lake.note_inputs(inputs.photos_root, inputs.settings)
        unfinished = [name for name in self.receipts if not inputs.is_in_run(name)]
        summary.notes += care.after_steps(unfinished)
        behind = self.plan.behind()
        self._record_inputs()
        lake.mark_half_updated(bool(behind or losses))
        summary.notes += champions.notes(last_versions(lake)) + notes_on(self.plan)
        summary.notes += unapplied_corrections(self.runner.table_files, inputs)
        if behind:
            summary.notes.append(f"The lake is half-updated until a run finishes {some(behind)}.")
        if problems := [*left_out_sentences(inputs.left_out), *losses.values()]:
            raise EgolakeError(" ".join(problems))

    def _record_inputs(self) -> None:
        changed = []
        for name in filter(self.inputs.is_in_run, self.receipts):
            if self.receipts[name].inputs != (used := self.inputs.digests(name)):
                self.receipts[name].inputs = used
                changed.append(self.receipts[name])
        self.lake.receipts.save(changed)

    def _check_lake(self) -> dict[str, str]:
        """Returns the losses that no run can mend."""
        lake, inputs, options = self.lake, self.inputs, self.options
        losses = check_entries(lake, self.plan.steps, options.accept_losses)
        accept_losses(lake, find_losses(lake, ["participants"]))
        self.summary.notes += audit(
            self.runner.table_files, self.plan.steps, self.receipts, repair=True
        )
        self.summary.is_first = not any(done.days for done in self.receipts.values())
        skip_missing_folders(inputs, self.receipts, options.allow_emptied)
        check_still_held(lake, inputs, self.receipts, options.allow_emptied)
        return losses

    def _redo(self, steps: Sequence[Step], champions: Champions) -> None:
        for step in steps:
            self.runner.clear_other_grain(step)
            if stale := self.plan.stale(step):
                started = time.perf_counter()
                job = self._job(step, champions, has_work=any(stale.values()))
                if step.unmixed:
                    self._keep_unmixed(step, step.unmixed)
                self.runner.redo(job, stale)
                self.summary.step_seconds[step.name] = time.perf_counter() - started

    def _job(self, step: Step, champions: Champions, has_work: bool) -> StepRun:
        section, *further = self.inputs.sections(step)
        model, version = champions.load(step.model) if has_work else (None, None)
        return StepRun(
            step,
            {table: self.lake.table(table).contract for table in (*step.reads, *step.writes)},
            str(self.lake.root / "tables"),
            self.inputs.photos_root,
            section,
            step.prepare(section, model, *further) if step.prepare and has_work else None,
            model,
            version,
            self.options.allow_emptied,
        )

    def _keep_unmixed(self, step: Step, role: str) -> None:
        """The old rows go first, so that not even a crash leaves two models' side by side."""
        chosen = self.inputs.settings.extractors()[role]
        if self.lake.extractors().get(role, chosen) != chosen:
            self.runner.clear(step)
        self.lake.note_inputs(self.inputs.photos_root, self.inputs.settings)

    def _follow_photos(self, tables: Collection[str]) -> None:
        """For those whose photos or entries have changed since this was last done."""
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
