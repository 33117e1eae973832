from datetime import date

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from egolake.core.step import Work
from egolake.demo.pictures import compose
from egolake.lake.contracts import contracts
from egolake.vision.settings import VisionSettings
from egolake.vision.signals import STEP
from egolake.vision.weights import installed

DAY = date(2025, 5, 15)


@pytest.fixture(scope="session")
def tools():
    return STEP.prepare(VisionSettings(), None)


@pytest.fixture(scope="session")
def extractor(tools):
    return tools.extractor


@pytest.fixture(scope="session")
def facenet_settings(tmp_path_factory):
    from support.facenet_weights import write_facenet_weights

    folder = write_facenet_weights(tmp_path_factory.mktemp("facenet"))
    return VisionSettings(face_backend="facenet", models_folder=folder)


@pytest.fixture(scope="session", params=["centerface", "facenet"])
def backend(request):
    """Settings and tools of each face back end."""
    if request.param == "centerface":
        return VisionSettings(), request.getfixturevalue("tools")
    settings = request.getfixturevalue("facenet_settings")
    return settings, STEP.prepare(settings, None)


@pytest.fixture(scope="session")
def astronaut():
    """A smiling face, about 115 px high and centred on (224, 122), in a photo of 512 x 400."""
    return Image.open(installed("skimage", "data", "astronaut.png")).crop((0, 0, 512, 400))


@pytest.fixture(scope="session")
def staged():
    """A photo of 800 x 600 with these people, from left to right."""
    return lambda people, seed=0: compose("cafe", people, "", None, np.random.default_rng(seed))


@pytest.fixture
def signals(tmp_path, tools):
    """Runs the step on files under tmp_path, and returns its tables as the lake would hold them."""

    def run(paths, backend=None, part=0, parts=1, **columns):
        settings, prepared = backend or (VisionSettings(), tools)
        defaults = {
            "participant_id": "p1",
            "size_bytes": 0,
            "change_token": "",
            "status": "accepted",
            "photo_id": paths,
            "taken_at": pd.Timestamp("2025-05-15 12:00Z"),
            "utc_offset_minutes": 0,
            "time_source": "exif",
            "camera": "narrative",
        }
        files = contracts()["files"].conform(pd.DataFrame({"path": paths, **defaults, **columns}))
        tables = {"files": files.select(list(STEP.reads["files"])).to_pandas()}
        tables |= {name: contracts()[name].arrow.empty_table().to_pandas() for name in STEP.writes}
        work = Work(
            "p1", DAY, tables, settings, prepared, photos_root=str(tmp_path), part=part, parts=parts
        )
        return {
            name: contracts()[name].conform(rows.assign(participant_id="p1", day=DAY)).to_pandas()
            for name, rows in STEP.run(work).items()
        }

    return run
