"""Decodes each photo once, and measures its faces and its scene."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from egolake.core.camera_names import profile_name
from egolake.core.digest import digest
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.vision.extractor import Extractor, Signals, Source
from egolake.vision.loading import load_extractor
from egolake.vision.network import task_device
from egolake.vision.settings import VisionSettings

_COPIED = (
    "photo_id",
    "path",
    "video_seconds",
    "taken_at",
    "utc_offset_minutes",
    "time_source",
    "camera",
    "orientation",
)
_MEASURED = ("width", "height", "is_usable", "unusable_reason", "n_faces")

Rows = dict[str, list[dict[str, Any]]]
"""By table."""


@dataclass(frozen=True)
class Tools:
    """The extractor, with names computed on the driver, which alone can see the model files."""

    extractor: Extractor
    models: dict[str, str]
    calibrations: dict[str, str]


def prepare(settings: VisionSettings, _predictor: Any) -> Tools:
    by_camera = settings.model_copy(update={"calibration": _by_camera(settings.calibration)})
    return Tools(load_extractor(by_camera), settings.extractors(), settings.calibrations())


def signals_ids(
    photos: pd.DataFrame, version: int, models: Mapping[str, str], calibrations: Mapping[str, str]
) -> pd.Series:
    """A digest of all that determines a photo's signals, apart from its content."""
    shared, calibrations = digest(version, models), _by_camera(calibrations)

    def one(camera: str, orientation: int, focal_px: float) -> str:
        calibration = (camera, own) if (own := calibrations.get(camera)) else None
        return digest(shared, calibration, int(orientation), float(focal_px))

    lenses = photos["camera"], photos["orientation"], photos["focal_px"].astype(float)
    return pd.Series(list(map(one, *lenses)), photos.index, object)


def run(work: Work) -> Frames:
    tools, files = work.tools, work.tables["files"].query("status == 'accepted'")
    # Neighbours stay together, so that a video is read by few tasks.
    files = files.iloc[slice(*(len(files) * at // work.parts for at in (work.part, work.part + 1)))]
    files = files.assign(orientation=files["orientation"].fillna(1).astype(int))
    files["signals_id"] = signals_ids(files, STEP.version, tools.models, tools.calibrations)
    rows = _reusable_rows(work.tables, files)
    new = files[~files["photo_id"].isin([photo["photo_id"] for photo in rows["photos"]])]
    root = locate(work.photos_root)
    sources = (
        Source(root / row.path, row.orientation, row.video_seconds, row.focal_px, row.camera)
        for row in new.astype(object).where(new.notna(), None).itertuples()
    )
    measured = tools.extractor.extract(sources, task_device())
    for photo_id, signals in zip(new["photo_id"], measured, strict=True):
        _add_rows(rows, photo_id, signals, work)
    work.analysed.update(new["photo_id"])
    photos = pd.DataFrame(rows["photos"], columns=["photo_id", *_MEASURED])
    return {
        "photos": files[[*_COPIED, "signals_id"]].merge(photos),
        "faces": pd.DataFrame(rows["faces"]),
        "scenes": pd.DataFrame(rows["scenes"]),
    }


def _reusable_rows(tables: Frames, files: pd.DataFrame) -> Rows:
    """The stored rows of the photos whose `signals_id` is unchanged, and that lack no row."""
    photos = tables["photos"].merge(files[["photo_id", "signals_id"]]).drop_duplicates("photo_id")
    n_faces, n_scenes = (
        photos["photo_id"].map(tables[table]["photo_id"].value_counts()).fillna(0)
        for table in ("faces", "scenes")
    )
    photos = photos[(n_faces == photos["n_faces"].fillna(0)) & (n_scenes == photos["is_usable"])]
    return {"photos": photos.to_dict("records")} | {
        table: tables[table][tables[table]["photo_id"].isin(photos["photo_id"])].to_dict("records")
        for table in ("faces", "scenes")
    }


def _add_rows(rows: Rows, photo_id: str, signals: Signals, work: Work) -> None:
    key, is_usable = {"photo_id": photo_id}, signals.unusable_reason is None
    n_faces = len(signals.faces) if is_usable else None
    measured = signals.width, signals.height, is_usable, signals.unusable_reason, n_faces
    rows["photos"].append(key | dict(zip(_MEASURED, measured, strict=True)))
    for index, face in enumerate(signals.faces):
        face_id = digest(work.participant_id, photo_id, index, face.x, face.y)
        names = {"face_id": face_id, "identity_model": work.settings.identity_model}
        rows["faces"].append(key | names | vars(face))
    if is_usable:
        scene = {"features": signals.scene, "scene_model": work.tools.models["scene"]}
        rows["scenes"].append(key | scene)


def _by_camera(calibrations: Mapping[str, Any]) -> dict[str, Any]:
    return {profile_name(name) or name: own for name, own in calibrations.items()}


STEP = Step(
    name="signals",
    version=2,
    grain="day",
    reads={
        "files": (*_COPIED, "status", "focal_px"),
        "photos": ("photo_id", "signals_id", *_MEASURED),
        "faces": None,
        "scenes": None,
    },
    writes=("photos", "faces", "scenes"),
    run=run,
    section="vision",
    prepare=prepare,
    unmixed="identity",
    photos_per_part=100,
)
