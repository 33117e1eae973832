"""A lake that release 0.2.0 made opens whole, and the next run keeps what people entered."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from support.entries import enter_label
from support.nightly import run_in_process

from egolake.cli import main
from egolake.lake.contracts import contracts
from egolake.lake.evolution import Difference, difference
from egolake.lake.state import FORMAT_VERSION, read_state
from egolake.lake.storage import names_in
from egolake.lake.store import Lake
from egolake.lake.temporary_files import drafts, working_folder
from egolake.lake.upgrades import is_current
from egolake.nightly.freshness import check_freshness
from egolake.nightly.migrations import open_lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.review.app import create_app
from egolake.review.wearer import CodingSession
from egolake.training.registry.models import Registry

ARCHIVE = Path(__file__).parent / "released" / "format-2.tar.xz"
ENTRIES = ("labels", "corrections", "exclusions", "sampled_days")
CHAMPIONS = {"detection": 2, "category": 2, "company": 2, "activity": 2, "cohesion": 1}
"""Each was trained on participant 007. The versions before them are starters."""


def extracted(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The extracted archive, once a command that only reads has opened its lake."""
    folder = extracted(tmp_path_factory.mktemp("format-2"))
    assert main(["exclude", "--list", "--lake", str(folder / "lake")]) == 0
    return folder


def assert_rows_as_released(lake, released, table, columns=None):
    rows = json.loads((released / "rows.json").read_text())[table]
    names = columns or list(rows[0])
    found = lake.read(table, columns=names)
    found = json.loads(found.to_json(orient="records", date_format="iso", date_unit="us"))
    assert rows
    assert found == [{name: row[name] for name in names} for row in rows], table


def assert_models_as_released(lake, replaced=()):
    registry = Registry.of(lake.root, lake.last_settings(Settings))
    for task, number in CHAMPIONS.items():
        versions, champion = registry.versions(task), registry.champion(task)
        last = number + (task in replaced)
        assert [version.version for version in versions] == list(range(1, last + 1))
        assert versions[number - 1].participants == ("007",)
        assert (champion.version, champion.is_starter) == (last, task in replaced)
        assert all(registry.load(version).inputs for version in versions)


def test_it_opens_whole(released):
    lake = Lake(released / "lake")
    assert read_state(lake.root).format_version == FORMAT_VERSION
    assert {difference(lake.table(name)) for name in contracts()} == {Difference()}
    for table in json.loads((released / "rows.json").read_text()):
        assert_rows_as_released(lake, released, table)
    assert lake.withdrawn() == {"gone"}
    state = read_state(lake.root)
    assert (state.registry["name"], state.has_models) == ("egolake", True)
    settings = lake.last_settings(Settings)  # They were stored with summary.absence_minutes.
    assert settings.summary.valid_day_hours == 0.1
    assert list(settings.questions.asked()["drink"]) == ["yes", "no"]
    assert_models_as_released(lake)


def test_what_its_killed_commands_left_is_still_dealt_with(tmp_path):
    extracted(tmp_path)
    killed = {"run_id": "killed", "started_at": "2030-01-01T01:30:00+00:00", "settings": "{}"}
    (tmp_path / "lake/running.json").write_text(json.dumps(killed))
    (tmp_path / "lake/drafts").mkdir(exist_ok=True)
    (tmp_path / "lake/drafts/1.json").write_text(json.dumps({"folder": f"{tmp_path}/release"}))
    (tmp_path / "lake/drafts/2.json").write_text(json.dumps({"folder": f"{tmp_path}/away/release"}))
    (draft := tmp_path / ".release.egolake-draft").mkdir()
    with working_folder(Lake(tmp_path / "lake").root, "training") as in_use:
        lake = open_lake(tmp_path / "lake")
        assert in_use.exists()
    assert read_state(lake.root).running == killed
    assert not draft.exists()
    assert drafts(lake.root) == [tmp_path / "away/.release.egolake-draft"]  # On another machine.
    assert not {"running.json", "drafts", "upkeep.json", "registry.json"} & set(names_in(lake.root))


@pytest.mark.parametrize("table", ["company", "participant_days", "moments"])
def test_a_lost_table_of_derived_rows_does_not_stop_the_upgrade(tmp_path, table):
    shutil.rmtree(extracted(tmp_path) / "lake/tables" / table)
    lake = open_lake(tmp_path / "lake")
    assert is_current(lake)
    assert not lake.table(table).exists()  # Or a reader would take it for an empty one.


def test_the_views_that_read_totals_are_whole_before_any_run(released):
    cohort = Cohort(Lake(released / "lake"), engine="local")
    observed = 60 * cohort.table("participant_days").usable_hours.sum()
    assert 60 * cohort.table("time_of_day").usable_hours.sum() == pytest.approx(observed)
    assert cohort.table("activity_minutes").minutes.sum() == pytest.approx(observed)
    assert cohort.table("time_use").alone_minutes_per_day.isna().all()


def test_its_results_are_behind_only_what_is_entered_after_its_last_run(released, tmp_path):
    lake = open_lake(shutil.copytree(released / "lake", tmp_path / "lake"))
    assert not check_freshness(lake).problems
    enter_label(lake, "007", lake.read("photos", "007"))
    assert "labels of 007 have changed" in check_freshness(lake).behind[0]


def test_review_notes_none_of_its_applied_corrections_as_waiting(released):
    lake = Lake(released / "lake")
    assert len(lake.read("corrections", "007"))
    session = CodingSession(settings=lake.last_settings(Settings), unblinds_sample=True)
    client = create_app(lake, "t", session).test_client()
    people = client.get("/t/api/day?participant=007&day=2025-05-15").json["people"]
    assert {person["pending"] for person in people} == {None}


def test_the_next_run_keeps_entries_person_ids_and_models(released, tmp_path):
    lake = open_lake(shutil.copytree(released / "lake", tmp_path / "lake"))
    settings = lake.last_settings(Settings)
    photos = set(lake.read("photos").photo_id)
    assert run_in_process(released / "photos", lake, settings).photos == 0
    assert set(lake.read("photos").photo_id) == photos
    for table in ENTRIES:
        assert_rows_as_released(lake, released, table)
    # Release 0.2.0 took the two glimpses of c's bystander for two people.
    joined = {"c-P005": ["person", 2], "c-P006": ["retired", 0]}
    assert lake.read("people")[["person_id", "status", "n_faces"]].values.tolist() == [
        [row["person_id"], *joined.get(row["person_id"], [row["status"], row["n_faces"]])]
        for row in json.loads((released / "rows.json").read_text())["people"]
    ]
    # The study's company model read features that are no longer computed.
    assert_models_as_released(lake, replaced=["company"])
    answers = lake.read("answers", "007")
    assert {"yes", "no"} == set(answers.answer[answers.question == "drink"])
    assert set(lake.read("interactions", "007").category) == {"formal", "informal"}
    assert not run_in_process(released / "photos", lake, settings).step_units
