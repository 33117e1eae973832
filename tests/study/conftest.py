import pytest
from study.staged import Study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "photos")
