"""Training on the demo lake's labels, and what the nightly job then does."""

import pandas as pd
import pytest
from support.nightly import in_process, run_in_process
from support.series import QUICK

from egolake.demo.cohort import truth_of
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry
from egolake.vision.extractor import Extractor

TABLES = ("track_scores", "event_scores", "interactions", "encounters", "participant_days")


@pytest.fixture
def labelled_lake(demo_lake, demo_photos, egolake, tmp_path):
    """Its coders call the garden formal too, which the starter does not."""
    labels = pd.DataFrame(
        {
            "participant_id": span.participant_id,
            "start": span.started_at.isoformat(),
            "end": span.ended_at.isoformat(),
            "kind": "category",
            "value": "formal" if span.scene.place == "garden" else span.category,
        }
        for span in truth_of(demo_photos).interactions
    )
    labels.to_csv(tmp_path / "category.csv", index=False)
    assert egolake("labels", tmp_path / "category.csv", "--lake", demo_lake.root).code == 0
    return demo_lake


def snapshot(lake):
    return {table: lake.read(table).to_csv() for table in TABLES}


def test_labels_train_promote_nightly_and_roll_back(
    labelled_lake, demo_photos, egolake, monkeypatch
):
    lake, option = labelled_lake, ["--lake", labelled_lake.root]
    monkeypatch.setattr(Extractor, "extract", lambda *_: pytest.fail("a photo was opened"))
    original = snapshot(lake)
    gardens = [
        s.started_at for s in truth_of(demo_photos).interactions if s.scene.place == "garden"
    ]

    def garden_categories():
        rows = lake.read("interactions")
        return [
            rows.at[(rows["started_at"] - start).abs().idxmin(), "category"] for start in gardens
        ]

    assert garden_categories() == ["informal"] * 3

    assert egolake("train", "category", *option, *QUICK, "--hold-out", "p06").code == 0
    trained = Registry(str(lake.root)).versions("category")[-1]
    assert trained.table_versions["event_windows"] == lake.version("event_windows")
    assert trained.extractors == {"scene": lake.extractors()["scene"]}
    assert "one class only" in egolake("promote", "category", *option).err
    assert egolake("train", "category", *option, *QUICK, "--hold-out", "p03").code == 0
    assert egolake("promote", "category", *option).code == 0

    def roll_back_meanwhile(job, tasks, advance):
        assert egolake("promote", "category", *option, "--version", 1, "--force").code == 0
        return in_process(job, tasks, advance)

    summary = run_nightly(
        demo_photos, lake.root, lake.last_settings(Settings), engine=roll_back_meanwhile
    )
    interactions = lake.read("interactions")
    assert {step for step, units in summary.step_units.items() if units} == {"category", "summary"}
    assert "category model changed from version 1 to version 3" in summary.describe()
    assert garden_categories() == ["formal"] * 3
    assert (
        set(interactions["category_version"])
        == set(lake.read("event_scores")["model_version"])
        == {3}
    )

    run_in_process(demo_photos, lake.root, lake.last_settings(Settings))
    assert snapshot(lake) == original


def test_a_model_of_other_extractors_is_refused(demo_lake, demo_photos, egolake, tmp_path):
    option = ["--lake", demo_lake.root]
    assert "no labels of kind interacting" in egolake("train", "detection", *option).err
    egolake("labels", truth_of(demo_photos).write_labels(tmp_path / "labels.csv"), *option)
    assert egolake("train", "detection", *option, *QUICK).code == 0
    assert set(Registry(str(demo_lake.root)).versions("detection")[-1].extractors) == {
        "detector",
        "pose",
    }

    settings = demo_lake.last_settings(Settings)
    vision = settings.vision.model_copy(update={"detector_size": 320})
    demo_lake.note_inputs(str(demo_photos), settings.model_copy(update={"vision": vision}))
    refused = egolake("promote", "detection", *option)
    assert refused.code == 1
    assert "the lake's is centerface@320" in refused.err
