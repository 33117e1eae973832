"""The lake notices when it is not what its receipts say."""

import shutil
from pathlib import Path

import pytest
from support.entries import enter_label
from support.lakes import FIRST, LATE, ODD_ID, assert_same, contents, stage_talk
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError


def a_file(lake, table):
    return Path(min(lake.table(table).files(), key=lambda f: (f.participant_id, f.first_day)).path)


def test_lost_tables_and_files_are_rebuilt_and_nothing_else(small_study, lake, opened):
    photos, whole = small_study
    for table in ("interactions", "track_scores", "participants"):
        shutil.rmtree(lake.uri(table))
    a_file(lake, "scenes").unlink()
    a_file(lake, "events").write_bytes(b"")
    assert main(["status", "--lake", str(lake.root)]) == 1
    summary = run_in_process(photos, lake)
    assert "in events, interactions, scenes, track_scores" in summary.describe()
    assert summary.step_units == {"signals": 1, "series": 1, "detection": 3, "summary": 3}
    assert len(opened) == 5
    assert_same(contents(lake), contents(whole))


def test_a_command_that_meets_a_damaged_file_says_what_mends_it(lake, capsys):
    Path(lake.table("people").files()[0].path).write_bytes(b"PAR1")
    assert main(["correct", "wearer", "007-P001", "--lake", str(lake.root)]) == 1
    assert "table people is damaged; `egolake maintain` and then" in capsys.readouterr().err


def test_lost_receipts_open_no_photo_and_keep_the_results_of_a_missing_folder(study, opened):
    photos, lake = study
    before = contents(lake)
    shutil.rmtree(lake.root / "receipts")
    (photos / ODD_ID).rename(photos.parent / "unmounted")
    with pytest.raises(EgolakeError, match="are gone"):
        run_in_process(photos, lake)
    assert_same(contents(lake), before)
    assert opened == []


def test_after_a_restore_new_days_return_and_lost_labels_are_named(study, tmp_path, opened):
    photos, lake = study
    last_night = shutil.copytree(lake.root / "tables", tmp_path / "last night")
    stage_talk(photos, "007", LATE)
    enter_label(lake, "007", lake.read("photos", "007", day=FIRST))
    run_in_process(photos, lake)
    expected = contents(lake)
    today = Path(lake.root / "tables").rename(tmp_path / "today")
    shutil.copytree(last_night, lake.root / "tables")

    with pytest.raises(EgolakeError, match=f"lost entries.*Restore {lake.uri('labels')} from a"):
        run_in_process(photos, lake)
    assert len(opened) == 10
    assert LATE in set(lake.read("interactions").day)
    # A later entry must not make the table look whole.
    enter_label(lake, "007", lake.read("photos", "007", day=LATE))
    assert lake.table("labels").watermarks.lost_until()

    shutil.rmtree(lake.uri("labels"))
    shutil.copytree(today / "labels", lake.uri("labels"))
    run_in_process(photos, lake)
    assert_same(contents(lake), expected)


def test_nothing_is_analysed_without_a_lost_exclusion_until_that_is_accepted(small_study, lake):
    photos, _ = small_study
    assert main(["exclude", "007", "2025/05/14/090000.jpg", "--lake", str(lake.root)]) == 0
    run_in_process(photos, lake)
    [lost] = lake.table("exclusions").files()
    Path(lost.path).unlink()
    with pytest.raises(EgolakeError, match=f"Nothing was analysed.*Restore {lost.path}"):
        run_in_process(photos, lake)
    assert len(lake.read("photos")) == 14
    assert run_in_process(photos, lake, accept_losses=True).photos == 1
