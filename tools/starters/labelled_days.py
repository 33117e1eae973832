"""Lakes of the real and the staged days that the company starter is trained and measured on."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from tools.starters.staged_days import stage_held_out_frames, stage_wearers

RECORDINGS = {
    "evening": ("streams", "narrative"),
    "p001": ("narrative_day", "narrative"),
    "autographer": ("streams", "autographer"),
    "head1": ("streams", ""),
}


def real_lake(data: Path, folder: Path, every: int = 1) -> tuple[Lake, pd.DataFrame]:
    """Of every so manyth photo, with the labels. A folder that was built before is used again."""
    for name, (source, _) in RECORDINGS.items():
        root = data / source / "photos"
        for path in sorted((root / name).rglob("*.[jJ][pP][gG]"))[::every]:
            if not (copy := folder / "photos" / path.relative_to(root)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    cameras = [
        {"participant_id": name, "timezone": "UTC", "camera": kind}
        for name, (_, kind) in RECORDINGS.items()
    ]
    write_participants(folder / "photos", cameras)
    return _built(folder, [data / source / "labels.csv" for source in ("streams", "narrative_day")])


def staged_lake(data: Path, folder: Path, seeds: Sequence[int]) -> tuple[Lake, pd.DataFrame]:
    return _staged(folder, lambda photos: stage_wearers(data, photos, seeds))


def frames_lake(data: Path, folder: Path) -> tuple[Lake, pd.DataFrame]:
    """Of the held-out single photos, each staged as a steady scene."""
    return _staged(folder, lambda photos: stage_held_out_frames(data, photos))


def _staged(folder: Path, stage: Callable[[Path], pd.DataFrame]) -> tuple[Lake, pd.DataFrame]:
    if not (labels := folder / "staged_labels.csv").exists():
        stage(folder / "photos").to_csv(labels, index=False)
    names = pd.read_csv(labels)["participant_id"].unique()
    write_participants(folder / "photos", [{"participant_id": n, "timezone": "UTC"} for n in names])
    return _built(folder, [labels])


def _built(folder: Path, files: list[Path]) -> tuple[Lake, pd.DataFrame]:
    run_nightly(folder / "photos", folder / "lake", Settings())
    labels = pd.concat(map(pd.read_csv, files), ignore_index=True)
    times = {f"{end}ed_at": pd.to_datetime(labels[end], utc=True) for end in ("start", "end")}
    labels = labels.assign(**times, entered_at=times["started_at"], photo_id=None)
    return Lake.open(folder / "lake"), labels
