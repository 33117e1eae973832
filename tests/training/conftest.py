import shutil
from dataclasses import dataclass

import pytest
from support.series import QUICK, series_rows, write_series
from upath import UPath

from egolake.cli import main
from egolake.training.task import TrainingJob


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def egolake(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def job(tmp_path):
    return TrainingJob(UPath(tmp_path), quiet=True)


@pytest.fixture(scope="session")
def series_file(tmp_path_factory):
    """A study in which the starter is wrong."""
    return write_series(tmp_path_factory.mktemp("series") / "series.csv", series_rows(reach=2))


@pytest.fixture(scope="session")
def first_trained_lake(series_file):
    lake = series_file.parent / "lake"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        assert (
            main(["train", "detection", f"--series={series_file}", f"--lake={lake}", *QUICK]) == 0
        )
    return lake


@pytest.fixture
def trained_lake(first_trained_lake, tmp_path):
    """With detection version 2, trained on `series_file` and not yet promoted."""
    return shutil.copytree(first_trained_lake, tmp_path / "trained é 100% #1")
