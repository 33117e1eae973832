"""The notebooks' cells run in this process, so that they share its Spark."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

from egolake.core.errors import EgolakeError
from egolake.demo.folders import MARKER

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def execute(demo_lake, monkeypatch):
    monkeypatch.setenv("EGOLAKE_LAKE", str(demo_lake.root))
    plt.switch_backend("agg")

    def execute(name):
        variables = {}
        for cell in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, f"{name} {cell.id}", "exec"), variables)
        return variables

    yield execute
    plt.close("all")


def test_the_notebooks_are_valid_and_hold_no_output():
    books = [nbformat.read(path, 4) for path in NOTEBOOKS.glob("*.ipynb")]
    assert len(books) == 3
    for book in books:
        nbformat.validate(book)
        assert not any(cell.get("outputs") for cell in book.cells)


@pytest.mark.spark
def test_one_person(spark, execute):
    found = execute("1-one-person")
    assert found["wearer"] == "p01"
    assert list(found["people"].n_interactions) == [3, 2, 1, 1, 1]
    formal = found["axes"].containers[1]
    assert [bar.get_x() for bar in formal] in ([9.5, 10], [10, 9.5])


@pytest.mark.spark
def test_cohort_comparison(spark, execute):
    found = execute("2-cohort-comparison")
    groups = found["groups"].set_index("study_group")
    assert groups.n.to_dict() == {"control": 3, "intervention": 3}
    [pair] = found["differences"].itertuples()
    assert pair.difference == pytest.approx(groups["mean"].diff().iloc[1])
    assert 0 < pair.ci_low < pair.difference < pair.ci_high


@pytest.mark.spark
def test_labels_to_promotion(spark, execute, demo_lake):
    (demo_lake.root / MARKER).write_text(demo_lake.photos_root)
    found = execute("3-labels-to-promotion")
    assert found["is_promoted"]
    assert found["results"].to_dict() == {(2, "informal"): 10, (2, "formal"): 7}


def test_the_demo_s_labels_never_go_into_a_study_s_lake(execute, demo_lake):
    with pytest.raises(EgolakeError, match="not the demo's"):
        execute("3-labels-to-promotion")
    assert demo_lake.read("labels").empty
