"""Migrations from format 2 to format 3."""

from collections.abc import Callable

import pandas as pd

from egolake.lake.contracts import contracts
from egolake.lake.evolution import difference
from egolake.lake.receipts import LAST_CORRECTION
from egolake.lake.row_digests import row_hashes
from egolake.lake.state import read_state, update_state
from egolake.lake.storage import (
    documents_in,
    names_in,
    read_json,
    remove_folder,
    write_document,
    write_json,
)
from egolake.lake.store import Lake
from egolake.lifestyle import totals
from egolake.nightly.catalogue import STEPS
from egolake.nightly.checks.audit import trust_stored_rows
from egolake.nightly.extensions import drop_table
from egolake.nightly.migrations.new_tables import fill_tables
from egolake.nightly.running.history import SUCCESSFUL, past_runs
from egolake.nightly.running.step_inputs import input_tables, read_inputs
from egolake.nightly.running.table_files import TableFiles
from egolake.study.following import without_bookkeeping

REMOVED_SETTINGS = [("summary", "absence_minutes")]
OLD_DEFAULTS: dict[tuple[str, str], object] = {
    ("ingest", "timezone"): "UTC",
    ("cohesion", "keypoints"): "keypointrcnn_resnet50_fpn",
}
"""Defaults that have changed. Every setting was stored, so an old default would hold for ever."""


def update_settings(lake: Lake) -> None:
    path = lake.root / "inputs.json"
    if inputs := read_json(path):
        settings = inputs["settings"]
        for section, name in REMOVED_SETTINGS:
            settings.get(section, {}).pop(name, None)
        for (section, name), default in OLD_DEFAULTS.items():
            if settings.get(section, {}).get(name, ...) == default:
                del settings[section][name]
        write_json(path, inputs)


def complete_receipts(lake: Lake) -> None:
    """Adds what earlier receipts did not record: their rows, and the entries that they used."""
    receipts, table_files = lake.receipts.load(), TableFiles(lake)
    if of_format_1 := [own for own in receipts.values() if not own.file_digests]:
        steps = [step for step in STEPS if all(lake.table(t).exists() for t in step.writes)]
        table_files.rename_spark_files(table for step in steps for table in step.writes)
        for own in of_format_1:
            trust_stored_rows(table_files, steps, own)
    good = _successful_runs(lake)
    for table in ("labels", "corrections", "exclusions"):
        if len(good) and lake.table(table).exists():
            rows = lake.read_intact(table)
            is_used = rows.entered_at <= good.started_at.iloc[-1]
            if table == "exclusions":  # A run enters these itself.
                is_used |= rows.source.isin(["exclusions.csv", "shared"])
            for name, used in rows[is_used].groupby("participant_id"):
                if name in receipts:
                    contract = contracts()[table]
                    hashes = row_hashes(
                        contract.conform(used).select(without_bookkeeping(contract))
                    )
                    receipts[name].inputs[table] = int(hashes.sum())
                    if table == "corrections":
                        receipts[name].inputs[LAST_CORRECTION] = used.entered_at.max().isoformat()
    lake.receipts.save(receipts.values())


def move_upkeep_to_receipts(lake: Lake) -> None:
    """Format 2 kept in upkeep.json whose history was still to be purged. Format 1 purged none."""
    path, receipts = lake.root / "upkeep.json", lake.receipts.load()
    upkeep = read_json(path)
    for name, own in receipts.items():
        if upkeep is None:
            own.must_purge_history |= "excluded" in own.statuses
        else:  # `before` is set while a run has not yet looked at what `ingest` removed.
            own.must_purge_history |= name in upkeep["to_forget"] or upkeep["before"] is not None
    lake.receipts.save(receipts.values())
    path.unlink(missing_ok=True)


def clear_scratch(lake: Lake) -> None:
    """Format 1 kept its working copies directly in scratch/, and a killed command left them."""
    for name in set(names_in(lake.root / "scratch")) - {"working", "drafts"}:
        remove_folder(lake.root / "scratch" / name)


def move_registry_address(lake: Lake) -> None:
    """Format 2 kept it in registry.json. Format 1 kept none, but any run of it used models."""
    path = lake.root / "registry.json"
    if address := read_json(path):
        has_models = address.pop("has_models")
        update_state(lake.root, registry=address, has_models=has_models)
    elif not read_state(lake.root).registry:
        update_state(lake.root, has_models=not _successful_runs(lake).empty)
    path.unlink(missing_ok=True)


def remove_marker_files(lake: Lake) -> None:
    """Format 2 had running.json for the run under way, and drafts/ for unfinished exports."""
    if killed := read_json(lake.root / "running.json"):
        update_state(lake.root, running=killed)
    (lake.root / "running.json").unlink(missing_ok=True)
    # The drafts are the real lake's, so a temporary copy must not delete them.
    for record in [] if lake.is_temporary_copy else documents_in(lake.root / "drafts"):
        moved = lake.root / "scratch" / "drafts" / record.stem / "files" / "draft.json"
        write_document(moved, record.read_text("utf-8"))
    remove_folder(lake.root / "drafts")


def store_totals(lake: Lake) -> None:
    """Format 2's views added up the photos. These read totals, so they must exist before a run."""
    step = totals.STEP
    sources = ["moments", *input_tables(step)]
    fill_tables(lake, step, sources, lambda read: totals.totals(read_inputs(step, None, read)))


def drop_outdated_tables(lake: Lake) -> None:
    """Drops the derived tables that this release no longer has, or has in another shape.

    The first run calls it, not the upgrade, so that the earlier results stay readable until then.
    """
    with lake.lock():
        receipts = lake.receipts.load()
        derived = {table for own in receipts.values() for table in own.rows}
        made = read_state(lake.root).tables
        removed = derived.intersection(made) - contracts().keys()
        writers = {table: step.name for step in STEPS for table in step.writes}
        reshaped = [table for table in writers if difference(lake.table(table)).conflicts]
        for table in (*removed, *reshaped):
            lake.mark_half_updated(True)
            drop_table(lake, table, receipts, [writers[table]] if table in writers else [])
        update_state(lake.root, tables=[table for table in made if table not in removed])


def _successful_runs(lake: Lake) -> pd.DataFrame:
    runs = past_runs(lake) if lake.table("runs").exists() else pd.DataFrame({"outcome": []})
    return runs[runs.outcome.isin(SUCCESSFUL)]


MIGRATIONS: dict[str, Callable[[Lake], None]] = {
    "settings-3": update_settings,
    "receipts-3": complete_receipts,
    "scratch-3": clear_scratch,
    "upkeep-3": move_upkeep_to_receipts,
    "totals-3": store_totals,
    "markers-3": remove_marker_files,
    "registry-3": move_registry_address,
}
