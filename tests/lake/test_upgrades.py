"""A lake that a release has made opens whole, from another folder than it was made in."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from support.lakes import read_only
from support.nightly import run_in_process
from support.reviewing import session_of

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.lake import upgrades
from egolake.lake.contracts import Column, contracts
from egolake.lake.evolution import Difference, difference
from egolake.lake.lock import Busy
from egolake.lake.state import read_state
from egolake.lake.store import Lake
from egolake.lake.tables import Table
from egolake.nightly.migrations import awaits_first_run, open_lake
from egolake.nightly.settings import Settings
from egolake.review.app import create_app
from egolake.training.registry.models import Registry

ENTRIES = ("labels", "corrections", "exclusions")
CHAMPIONS = {"detection": 2, "category": 1, "activity": 1, "cohesion": 1}
VERSIONS = {"detection": [1, 2], "category": [1, 2], "activity": [1], "cohesion": [1]}


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).parent / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_rows_as_released(released, tables=None, columns=None):
    lake = Lake(released / "lake")
    for table, rows in json.loads((released / "rows.json").read_text()).items():
        if tables is None or table in tables:
            names = columns or list(rows[0])
            found = lake.read(table, columns=names)
            found = json.loads(found.to_json(orient="records", date_format="iso", date_unit="us"))
            assert found == [{name: row[name] for name in names} for row in rows], table


def assert_whole(released):
    lake = Lake(released / "lake")
    state = read_state(lake.root)
    assert (state.format_version, state.migrations) == (3, list(upgrades.MIGRATIONS))
    assert {difference(lake.table(name)) for name in contracts()} == {Difference()}
    assert_rows_as_released(released)
    assert_review_shows_the_interactions(lake)
    assert lake.withdrawn() == {"gone"}
    settings = lake.last_settings(Settings)
    assert settings.summary.valid_day_hours == 0.1  # It was stored beside summary.absence_minutes.
    registry = Registry.of(lake.root, settings)
    for task, numbers in VERSIONS.items():
        assert sorted(version.version for version in registry.versions(task)) == numbers
        assert registry.champion(task).version == CHAMPIONS[task]
        assert all(map(registry.load, registry.versions(task)))


def assert_review_shows_the_interactions(lake):
    client = create_app(lake, "t", session_of(lake)).test_client()
    shown = client.get("/t/api/day?participant=d&day=2025-05-15").json
    spans = sorted(
        (it["first"], it["last"]) for it in shown["items"] if it["kind"] == "interaction"
    )
    rows = lake.read("interactions", "d").sort_values("started_at")
    assert len(rows) == 2
    assert [[shown["photos"][end]["time"] for end in span] for span in spans] == [
        [row.started_at.timestamp(), row.ended_at.timestamp()] for row in rows.itertuples()
    ]


def test_a_command_that_only_reads_opens_it_whole(released, capsys):
    (left := released / "lake/scratch/training").mkdir(parents=True, exist_ok=True)
    assert main(["exclude", "--list", "--lake", str(released / "lake")]) == 0
    assert "c/2025/05/15/110300.jpg" in capsys.readouterr().out
    assert not left.exists()
    assert_whole(released)
    with read_only(Lake(released / "lake")):
        open_lake(released / "lake")


def test_an_upgrade_can_be_killed_after_any_write(released, monkeypatch):
    passed = set()

    def dying(function, point):
        def die_the_first_time(*arguments):
            place = (function, point(*arguments))
            function(*arguments)
            if place not in passed:
                passed.add(place)
                raise KeyboardInterrupt

        return die_the_first_time

    def written(draft, path):
        return Path(draft).read_text() if Path(path).name == "lake.json" else Path(path).name

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", dying(os.replace, written))
        patch.setattr(Table, "create", dying(Table.create, lambda table: table.folder.name < "m"))
        for _ in range(200):
            try:
                open_lake(released / "lake")
                break
            except KeyboardInterrupt:
                assert read_state(Lake(released / "lake").root).format_version == 3
    assert len(passed) > 4 + len(upgrades.MIGRATIONS)
    assert_whole(released)


def test_the_next_night_keeps_it_whole_and_extracts_nothing_again(released):
    # The registry is out of reach during the upgrade, so the run has to migrate its models.
    elsewhere = (released / "lake" / "mlflow").rename(released / "mlflow")
    lake = open_lake(released / "lake")
    elsewhere.rename(released / "lake" / "mlflow")
    stored = lake.last_settings(Settings).model_dump()
    settings = Settings(**stored | {"context": {"enabled": False}, "ingest": {"timezone": "UTC"}})
    faces = lake.read("faces").set_index("face_id").embedding.map(tuple)
    summary = run_in_process(released / "photos", lake, settings)
    assert summary.photos == 0
    assert not [note for note in summary.notes if "lost or changed" in note]
    assert lake.read("company").model_version.notna().all()
    pd.testing.assert_series_equal(
        lake.read("faces").set_index("face_id").embedding.map(tuple), faces
    )
    assert not awaits_first_run(lake)
    assert_rows_as_released(released, ENTRIES)
    assert_rows_as_released(released, ["people"], ["person_id", "status", "n_faces"])
    assert_rows_as_released(released, ["activities"], ["photo_id", "activity", "source"])
    registry = Registry.of(lake.root, settings)
    for task in ("detection", "activity", "cohesion"):
        assert registry.champion(task).version == CHAMPIONS[task]
    assert not run_in_process(released / "photos", lake, settings).step_units

    (released / "photos" / "gone").rename(released / "photos" / "back")
    with pytest.raises(EgolakeError, match="gone has withdrawn"):
        run_in_process(released / "photos", lake, settings)
    assert lake.read("photos", "back").empty


def test_its_registry_serves_a_new_lake(released):
    (released / "new").mkdir()
    (released / "lake/mlflow").rename(released / "new/mlflow")
    for folder in (released / "photos").iterdir():
        if folder.is_dir() and folder.name != "d":
            shutil.rmtree(folder)
        elif folder.is_file():
            folder.unlink()
    assert run_in_process(released / "photos", released / "new").outcome == "succeeded"
    registry = Registry.of(Lake(released / "new").root, Settings())
    assert registry.champion("detection").version == CHAMPIONS["detection"]
    assert all(map(registry.load, registry.versions("detection")))


@pytest.mark.spark
def test_it_is_exported_as_it_was_even_when_read_only(released, spark, caplog):
    lake, out = Lake(released / "lake"), released / "release"
    with read_only(lake):
        assert main(["export", "--out", str(out), "--lake", str(lake.root)]) == 0
    assert "An earlier egolake made" in caplog.text
    assert "no erasure's receipt will name this" in caplog.text
    minutes = [
        row["minutes"] for row in json.loads((released / "rows.json").read_text())["interactions"]
    ]
    assert pd.read_csv(out / "interactions.csv").minutes.tolist() == minutes
    assert not (out / "epochs.csv").exists()
    assert "An earlier release" in (out / "methods.md").read_text()


def test_a_dry_run_leaves_it_to_the_earlier_release(released, capsys):
    def stored():
        return {path: path.stat().st_mtime_ns for path in released.rglob("*")}

    before = stored()
    assert main(["run", f"{released}/photos", "--dry-run", "--lake", f"{released}/lake"]) == 0
    assert "15 accepted, 1 excluded" in capsys.readouterr().out
    assert stored() == before


def test_its_champion_is_evaluated_even_when_read_only(released, capsys):
    with read_only(Lake(released / "lake")):
        assert main(["evaluate", "detection", "--lake", f"{released}/lake"]) == 0
    assert "version 2" in capsys.readouterr().out


def test_only_an_entry_point_that_has_the_migrations_upgrades_it(released):
    with pytest.raises(EgolakeError, match="`egolake status` upgrades it"):
        Lake.open(released / "lake")


def test_a_lost_table_of_entries_is_not_taken_for_a_new_one(released):
    shutil.rmtree(released / "lake/tables/exclusions")
    with pytest.raises(EgolakeError, match=r"lost .*exclusions"):
        open_lake(released / "lake")
    (released / "lake/tables/exclusions").mkdir()
    assert open_lake(released / "lake").read("exclusions").empty


def test_a_damaged_file_of_derived_rows_does_not_stop_the_upgrade(released):
    for file in Lake(released / "lake").table("photos").files():
        Path(file.path).write_bytes(b"PAR1")
    assert upgrades.is_current(open_lake(released / "lake"))
    assert_rows_as_released(released, ENTRIES)


def test_nothing_is_upgraded_without_the_lock(released):
    lake = Lake(released / "lake")
    with lake.lock(), pytest.raises(Busy):
        open_lake(lake.root)
    with read_only(lake), pytest.raises(EgolakeError, match="have its owner"):
        open_lake(lake.root)
    assert read_state(lake.root).format_version == 1


def test_a_new_column_needs_no_migration(lake, monkeypatch):
    before, old = lake.read("events"), contracts()["events"]
    mood = Column(type="string", meaning="How it felt", nullable=True)
    new = old.model_copy(update={"columns": old.columns | {"mood": mood}})
    monkeypatch.setitem(contracts(), "events", new)
    open_lake(lake.root).replace("events", ["007"], lake.read("events", "007").assign(mood="calm"))
    after = lake.read("events")
    pd.testing.assert_frame_equal(after.drop(columns="mood"), before)
    assert after.mood.tolist() == ["calm", "calm", None]
