"""Training on the demo lake's labels, and what the nightly job then does."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from support.nightly import in_process, run_in_process
from support.series import QUICK

from egolake.demo.cohort import truth_of
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry
from egolake.vision.extractor import Extractor

TABLES = ("track_scores", "event_scores", "model_interactions", "encounters", "participant_days")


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


def contents(lake):
    return {path: path.read_bytes() for path in Path(lake.root.path).rglob("*") if path.is_file()}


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
        rows = lake.read("model_interactions")
        return [
            rows.at[(rows["started_at"] - start).abs().idxmin(), "category"] for start in gardens
        ]

    assert garden_categories() == ["informal"] * 3

    assert egolake("train", "category", *option, *QUICK, "--hold-out", "p06").code == 0
    trained = Registry(str(lake.root)).versions("category")[-1]
    assert trained.table_versions["event_windows"] == lake.version("event_windows")
    assert trained.extractors == {"scene": lake.extractors()["scene"]}
    assert "one class only" in egolake("promote", "category", *option).err
    assert egolake("train", "category", *option, *QUICK, "--hold-out", "p05").code == 0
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


def test_the_gate_and_the_dry_run_give_the_minutes_of_the_next_run(
    demo_lake, demo_photos, series_file, egolake, tmp_path
):
    """A model from a study where people talk from afar wins on its windows, and takes this
    study's bystanders for company."""
    lake, option = demo_lake, ["--lake", demo_lake.root]
    settings = lake.last_settings(Settings)
    labels = pd.read_csv(path := truth_of(demo_photos).write_labels(tmp_path / "labels.csv"))
    # The others are left uncoded, so that their published minutes are the models'.
    coded = ["p03", "p04"]
    labels[labels["participant_id"].isin(coded)].to_csv(path, index=False)
    assert egolake("labels", path, *option).code == 0
    run_in_process(demo_photos, lake.root, settings)
    assert egolake("train", "detection", "--series", series_file, *option, *QUICK).code == 0
    before, files = lake.read("participant_days"), contents(lake)

    dry = egolake("promote", "detection", *option, "--dry-run")
    assert contents(lake) == files
    assert "would be refused: it makes the minutes worse" in dry.out
    refused = egolake("promote", "detection", *option)
    assert (refused.code, "worse than the champion" in refused.err) == (1, False)
    evaluate = ["evaluate", "detection", *option, "--format", "json", "--version", 2]
    minutes = json.loads(egolake(*evaluate).out)["minutes"]
    assert f"an error of {minutes['error']:.1f} social minutes a day" in refused.err

    assert egolake("promote", "detection", *option, "--version", 2, "--force").code == 0
    summary = run_in_process(demo_photos, lake.root, settings)
    assert "Detection version 2 is in use, although the gate refused it" in summary.describe()
    after = lake.read("participant_days")
    assert after["social_minutes"].sum() > before["social_minutes"].sum()
    for name, column in {
        "social minutes": "social_minutes",
        "interactions": "n_interactions",
    }.items():
        shown = re.search(rf"^{name} +(\S+) +(\S+)", dry.out, re.MULTILINE).groups()
        assert shown == tuple(f"{days[column].sum():,.0f}" for days in (before, after))
    moments = lake.read("moments").query("participant_id in @coded")
    sums = {True: 0.0, False: 0.0}
    for span in truth_of(demo_photos).spans:
        if span.scene.talking or span.scene.bystanders or span.scene.passing:
            own = moments[moments["participant_id"] == span.participant_id]
            own = own[own["taken_at"].between(span.started_at, span.ended_at)]
            sums[bool(span.scene.talking)] += own["minutes"][
                own["model_interaction_id"].notna()
            ].sum()
    assert (minutes["found"], minutes["added"]) == pytest.approx((sums[True], sums[False]))


def test_training_and_the_gate_need_the_lake_s_own_features(
    demo_lake, demo_photos, egolake, tmp_path
):
    option = ["--lake", demo_lake.root]
    assert "no labels of kind interacting" in egolake("train", "detection", *option).err
    egolake("labels", truth_of(demo_photos).write_labels(tmp_path / "labels.csv"), *option)
    assert egolake("train", "detection", *option, *QUICK).code == 0
    assert set(Registry(str(demo_lake.root)).versions("detection")[-1].extractors) == {
        "detector",
        "pose",
    }

    # This lake has no image-text scores. The starter's weights stand in for those by default.
    assert egolake("train", "company", *option, *QUICK).code == 0
    from_scratch = egolake("train", "company", *option, *QUICK, "--configuration", "starter")
    assert "choose another --configuration" in from_scratch.err

    settings = demo_lake.last_settings(Settings)
    vision = settings.vision.model_copy(update={"detector_size": 320})
    demo_lake.record_inputs(str(demo_photos), settings.model_copy(update={"vision": vision}))
    refused = egolake("promote", "detection", *option)
    assert refused.code == 1
    assert "the lake's is centerface@320" in refused.err
