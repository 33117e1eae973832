"""Photos stay one participant's, and those that leave the analysis leave storage."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from study.staged import picture, with_exif
from support.entries import enter_label
from support.lakes import FIRST, LATE, ODD_ID, SECOND, assert_same, contents, stage_talk
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants
from egolake.nightly import run
from egolake.nightly.checks import ownership

EXCLUDED = "2025/05/14/090200.jpg"


def egolake(lake, *arguments):
    return main([*arguments, "--lake", str(lake.root)])


def stopped(photos, lake, **options):
    with pytest.raises(EgolakeError, match="Could not update") as error:
        run_in_process(photos, lake, **options)
    return str(error.value)


def tables_with(lake, *needles):
    """In any version."""
    return {
        path.parents[1].name
        for path in Path(lake.root.path).glob("tables/*/*=*/*.parquet")
        for text in [repr(pq.ParquetFile(path).read().to_pylist())]
        if any(needle in text for needle in needles)
    }


def is_stored(lake, name):
    return any(Path(lake.root.path).rglob(f"participant_id={name}"))


def test_a_withdrawn_persons_photos_return_under_no_name(study):
    photos, lake = study
    unseen = stage_talk(photos, "007", LATE)
    theirs = set(lake.read("files", "007").content_id)
    assert egolake(lake, "erase", "007", "--yes") == 0
    before = contents(lake)
    (photos / "late card").mkdir()
    for number, photo in enumerate(unseen):
        touched = with_exif(photo.read_bytes(), DateTimeOriginal=f"2025:06:01 10:0{number}:00")
        (photos / "late card" / f"IMG_{number}.JPG").write_bytes(touched)
    stage_talk(photos, "07", LATE)
    (photos / "exclusions.csv").write_text("participant_id,start,end\n07,2025-05-01,2025-05-01\n")
    (photos / "007").rename(photos / "someone")
    message = stopped(photos, lake)
    assert "update 07: the name looks like 007" in message
    assert "update late card: it has 5 photos of 007" in message
    assert "update someone: it has 15 photos of 007" in message
    assert_same(contents(lake), before)
    assert not any(is_stored(lake, name) for name in ("07", "someone", "late%20card"))

    (photos / "someone").rename(photos / ODD_ID / "second card")
    shutil.rmtree(photos / "late card")
    assert egolake(lake, "erase", "07", "--yes") == 0
    for _ in range(2):
        assert f"update {ODD_ID}: it has 15 photos of 007" in stopped(photos, lake)
        assert tables_with(lake, *theirs) == set()
    shutil.rmtree(photos / ODD_ID / "second card")
    run_in_process(photos, lake)
    assert_same(contents(lake), before)
    assert not lake.is_half_updated()


def test_the_same_photos_count_for_nobody_else(study, capsys):
    photos, lake = study
    before, version = contents(lake), lake.version("files")
    shutil.copytree(photos / "007", photos / "007 copy")
    shutil.copytree(photos / "007/2025/05/15", photos / ODD_ID / "2025/05/15")
    message = stopped(photos, lake)
    assert "update 007 copy: it has 10 photos in common with 007" in message
    assert f"update {ODD_ID}: it has 5 photos in common with 007" in message
    assert "update 007:" not in message
    assert_same(contents(lake), before)
    assert lake.version("files") == version
    for name in ("007", "007 copy"):
        assert egolake(lake, "erase", name, "--yes") == 1
        assert "in common" in capsys.readouterr().err
    assert lake.withdrawn() == set()

    shutil.rmtree(photos / "007 copy")
    assert egolake(lake, "exclude", ODD_ID, "2025/05/15") == 0
    run_in_process(photos, lake)
    assert len(lake.read("photos")) == 15
    assert egolake(lake, "erase", ODD_ID, "--yes") == 0
    stage_talk(photos, "007", LATE)
    assert run_in_process(photos, lake).photos == 5


def test_a_few_pictures_in_common_stop_nobody_and_count_for_one_at_most(study):
    photos, lake = study
    stray = photos / "007" / EXCLUDED
    for name in ("007", ODD_ID):
        for minute, content in enumerate(["black", "test card"]):
            (photos / name / f"2025/05/14/08{minute}000.jpg").write_bytes(picture(content))
    shutil.copy(stray, photos / ODD_ID / "2025/05/14/100000.jpg")
    stray_id = lake.read("photos", "007").set_index("path").photo_id[f"007/{EXCLUDED}"]
    assert "Excluded from 007, since it has 3 photos in" in run_in_process(photos, lake).describe()
    assert len(lake.read("photos")) == 14
    assert tables_with(lake, stray_id) == {"files"}
    assert not run_in_process(photos, lake).step_units

    assert egolake(lake, "erase", "007", "--yes") == 0
    (photos / "next").mkdir()
    shutil.copy(stray, photos / "next/20250601_090000.jpg")
    assert "next, since it has 1 photo of 007" in run_in_process(photos, lake).describe()
    assert len(lake.read("photos")) == 5


def test_a_renamed_participant_keeps_their_entries_by_the_way_that_the_message_gives(study):
    photos, lake = study
    assert egolake(lake, "exclude", "007", EXCLUDED, "2025/05/15") == 0
    assert egolake(lake, "correct", "not-a-person", "007-P001") == 0
    run_in_process(photos, lake)
    before = contents(lake, skip=["participants"])
    write_participants(photos, [{"participant_id": ODD_ID}])
    (photos / "007").rename(photos / "bond")
    for allow_emptied in (False, True):
        message = stopped(photos, lake, allow_emptied=allow_emptied)
        assert "give the folder its old name again" in message
        assert "mount" not in message
        assert not is_stored(lake, "bond")
        assert egolake(lake, "erase", "bond", "--yes") == 1
    (photos / "bond").rename(photos / "007")
    run_in_process(photos, lake)
    assert_same(contents(lake, skip=["participants"]), before)
    assert not any((lake.root / "former").iterdir())


def test_someone_who_begins_afresh_under_a_new_name_leaves_nothing_behind(study):
    photos, lake = study
    write_participants(photos, [{"participant_id": "007"}])
    (photos / ODD_ID).rename(photos / "bond")
    run_in_process(photos, lake, allow_emptied=True)
    assert len(lake.read("photos", "bond")) == 5
    assert not any(Path(lake.root.path).rglob("*Neil*"))
    assert not run_in_process(photos, lake).step_units


def test_no_flag_deletes_a_coders_work_or_analyses_an_excluded_photo(study, capsys):
    photos, lake = study
    assert egolake(lake, "correct", "not-a-person", f"{ODD_ID}-P001") == 0
    assert egolake(lake, "exclude", ODD_ID, EXCLUDED) == 0
    enter_label(lake, ODD_ID, lake.read("photos", ODD_ID))
    write_participants(photos, [{"participant_id": "007"}])
    (photos / ODD_ID).rename(photos / "bond")
    run_in_process(photos, lake, allow_emptied=True, accept_losses=True)
    assert len(lake.read("photos", "bond")) == 4
    assert all(len(lake.read(table, ODD_ID)) for table in ("labels", "corrections", "exclusions"))
    stage_talk(photos, "bond", LATE)
    assert run_in_process(photos, lake).photos == 5

    assert egolake(lake, "erase", "bond", "--yes") == 1
    assert "If they are one person, name both" in capsys.readouterr().err
    assert egolake(lake, "erase", "bond", ODD_ID, "--yes") == 0
    assert not any(Path(lake.root.path).rglob("*Neil*"))


def test_photos_that_are_excluded_deleted_or_held_leave_storage(study, monkeypatch):
    photos, lake = study
    photo_ids = lake.read("photos", "007", day=FIRST).set_index("path").photo_id
    excluded, deleted = photo_ids.pop(f"007/{EXCLUDED}"), photo_ids.iloc[0]
    assert {"faces", "scenes", "photos"} < tables_with(lake, excluded)
    others = set(Path(lake.root.path).glob("tables/*/*Neil*/*"))
    assert egolake(lake, "exclude", "007", EXCLUDED) == 0
    assert "earlier versions of the results of 007" in run_in_process(photos, lake).describe()
    assert tables_with(lake, excluded) == {"files"}
    assert set(Path(lake.root.path).glob("tables/*/*Neil*/*")) == others

    def kill(*_):
        raise KeyboardInterrupt

    (photos / photo_ids.index[0]).unlink()
    for owner, function in ((run._Run, "_clear_other_models_rows"), (run, "purge_history")):
        with monkeypatch.context() as patch:
            patch.setattr(owner, function, kill)
            with pytest.raises(KeyboardInterrupt):
                run_in_process(photos, lake)
    assert tables_with(lake, deleted)
    run_in_process(photos, lake)
    assert tables_with(lake, deleted) == set()

    version, held = lake.version("people"), lake.read("photos", "007", day=SECOND).photo_id
    stage_talk(photos, "007", LATE)
    run_in_process(photos, lake)
    assert len(lake.read("people", "007", version=version))

    write_participants(photos, [{"participant_id": "007", "reviewed_until": FIRST}])
    run_in_process(photos, lake)
    assert tables_with(lake, *held, repr(SECOND)) == {"files"}


def test_a_covered_lens_is_nobodys_picture_and_a_video_is_one():
    rows = [(f"black{n}", None, "accepted", "black") for n in range(3)]
    rows += [("film", 30.0 * n, "held", "film") for n in range(5)]
    rows += [("early", None, "outside_study", "early"), ("broken", None, "accepted", np.nan)]
    assert ownership.pictures(pd.DataFrame(rows, columns=ownership.COLUMNS)).to_dict() == {
        "film": "film"
    }
