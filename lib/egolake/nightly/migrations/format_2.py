"""Migrations from format 1 to format 2."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

import pandas as pd

from egolake.core.digest import digest
from egolake.core.step import Frames
from egolake.lake.parquet import DamagedFile
from egolake.lake.receipts import Receipts
from egolake.lake.storage import read_json
from egolake.lake.store import Lake
from egolake.nightly.migrations.new_tables import fill_tables
from egolake.nightly.migrations.saved_models import migrate_models
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.running.table_files import TableFiles
from egolake.social.company import step as company
from egolake.study.labels.spans import label_at
from egolake.vision.settings import content_of
from egolake.vision.signals import signals_ids

# The version of the signals step that measures a photo as format 1 did.
SIGNALS_VERSION = 2
_ROLES = ("detector", "identity", "scene", "expression", "pose")


def fill_signals_ids(lake: Lake) -> None:
    """Fills in `photos.signals_id`, so that the next run need not measure the photos again."""
    inputs = read_json(lake.root / "inputs.json") or {}
    if not (vision := inputs.get("settings", {}).get("vision")):
        return
    extractors = {role: inputs["extractors"][role] for role in _ROLES}
    calibrations = {
        camera: content_of(Path(path)) if Path(path).exists() else ""
        for camera, path in vision["calibration"].items()
    }
    step_digest = digest(1, vision, digest(extractors, calibrations), None)
    table_files = TableFiles(lake)
    table_files.rename_spark_files(["photos"])
    written = {}
    for name, receipts in lake.receipts.load().items():
        photos, files = (_intact_rows(table_files, table, name) for table in ("photos", "files"))
        if photos is None or files is None or receipts.is_pending("ingest", None):
            continue
        focal = files[files.status == "accepted"].set_index("photo_id").focal_px
        # Frames of a video, and photos that could not be read, may come out differently now.
        is_kept = photos.video_seconds.isna() & photos.width.notna()
        is_kept &= photos.day.isin(_days_made_by(step_digest, receipts))
        is_kept &= photos.photo_id.isin(focal.index)
        if is_kept.any():
            with_lens = photos.assign(focal_px=photos.photo_id.map(focal))
            ids = signals_ids(with_lens, SIGNALS_VERSION, extractors, calibrations)
            table = lake.table("photos")
            rows = table.contract.conform(photos.assign(signals_id=ids.where(is_kept)))
            written[name] = table.write(rows)
    table_files.replace("photos", written)


def store_company(lake: Lake) -> None:
    """Format 1 had no `company`, from which review computes a day's interactions."""
    fill_tables(lake, company.STEP, ["participant_days", "photos", "interactions"], _company)


def _company(read: Reader) -> Frames:
    """Every usable photo counts as worn, and those in an interaction as company."""
    photos, spans = read("photos"), read("interactions")
    photos = photos[photos.is_usable].sort_values("taken_at")
    in_company = label_at(photos.taken_at, spans.assign(value=True, entered_at=0)).notna()
    return {"company": photos[["day", "photo_id"]].assign(in_company=in_company)}


def _days_made_by(step_digest: str, receipts: Receipts) -> list[date]:
    done = receipts.done("signals")
    return [
        day
        for day, summary in receipts.days.items()
        if done.get(day) == digest(step_digest, [summary.digest])
    ]


def _intact_rows(table_files: TableFiles, table: str, participant_id: str) -> pd.DataFrame | None:
    """None if rows are lost or duplicated. The next run then makes them again."""
    try:
        rows = table_files.reader(participant_id)(table)
        table_files.lake.table(table).contract.conform(rows)
    except (FileNotFoundError, DamagedFile, ValueError):
        return None
    return rows


MIGRATIONS: dict[str, Callable[[Lake], None]] = {
    "signals": fill_signals_ids,
    "models": migrate_models,
    "company": store_company,
}
