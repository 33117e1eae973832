"""A step whose rows change must change its version, or old lakes would keep the old rows."""

from dataclasses import replace

import pytest
from support.golden import CHECKED, Golden

WRITE_AGAIN = "write the golden rows again with `PYTHONPATH=tests python -m support.golden`"


@pytest.fixture(scope="module")
def golden(tmp_path_factory):
    return Golden(tmp_path_factory.mktemp("golden"))


@pytest.mark.parametrize("step", CHECKED, ids=lambda step: step.name)
def test_a_step_gives_the_rows_that_its_version_gave(golden, step):
    assert golden.made_with(step) == golden.recorded.get(step.name), WRITE_AGAIN
    # The staged study has no bathroom or mirror, so only a false alarm would show there.
    expected = set(step.writes) - {"sensitive_photos"}
    assert all(len(golden.tables[table]) for table in expected), "the study shows too little"
    assert not golden.changes(step), f"raise the version of {step.name}, and {WRITE_AGAIN}"


def test_a_small_change_is_noticed(golden):
    [step] = [step for step in CHECKED if step.name == "detection"]

    def changed(work):
        scores = step.run(work)["track_scores"]
        return {"track_scores": scores.assign(probability=scores.probability * 0.99)}

    assert golden.changes(replace(step, run=changed)) == ["track_scores.probability"]
