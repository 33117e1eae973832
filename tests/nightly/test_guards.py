"""Each mistake gets one sentence and a non-zero exit, and loses nothing."""

import json
import os
import shutil
import stat

import pytest
from support.lakes import LATE, ODD_ID, assert_same, contents, stage_talk
from support.nightly import run_in_process
from support.processes import call

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants


@pytest.fixture
def refused(capsys):
    def refusal(*arguments):
        assert main(list(map(str, arguments))) == 1
        [sentence] = capsys.readouterr().err.splitlines()
        return sentence

    return refusal


def test_an_empty_or_missing_folder_leaves_no_lake(tmp_path, refused):
    (tmp_path / "empty").mkdir()
    for folder in ("empty", "missing"):
        assert folder in refused("run", tmp_path / folder, "--lake", tmp_path / "lake")
    assert not (tmp_path / "lake").exists()


@pytest.mark.parametrize("keep_folder", [False, True])
def test_a_folder_that_is_suddenly_empty_keeps_its_results_and_stops_nobody_else(
    study, refused, keep_folder
):
    photos, lake = study
    before = contents(lake, "007")
    stage_talk(photos, ODD_ID, LATE)
    shutil.rmtree(photos / "007")
    if keep_folder:
        (photos / "007").mkdir()
        (photos / "007" / ".DS_Store").write_text("left behind")
    with pytest.raises(EgolakeError, match="photos of 007 are gone"):
        run_in_process(photos, lake)
    assert_same(contents(lake, "007"), before)
    assert LATE in set(lake.read("interactions", ODD_ID).day)
    assert not lake.is_half_updated()
    last = lake.read("runs").sort_values("started_at").iloc[-1]
    assert (last.outcome, "photos of 007 are gone" in last.reason) == ("failed", True)
    assert "photos of 007 are gone" in refused("run", photos, "--lake", lake.root)
    run_in_process(photos, lake, allow_emptied=True)
    assert set(lake.read("interactions").participant_id) == {ODD_ID}


def test_losing_the_participants_file_releases_no_hold(study, refused):
    photos, lake = study
    sheet = write_participants(photos, [{"participant_id": "007", "hold": "yes"}])
    assert "On hold, so not analysed: 007" in run_in_process(photos, lake).describe()
    sheet.unlink()
    assert "007 are on hold" in refused("run", photos, "--lake", lake.root)
    assert lake.read("photos", "007").empty


def test_a_second_run_is_refused_at_once(study, refused):
    photos, lake = study
    with lake.lock():
        assert "Another egolake command" in refused("run", photos, "--lake", lake.root)


def test_a_lake_from_a_newer_version_is_refused(study, refused):
    photos, lake = study
    (lake.root / "lake.json").write_text(json.dumps({"format_version": 99}))
    assert "upgrade egolake" in refused("run", photos, "--lake", lake.root)


def test_the_lake_is_never_put_among_other_files(small_study, tmp_path, refused):
    photos, _ = small_study
    (tmp_path / "thesis.txt").write_text("mine")
    assert "not a lake" in refused("run", photos, "--lake", tmp_path)
    assert "only ever read" in refused("run", photos, "--lake", photos / "lake")
    assert "with [ in it" in refused("run", photos, "--lake", tmp_path / "lake [2]")


def test_only_the_owner_can_read_a_lake(small_study):
    assert stat.S_IMODE(os.stat(small_study[1].root).st_mode) == 0o700


def test_one_bad_file_is_named_and_a_night_of_them_fails(study):
    photos, lake = study
    added = stage_talk(photos, "007", LATE)
    added[0].write_bytes(b"")
    summary = run_in_process(photos, lake)
    assert added[0].name in summary.describe()
    assert (summary.photos, summary.mostly_failed) == (4, False)
    for second in range(12):
        added[0].with_name(f"1000{second:02}.jpg").write_text("not a photo")
    assert run_in_process(photos, lake).mostly_failed
    assert not run_in_process(photos, lake).mostly_failed


def test_a_photo_that_vanishes_during_the_run_is_not_recorded_as_done(study, monkeypatch):
    photos, lake = study
    [photo, *_] = stage_talk(photos, "007", LATE)
    record_inputs = type(lake).record_inputs

    def unmount_before_signals(*arguments):
        photo.unlink(missing_ok=True)
        record_inputs(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(type(lake), "record_inputs", unmount_before_signals)
        with pytest.raises(EgolakeError, match=photo.name):
            run_in_process(photos, lake)
    stage_talk(photos, "007", LATE)
    assert run_in_process(photos, lake).photos == 5


def test_a_dry_run_shows_the_work_and_writes_nothing(study, tmp_path, capsys):
    photos, lake = study
    stage_talk(photos, "007", LATE)[0].write_bytes(b"")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert main(["run", str(photos), "--lake", str(lake.root), "--dry-run"]) == 0
    first, second = capsys.readouterr().out.split(ODD_ID)
    for expected in ("14 accepted", "narrative", "2025-05-12 09:01 to 2025-05-15 09:04"):
        assert expected in first
    assert "rejected 007/2025/05/12/090000.jpg" in first
    assert "signals (1 day, 4 photos)" in first
    assert "to do: nothing" in second
    assert main(["run", str(photos), "--lake", str(tmp_path / "new"), "--dry-run"]) == 0
    assert "signals (3 days, 14 photos)" in capsys.readouterr().out
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_missing_java(small_study, tmp_path):
    photos, _ = small_study
    done = call("egolake", "run", photos, "--lake", "lake", cwd=tmp_path, JAVA_HOME=str(tmp_path))
    assert done.returncode == 1
    *progress, sentence = done.stderr.splitlines()
    assert "Java was not found" in sentence
    assert all("ingest: starting" in line for line in progress)


def test_an_unreachable_jar(small_study, tmp_path):
    settings = tmp_path / "ivy.xml"
    settings.write_text(
        '<ivysettings><settings defaultResolver="empty"/><resolvers>'
        f'<ibiblio name="empty" m2compatible="true" root="{tmp_path.as_uri()}"/>'
        "</resolvers></ivysettings>"
    )
    done = call(
        *("egolake", "sql", "SELECT * FROM photos", "--engine", "spark"),
        *("--lake", small_study[1].root),
        cwd=tmp_path,
        EGOLAKE_CACHE=str(tmp_path / "cache"),
        EGOLAKE_IVY_SETTINGS=str(settings),
    )
    assert done.returncode == 1
    [sentence] = done.stderr.splitlines()
    assert "Could not download io.delta" in sentence
