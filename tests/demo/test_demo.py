from collections import defaultdict
from datetime import date

import pandas as pd
import pytest

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.cohort import truth_of
from egolake.demo.comparison import compare_counts, compare_interactions
from egolake.demo.folders import open_demo_lake
from egolake.demo.script import WEARERS
from egolake.demo.staging import Scene, stage_day
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings


@pytest.fixture
def truth(demo_photos):
    return truth_of(demo_photos)


def test_staging_repeats_itself_and_no_two_photos_are_equal(tmp_path, truth):
    scenes = [Scene("09:00", 2, talking="AB"), Scene("09:02", 2, "pocket")]
    one, other = (
        stage_day(tmp_path / name, "007", date(2025, 7, 1), scenes, "Europe/Madrid")
        for name in "ab"
    )
    assert one[0] == tmp_path / "a/007/2025/07/01/070000.jpg"
    assert [path.read_bytes() for path in one] == [path.read_bytes() for path in other]
    assert len({hash(path.read_bytes()) for path in truth.photos.rglob("*.jpg")}) == truth.n_photos


def test_every_staged_interaction_is_found_and_no_other(truth, finished_demo_lake):
    found = finished_demo_lake.read("interactions").sort_values(["participant_id", "started_at"])
    columns = ["participant_id", "day", "started_at", "ended_at", "category", "n_people"]
    assert list(found[columns].itertuples(index=False, name=None)) == [
        (it.participant_id, it.day, it.started_at, it.ended_at, it.category, len(it.scene.talking))
        for it in truth.interactions
    ]


def test_each_staged_contact_is_one_person_on_all_days(truth, finished_demo_lake):
    staged = defaultdict(list)
    for span in truth.interactions:
        for letter in span.scene.talking:
            staged[span.participant_id, letter].append(span.day)
    found = finished_demo_lake.read("encounters").groupby(["participant_id", "person_id"]).day
    assert sorted((wearer, sorted(days)) for (wearer, _), days in found) == sorted(
        (wearer, days) for (wearer, _), days in staged.items()
    )


def test_black_photos_portraits_and_lone_days_are_as_staged(truth, finished_demo_lake):
    counts = compare_counts(truth, finished_demo_lake)
    assert list(counts.found) == list(counts.staged)
    assert counts.staged.min() > 0
    days = finished_demo_lake.read("participant_days")
    assert days[~days.is_valid][["participant_id", "day"]].values.tolist() == [
        ["p06", date(2025, 5, 15)]
    ]


def test_the_comparison_shows_what_was_missed_and_what_was_invented(truth, demo_lake):
    found = demo_lake.read("interactions", "p04").sort_values("started_at")
    found.loc[found.index[0], ["started_at", "ended_at"]] += pd.Timedelta(hours=2)
    demo_lake.replace("interactions", ["p04"], found)
    rows = compare_interactions(truth, demo_lake)
    assert rows[rows.staged != rows.found].values.tolist() == [
        ["p04", "Thu 10:40", "formal, 1 person, 11 min", "nothing"],
        ["p04", "Thu 12:40", "nothing", "formal, 1 person, 11 min"],
    ]


def test_the_labels_import_with_both_classes_for_every_wearer(truth, demo_lake, tmp_path):
    labels = truth.write_labels(tmp_path / "labels.csv")
    assert main(["labels", str(labels), "--lake", str(demo_lake.root)]) == 0
    values = demo_lake.read("labels").groupby("participant_id").value.agg(set)
    assert list(values) == [{"yes", "no", "formal", "informal"}] * len(WEARERS)


def test_the_demo_leaves_a_study_s_lake_alone(demo_lake, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path / "cache"))
    files = set(demo_lake.root.rglob("*"))
    assert main(["demo", "--lake", str(demo_lake.root)]) == 1
    assert "is not the demo's" in capsys.readouterr().err
    assert set(demo_lake.root.rglob("*")) == files


def test_the_demo_gives_up_its_own_lake_once_a_study_has_run_in_it(tmp_path, demo_lake):
    photos = tmp_path / "demo_photos"
    open_demo_lake(tmp_path / "lake", photos)
    open_demo_lake(tmp_path / "lake", photos)
    Lake.open(tmp_path / "lake").record_inputs(
        str(tmp_path / "study"), demo_lake.last_settings(Settings)
    )
    with pytest.raises(EgolakeError, match="not the demo's"):
        open_demo_lake(tmp_path / "lake", photos)


@pytest.mark.spark
def test_the_command_runs_on_spark_and_runs_again(spark, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("egolake.demo.cohort.WEARERS", WEARERS[1:2])
    monkeypatch.setattr("egolake.cli.demo.demo_photos", lambda: tmp_path / "photos")
    monkeypatch.setattr("egolake.cli.demo.demo_lake", lambda: tmp_path / "lake")
    for opening in ("Analysed 117 photos", "Nothing new"):
        assert main(["demo"]) == 0
        printed = capsys.readouterr().out
        assert printed.startswith(opening)
        assert printed.count("informal, 2 people, 21 min") == 2
        assert "NO" not in printed.split()
        assert f"egolake review --lake {tmp_path / 'lake'}" in printed
