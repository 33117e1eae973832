import shutil

import pytest

from egolake.lake.store import Lake
from egolake.vision.extractor import Extractor


@pytest.fixture
def lake(small_study, tmp_path):
    """A copy of the small study's lake, for tests that change no photo."""
    return Lake.open(shutil.copytree(small_study[1].root.path, tmp_path / "copy"))


@pytest.fixture
def opened(monkeypatch):
    """The names of the photos that the signals step decodes."""
    names, open_photo = [], Extractor._open

    def counted(extractor, source, *rest):
        names.append(source.path.name)
        return open_photo(extractor, source, *rest)

    monkeypatch.setattr(Extractor, "_open", counted)
    return names
