import shutil

import pytest

from egolake.lake.store import Lake


@pytest.fixture
def lake(small_study, tmp_path):
    """A copy of the small study's lake, for tests that run no night."""
    return Lake.open(shutil.copytree(small_study[1].root.path, tmp_path / "lake"))
