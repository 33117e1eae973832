"""The one test of whether a lake is behind its inputs, and which photos are withheld now."""

import json
import shutil

import pytest
from support.entries import enter_label
from support.lakes import FIRST, LATE, ODD_ID, SECOND, stage_talk
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants
from egolake.nightly.freshness import Freshness, check_freshness, withheld_photos, withheld_version

SPAN = "participant_id,start,end\n007,2025-05-15 09:00,2025-05-15 10:00\n"


def roster(photos, own, other=None):
    rows = [{"participant_id": "007", **own}, {"participant_id": ODD_ID, **(other or {})}]
    write_participants(photos, rows)


def status(lake, capsys):
    capsys.readouterr()
    main(["status", "--format", "json", "--lake", str(lake.root)])
    return " ".join(json.loads(capsys.readouterr().out)["problems"])


WAYS_TO_WITHHOLD = {
    "command": ("excluded", lambda _, lake: main(["exclude", "007", "2025/05/15", "--lake", lake])),
    "file": ("excluded", lambda photos, _: (photos / "exclusions.csv").write_text(SPAN)),
    "hold": ("held", lambda photos, _: roster(photos, {"reviewed_until": FIRST})),
    "dates": ("outside_study", lambda photos, _: roster(photos, {"study_end": FIRST})),
}


@pytest.mark.parametrize("way", WAYS_TO_WITHHOLD)
def test_what_is_withheld_is_known_before_the_next_run(study, capsys, way):
    photos, lake = study
    reason, withhold = WAYS_TO_WITHHOLD[way]
    expected = dict.fromkeys(lake.read("photos", "007", day=SECOND).photo_id, reason)
    assert withheld_photos(lake, "007").empty
    version = withheld_version(lake)

    withhold(photos, str(lake.root))
    assert withheld_version(lake) != version
    assert withheld_photos(lake, "007").to_dict() == expected
    assert withheld_photos(lake, ODD_ID).empty
    with pytest.raises(EgolakeError, match="results of 007 include photos that are now excluded"):
        check_freshness(lake).require("report", allow_behind=True)
    assert "results of 007 include photos" in status(lake, capsys)

    run_in_process(photos, lake)
    assert check_freshness(lake) == Freshness()
    assert withheld_photos(lake, "007").to_dict() == expected


def test_labels_and_arms_put_the_lake_behind_but_new_photos_do_not(study, capsys):
    photos, lake = study
    stage_talk(photos, "007", LATE)
    assert check_freshness(lake) == Freshness()
    enter_label(lake, ODD_ID, lake.read("photos", ODD_ID))
    check_freshness(lake).require("report", allow_behind=True)
    roster(photos, {"arm": "a"})
    found = check_freshness(lake)
    assert not found.withheld
    assert f"labels of {ODD_ID} have changed" in status(lake, capsys)
    assert "study's files or settings have changed for 007" in found.behind[0]
    with pytest.raises(EgolakeError, match="Run `egolake run`, then report"):
        found.require("report", allow_behind=True)
    run_in_process(photos, lake)
    assert check_freshness(lake) == Freshness()


def test_a_malformed_file_withholds_everything_and_a_missing_folder_is_only_noted(study, capsys):
    photos, lake = study
    (photos / "exclusions.csv").write_text("participant_id,start,end\n007,2025-05-15 09:00,\n")
    assert "exclusions.csv, line 2" in check_freshness(lake).withheld[0]
    assert "exclusions.csv, line 2" in status(lake, capsys)
    with pytest.raises(EgolakeError, match="line 2"):
        withheld_photos(lake, ODD_ID)

    shutil.rmtree(photos)
    found = check_freshness(lake)
    assert not found.problems
    assert "not available here" in found.unchecked[0]
    main(["exclude", "007", "2025/05/15", "--lake", str(lake.root)])
    assert check_freshness(lake).withheld


def test_a_run_for_one_participant_mixes_neither_arms_nor_time_zones(study):
    photos, lake = study
    roster(photos, {"arm": "a"}, {"arm": "b"})
    run_in_process(photos, lake)
    roster(photos, {"arm": "b"}, {"arm": "a"})
    run_in_process(photos, lake, participants=["007"])
    assert [each["arm"] for each in lake.read("participants").attributes] == ["b", "a"]
    assert check_freshness(lake) == Freshness()

    (photos / "participants.csv").unlink()
    run_in_process(photos, lake)
    moved = quick_settings(ingest={"timezone": "Asia/Tokyo"})
    summary = run_in_process(photos, lake, moved, participants=["007"])
    assert f"half-updated until a run finishes {ODD_ID}" in summary.describe()
    with pytest.raises(EgolakeError, match=f"changed for {ODD_ID}"):
        check_freshness(lake).require("export")
