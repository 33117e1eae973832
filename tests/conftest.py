import os
import shutil
from pathlib import Path

import pytest
from support.lakes import stage_study
from support.parallel import (  # noqa: F401  pytest finds its hooks by name.
    built_once,
    pytest_collection_modifyitems,
    pytest_xdist_auto_num_workers,
    pytest_xdist_setupnodes,
)

from egolake.demo.cohort import stage_cohort, truth_of
from egolake.lake.store import Lake
from egolake.nightly.settings import load_settings

# No test may write to the tracking server of whoever runs it.
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the research data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def spark():
    from egolake.lake.spark import session

    return session()


@pytest.fixture(scope="session")
def demo_photos(tmp_path_factory):
    """Shared by all tests: copy it before changing it."""

    def stage(folder):
        with stage_cohort(folder / "photos").config.open("a") as config:
            config.write("context: {enabled: false}\n")

    return built_once(tmp_path_factory, "demo", stage) / "photos"


@pytest.fixture(scope="session")
def finished_demo_lake(demo_photos, tmp_path_factory):
    """Shared by all tests: only read it."""
    from support.nightly import run_in_process

    def run(folder):
        run_in_process(demo_photos, folder / "lake", load_settings(truth_of(demo_photos).config))

    return Lake.open(built_once(tmp_path_factory, "finished_demo", run) / "lake")


@pytest.fixture
def demo_lake(finished_demo_lake, tmp_path):
    shutil.copytree(finished_demo_lake.root.path, tmp_path / "demo_lake")
    return Lake.open(tmp_path / "demo_lake")


@pytest.fixture(scope="session")
def created_lake(tmp_path_factory):
    return Lake.create(tmp_path_factory.mktemp("created")).root.path


@pytest.fixture
def new_lake(created_lake, tmp_path):
    """An empty lake. Copying one is much quicker than creating its tables."""
    return Lake(shutil.copytree(created_lake, tmp_path / "lake"))


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """Fifteen photos of two wearers, and their lake. Shared by all tests: only read them."""
    from support.nightly import run_in_process

    def run(folder):
        run_in_process(stage_study(folder / "photos"), folder / "lake")

    folder = built_once(tmp_path_factory, "small", run)
    return folder / "photos", Lake.open(folder / "lake")


@pytest.fixture
def study(small_study, tmp_path):
    """The small study and its finished lake, to change at will."""
    from support.nightly import run_in_process

    photos = shutil.copytree(small_study[0], tmp_path / "photos")
    shutil.copytree(small_study[1].root.path, tmp_path / "lake")
    # The copies are new files to the lake, so it must list them once.
    run_in_process(photos, tmp_path / "lake")
    return photos, Lake.open(tmp_path / "lake")


@pytest.fixture(scope="session")
def finished_temple_lake(tmp_path_factory):
    """The one small lake with real embeddings of several days. Only read it."""
    from support.temples import run_study

    return Lake.open(built_once(tmp_path_factory, "temples", run_study) / "lake")


@pytest.fixture
def temple_lake(finished_temple_lake, tmp_path):
    return Lake.open(shutil.copytree(finished_temple_lake.root.path, tmp_path / "temple_lake"))
