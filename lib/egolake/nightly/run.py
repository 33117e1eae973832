"""The nightly job: brings a lake up to date with a photo folder."""

import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import pandas as pd

from egolake import __version__
from egolake.core.locations import locate
from egolake.core.step import Step
from egolake.lake.contracts import contracts
from egolake.lake.documents import remove_folder
from egolake.lake.erasure import finish_erasures
from egolake.lake.store import Lake, Location
from egolake.lake.tables import Unit
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.engine import Engine, run_on_spark
from egolake.nightly.guards import check_apart, check_nothing_vanished, check_still_held
from egolake.nightly.history import last_versions, recorded
from egolake.nightly.inputs import Inputs
from egolake.nightly.notes import notes_on
from egolake.nightly.parts import StepRun
from egolake.nightly.plan import Plan
from egolake.nightly.runner import Runner
from egolake.nightly.settings import Settings
from egolake.nightly.summary import Summary, count
from egolake.study import ingest
from egolake.study.labels.anchors import follow_photos
from egolake.study.load import load_study, participant_rows
from egolake.training.registry.models import Registry
from egolake.vision import signals


def run_nightly(
    photos: Location,
    lake: Lake | Location,
    settings: Settings,
    engine: Engine = run_on_spark,
    allow_emptied: bool = False,
) -> Summary:
    photos_root = locate(photos)
    lake = lake if isinstance(lake, Lake) else Lake(lake)
    check_apart(photos_root, lake.root)
    read_study = cache(partial(load_study, str(photos_root), settings.ingest))
    if not lake.exists():
        read_study()  # A mistyped folder must leave no lake.
    lake = Lake.create(lake.root)
    summary = Summary(versions={"egolake": __version__})
    with lake.lock() as check_lock, recorded(lake, summary):
        finish_erasures(lake)
        remove_folder(lake.scratch("staging"))
        inputs = Inputs(str(photos_root), settings, read_study(), lake.withdrawn())
        receipts = lake.receipts.load()
        summary.is_first = not any(done.days for done in receipts.values())
        check_nothing_vanished(inputs, receipts, allow_emptied)
        check_still_held(lake, inputs, receipts, allow_emptied)
        _store_study(lake, inputs)
        inputs.pin_entered(lake)
        registry = Registry.of(lake.root, settings)
        registry.ensure_starters()
        champions = Champions(registry, settings)
        summary.versions |= champions.versions()
        runner = Runner(
            lake, Plan(inputs, receipts, champions.identities()), engine, summary, check_lock
        )
        for step in STEPS:
            if stale := runner.plan.stale(step):
                started = time.perf_counter()
                _redo(runner, champions, step, stale)
                summary.step_seconds[step.name] = time.perf_counter() - started
            # Also after a run that crashed between its ingest and here.
            if step is ingest.STEP and lake.is_half_updated():
                summary.notes += _move_labels(lake, inputs)
        lake.note_inputs(inputs.photos_root, settings)
        lake.mark_half_updated(False)
        summary.notes += champions.notes(last_versions(lake)) + notes_on(runner.plan)
    return summary


def _redo(
    runner: Runner, champions: Champions, step: Step, stale: Mapping[Unit, str | None]
) -> None:
    lake, inputs = runner.lake, runner.plan.inputs
    section, model, version, tools = inputs.section(step), None, None, None
    if any(stale.values()):
        model, version = champions.load(step.model)
        tools = step.prepare(section, model, *inputs.further(step)) if step.prepare else None
    if step is signals.STEP:
        identity = inputs.settings.vision.extractors()["identity"]
        if lake.extractors().get("identity", identity) != identity:
            # The old embeddings go first, so that not even a crash leaves two models' side by side.
            runner.clear(step, stale)
        lake.note_inputs(inputs.photos_root, inputs.settings)
    staging = str(lake.scratch("staging"))
    runner.redo(StepRun(step, inputs.photos_root, staging, section, tools, model, version), stale)


def _move_labels(lake: Lake, inputs: Inputs) -> list[str]:
    if not (moved := follow_photos(lake)):
        return []
    inputs.pin_entered(lake, ["labels"])
    return [f"Moved {count(moved, 'label')} with photos whose times were corrected."]


def _store_study(lake: Lake, inputs: Inputs) -> None:
    """Copies participants.csv and exclusions.csv into their tables, where they have changed."""
    lake.add("exclusions", inputs.exclusions(lake.read("exclusions")))

    def by_participant(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
        stored = contracts()["participants"].conform(rows).to_pylist()
        return {row["participant_id"]: row for row in stored}

    old, new = map(by_participant, (lake.read("participants"), participant_rows(inputs.study)))
    changed = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
    lake.replace(
        "participants", changed, pd.DataFrame(new[name] for name in changed if name in new)
    )
