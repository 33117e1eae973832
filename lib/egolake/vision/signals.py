"""Decodes each photo once, and measures its faces and its scene."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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
_MEASURED = ("width", "height", "is_usable", "unusable_reason", "n_faces")

Row = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """The models and calibrations that determine a photo's signals. Its path and time do not."""

    shared: str
    calibrations: Mapping[str, str]

    @classmethod
    def of(
        cls, version: int, extractors: Mapping[str, str], calibrations: Mapping[str, str]
    ) -> "Recipe":
        return cls(digest(version, extractors), _by_camera(calibrations))

    def ids(self, photos: pd.DataFrame) -> pd.Series:
        def one(camera: str, orientation: int, focal_px: float) -> str:
            calibration = (camera, own) if (own := self.calibrations.get(camera)) else None
            return digest(self.shared, calibration, int(orientation), float(focal_px))

        lenses = photos["camera"], photos["orientation"], photos["focal_px"].astype(float)
        return pd.Series(list(map(one, *lenses)), photos.index, object)


@dataclass(frozen=True)
class Tools:
    """The extractor, with names computed on the driver, which alone can see the model files."""

    extractor: Extractor
    scene_model: str
    recipe: Recipe


@dataclass(frozen=True)
class _Rows:
    """One photo's rows in `photos`, `faces` and `scenes`."""

    photo: Row
    faces: list[Row]
    scenes: list[Row]


def prepare(settings: VisionSettings, _predictor: Any) -> Tools:
    by_camera = settings.model_copy(update={"calibration": _by_camera(settings.calibration)})
    recipe = Recipe.of(STEP.version, settings.extractors(), settings.calibrations())
    return Tools(load_extractor(by_camera), settings.scene_name(), recipe)


def run(work: Work) -> Frames:
    files = work.tables["files"]
    files = files[files["status"] == "accepted"]
    # Neighbours stay together, so that a video is read by few tasks.
    files = files.iloc[slice(*(len(files) * at // work.parts for at in (work.part, work.part + 1)))]
    files = files.assign(orientation=files["orientation"].fillna(1).astype(int))
    files = files.assign(signals_id=work.tools.recipe.ids(files))
    found = _earlier(work.tables, files)
    new = files[~files["photo_id"].isin(found)]
    found |= dict(zip(new["photo_id"], _measure(work, new), strict=True))
    work.analysed.update(new["photo_id"])
    rows = [found[photo_id] for photo_id in files["photo_id"]]
    photos = files[[*_COPIED, "signals_id"]].reset_index(drop=True)
    return {
        "photos": photos.join(pd.DataFrame([each.photo for each in rows], columns=_MEASURED)),
        "faces": pd.DataFrame([face for each in rows for face in each.faces]),
        "scenes": pd.DataFrame([scene for each in rows for scene in each.scenes]),
    }


def _earlier(tables: Frames, files: pd.DataFrame) -> dict[str, _Rows]:
    """By photo, the stored rows that can be reused: they have the same recipe, and are complete."""
    photos = tables["photos"].merge(files[["photo_id", "signals_id"]])
    faces, scenes = (_by_photo(tables[table], photos) for table in ("faces", "scenes"))
    found = {}
    for photo in photos.to_dict("records"):
        rows = _Rows(photo, faces[photo["photo_id"]], scenes[photo["photo_id"]])
        wanted = (photo["n_faces"], 1) if photo["is_usable"] else (0, 0)
        if (len(rows.faces), len(rows.scenes)) == wanted:
            found[photo["photo_id"]] = rows
    return found


def _by_photo(rows: pd.DataFrame, photos: pd.DataFrame) -> dict[str, list[Row]]:
    found = defaultdict(list)
    for row in rows[rows["photo_id"].isin(photos["photo_id"])].to_dict("records"):
        found[row["photo_id"]].append(row)
    return found


def _measure(work: Work, files: pd.DataFrame) -> Iterator[_Rows]:
    root = locate(work.photos_root)
    sources = (
        Source(root / row.path, row.orientation, row.video_seconds, row.focal_px, row.camera)
        for row in files.astype(object).where(files.notna(), None).itertuples()
    )
    measured = work.tools.extractor.extract(sources, task_device())
    for photo_id, signals in zip(files["photo_id"], measured, strict=True):
        is_usable = signals.unusable_reason is None
        photo = {
            "width": signals.width,
            "height": signals.height,
            "is_usable": is_usable,
            "unusable_reason": signals.unusable_reason,
            "n_faces": len(signals.faces) if is_usable else None,
        }
        faces = [
            {
                "photo_id": photo_id,
                "face_id": digest(work.participant_id, photo_id, index, face.x, face.y),
                **vars(face),
                "identity_model": work.settings.identity_model,
            }
            for index, face in enumerate(signals.faces)
        ]
        scene = {"features": signals.scene, "scene_model": work.tools.scene_model}
        yield _Rows(photo, faces, [{"photo_id": photo_id, **scene}] if is_usable else [])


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
