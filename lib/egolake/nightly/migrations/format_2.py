"""Migrations from format 1 to format 2."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

import pandas as pd

from egolake.core.digest import digest
from egolake.lake.parquet import DamagedFile, read_files, write_file
from egolake.lake.receipts import Receipts
from egolake.lake.storage import read_json
from egolake.lake.store import Lake
from egolake.nightly import catalogue  # noqa: F401  It registers the classes of saved models.
from egolake.nightly.running.table_files import TableFiles
from egolake.training.registry.models import migrate_models
from egolake.vision.settings import content_of
from egolake.vision.signals import Recipe

# The version of the signals step that measures a photo as format 1 did.
SAME_MEASURES = 2
_ROLES = ("detector", "identity", "scene", "expression", "pose")


def name_signals(lake: Lake) -> None:
    """Fills in `photos.signals_id`, so that the next run need not measure the photos again."""
    inputs = read_json(lake.root / "inputs.json") or {}
    if not (vision := inputs.get("settings", {}).get("vision")):
        return
    extractors = {role: inputs["extractors"][role] for role in _ROLES}
    calibrations = {
        camera: content_of(Path(path)) if Path(path).exists() else ""
        for camera, path in vision["calibration"].items()
    }
    released = digest(1, vision, digest(extractors, calibrations), None)
    recipe = Recipe.of(SAME_MEASURES, extractors, calibrations)
    lake.table("photos").adopt()
    table_files = TableFiles(lake)
    named = {}
    for name, receipts in lake.receipts.load().items():
        photos, files = (_intact_rows(table_files, table, name) for table in ("photos", "files"))
        if photos is None or files is None or receipts.is_pending("ingest", None):
            continue
        focal = files[files.status == "accepted"].set_index("photo_id").focal_px
        # Frames of a video, and photos that could not be read, may come out differently now.
        is_kept = photos.day.isin(_days_made_by(released, receipts)) & photos.video_seconds.isna()
        is_kept &= photos.width.notna() & photos.photo_id.isin(focal.index)
        if is_kept.any():
            ids = recipe.ids(photos.assign(focal_px=photos.photo_id.map(focal)))
            table = lake.table("photos")
            rows = table.contract.conform(photos.assign(signals_id=ids.where(is_kept)))
            named[name] = [write_file(table.folder, table.contract, rows)]
    table_files.replace("photos", named)


def _days_made_by(recipe: str, receipts: Receipts) -> list[date]:
    done = receipts.done("signals")
    return [
        day
        for day, outline in receipts.days.items()
        if done.get(day) == digest(recipe, [outline.digest])
    ]


def _intact_rows(table_files: TableFiles, table: str, participant_id: str) -> pd.DataFrame | None:
    """None if rows are lost or duplicated. The next run then makes them again."""
    try:
        rows = read_files(
            table_files.lake.root, table, table_files.of(table).get(participant_id, [])
        )
        table_files.lake.table(table).contract.conform(rows)
    except (FileNotFoundError, DamagedFile, ValueError):
        return None
    return rows


MIGRATIONS: dict[str, Callable[[Lake], None]] = {"signals": name_signals, "models": migrate_models}
