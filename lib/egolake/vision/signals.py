"""Decodes each photo once, and measures its faces and its scene."""

from typing import Any

import pandas as pd

from egolake.core.camera_names import profile_name
from egolake.core.digest import digest
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.vision.extractor import Extractor, Source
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


def prepare(settings: VisionSettings, _predictor: Any) -> tuple[Extractor, str]:
    """The scene's name goes along, because an executor cannot see the file that it is made from."""
    by_camera = {profile_name(name) or name: path for name, path in settings.calibration.items()}
    extractor = load_extractor(settings.model_copy(update={"calibration": by_camera}))
    return extractor, settings.scene_name()


def run(work: Work) -> Frames:
    extractor, scene_model = work.tools
    files = work.tables["files"]
    files = files[files["status"] == "accepted"].iloc[work.part :: work.parts]
    files = files.assign(orientation=files["orientation"].fillna(1).astype(int))
    root = locate(work.photos_root)
    sources = (
        Source(root / row.path, row.orientation, row.video_seconds, row.focal_px, row.camera)
        for row in files.astype(object).where(files.notna(), None).itertuples()
    )
    measured, faces, scenes = [], [], []
    for photo_id, signals in zip(
        files["photo_id"], extractor.extract(sources, task_device()), strict=True
    ):
        is_usable = signals.unusable_reason is None
        measured.append(
            {
                "width": signals.width,
                "height": signals.height,
                "is_usable": is_usable,
                "unusable_reason": signals.unusable_reason,
                "n_faces": len(signals.faces) if is_usable else None,
            }
        )
        if is_usable:
            scenes.append(
                {"photo_id": photo_id, "features": signals.scene, "scene_model": scene_model}
            )
        faces += [
            {
                "photo_id": photo_id,
                "face_id": digest(work.participant_id, photo_id, index, face.x, face.y),
                **vars(face),
                "identity_model": work.settings.identity_model,
            }
            for index, face in enumerate(signals.faces)
        ]
    photos = files[list(_COPIED)].reset_index(drop=True).join(pd.DataFrame(measured))
    return {"photos": photos, "faces": pd.DataFrame(faces), "scenes": pd.DataFrame(scenes)}


STEP = Step(
    name="signals",
    version=1,
    grain="day",
    reads={"files": (*_COPIED, "status", "content_id", "focal_px")},
    writes=("photos", "faces", "scenes"),
    run=run,
    section="vision",
    prepare=prepare,
    photos_per_part=100,
)
