"""The objects in each usable photo, for the activity model."""

from operator import attrgetter

import pandas as pd

from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.objects.detector import SIDE, ObjectDetector, load_detector
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.vision.stored import PICTURE_COLUMNS, picture_of


def prepare(settings: ObjectsSettings, model: None) -> ObjectDetector:
    return load_detector(settings)


def run(work: Work) -> Frames:
    photos, root = work.tables["photos"], locate(work.photos_root)
    own = photos[photos["is_usable"].astype(bool)].iloc[work.part :: work.parts]
    rows = [
        (photo.photo_id, *work.tools.describe(picture_of(root, photo, SIDE)), work.tools.name)
        for photo in own.itertuples()
    ]
    return {
        "objects": pd.DataFrame(rows, columns=["photo_id", "names", "features", "object_model"])
    }


STEP = Step(
    name="objects",
    version=1,
    grain="day",
    reads={"photos": ("photo_id", "is_usable", *PICTURE_COLUMNS)},
    writes=("objects",),
    run=run,
    section="objects",
    prepare=prepare,
    enabled=attrgetter("enabled"),
    photos_per_part=100,
)
