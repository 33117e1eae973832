"""The worked example of docs/extending.md."""

import re
from pathlib import Path

import pytest
from support.lakes import ODD_ID
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.nightly.extensions import Extensions
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import load_settings
from egolake.results.cohort import Cohort

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "own").mkdir()
    for name, text in re.findall(r"```\w+\n(?:#|--) (\S+)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        (tmp_path / name).write_text(text)
    with (tmp_path / "study.yaml").open("a") as file:
        file.write("context: {enabled: false}\ningest: {timezone: UTC}\n")
    return tmp_path / "study.yaml"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.spark
def test_they_are_planned_queried_and_erased_like_ours(small_study, lake, config, spark):
    photos, own = small_study[0], config.with_name("own")
    assert run_nightly(photos, lake, load_settings(config)).step_units == {"crowding": 3}
    busiest = Cohort(lake).table("busiest_hours").to_numpy().tolist()
    assert busiest == [["007", 9, 2.0], [ODD_ID, 9, 1.0]]
    assert run_in_process(photos, lake, load_settings(config)).step_units == {}

    edit(own / "crowding.py", "mean_faces", "most_faces")
    edit(own / "crowding.yaml", "mean_faces", "most_faces")
    assert run_in_process(photos, lake, load_settings(config)).step_units == {"crowding": 3}
    assert lake.read("crowding").most_faces.tolist() == [1, 2, 1]

    assert main(["erase", "007", "--yes", "--lake", str(lake.root)]) == 0
    assert lake.read("crowding").participant_id.tolist() == [ODD_ID]
    run_in_process(photos, lake)
    assert "crowding" not in lake.contracts()
    assert not (lake.root / "tables" / "crowding").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("crowding.py", '"n_faces")}', '"faces")}', "photos has no column faces"),
        ("crowding.py", 'writes=("crowding",)', 'writes=("faces",)', "needs a faces.yaml"),
        ("crowding.py", 'name="crowding"', 'name="people"', "Two steps are called people"),
        ("crowding.py", "import pandas", "import panda", "failed with ModuleNotFoundError"),
        ("crowding.yaml", "[participant_id, ", "[", "with participant_id for erasure"),
        ("crowding.yaml", "double", "float", "the type of mean_faces must be"),
        ("crowding.yaml", "grain:", "row:", "does not describe a table"),
        ("busiest_hours.sql", "/*", "", "must open with a /. comment"),
    ],
)
def test_a_mistake_is_named(config, name, old, new, cause):
    edit(config.with_name("own") / name, old, new)
    with pytest.raises(EgolakeError, match=cause):
        Extensions.of(load_settings(config))
