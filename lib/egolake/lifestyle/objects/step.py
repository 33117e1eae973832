"""The objects in each usable photo, for the activity model."""

from operator import attrgetter

import pandas as pd

from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.objects.detector import SIDE, ObjectDetector, load_detector
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

FOUND = ("photo_id", "orientation", "names", "features")


def prepare(settings: ObjectsSettings, model: None) -> ObjectDetector:
    return load_detector(settings)


def run(work: Work) -> Frames:
    photos, root = work.tables["photos"], locate(work.photos_root)
    own = photos[photos["is_usable"].astype(bool)].iloc[work.part :: work.parts]
    known = {
        (row.photo_id, row.orientation): (row.names, row.features)
        for row in work.tables["objects"].itertuples()
        if row.object_model == work.tools.name
    }
    rows = [
        (*key, *(known.get(key) or work.tools.describe(picture_of(root, photo, SIDE))))
        for photo in own.itertuples()
        for key in [(photo.photo_id, photo.orientation)]
    ]
    return {"objects": pd.DataFrame(rows, columns=FOUND).assign(object_model=work.tools.name)}


STEP = Step(
    name="objects",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "is_usable", *PICTURE_COLUMNS),
        "objects": (*FOUND, "object_model"),
    },
    writes=("objects",),
    run=run,
    section="objects",
    prepare=prepare,
    enabled=attrgetter("enabled"),
    photos_per_part=100,
)
