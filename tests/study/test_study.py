from datetime import date

import pandas as pd
import pytest
from support.nightly import run_in_process

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.study.holds import check_holds
from egolake.study.load import participant_rows

PHOTO = "20240314_100000.jpg"


def test_everyone_with_a_folder_or_a_row_is_in_the_study(study):
    for folder in ("007", "O'Neil é 100%", ".snapshots", "System Volume Information"):
        study.put(f"{folder}/{PHOTO}")
    rows = "007;europe/madrid;Narrative Clip;01;\r\n;;;;\r\n008;;;B;yes\r\n"
    rows += "O'Neil é 100%;;;;\r\n"
    study.put("Participants.CSV", "\ufeffParticipant ID;Time zone;Camera;Study Arm;Hold\r\n" + rows)
    loaded = study.load(timezone="Asia/Tokyo")
    assert {name: (p.timezone, p.timezone_assumed, p.on_hold) for name, p in loaded.items()} == {
        "007": ("Europe/Madrid", False, False),
        "008": ("Asia/Tokyo", True, True),
        "O'Neil é 100%": ("Asia/Tokyo", True, False),
    }
    assert loaded["007"].attributes == {"study_arm": "01"}
    assert study.ingest("008").empty


@pytest.mark.parametrize(("folder", "written"), [("007", "7"), ("P1", "p1"), ("Zoe\u0308", "Zoë")])
def test_an_id_that_a_spreadsheet_altered_still_finds_its_folder(study, caplog, folder, written):
    study.put(f"{folder}/{PHOTO}")
    study.put("participants.csv", f"participant_id,timezone\n{written},Asia/Tokyo\n")
    assert {name: each.timezone for name, each in study.load().items()} == {folder: "Asia/Tokyo"}
    assert "is taken to be" in caplog.text


def test_ids_that_both_have_a_row_stay_two_people(study):
    study.put(f"007/{PHOTO}")
    study.put("participants.csv", "participant_id,timezone\n7,Asia/Tokyo\n007,Europe/Rome\n")
    assert [each.timezone for each in study.load().values()] == ["Europe/Rome", "Asia/Tokyo"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "participants.csv",
            "participant_id\n7\n",
            "line 2: participant_id '7' could be 007 or 07",
        ),
        (
            "participants.csv",
            "participant_id,timezone\n07,Madrid",
            "line 2: timezone 'Madrid' is not a time",
        ),
        ("participants.csv", "participant_id,timezone\n07,EST", "'EST' is not a time zone"),
        ("participants.csv", "participant_id,arm\n07,a\n07,b", "line 3: .* earlier row"),
        ("participants.csv", "participant_id,arm\n,a", "line 2: participant_id is empty"),
        ("participants.csv", "participant_id,hold\n07,perhaps", "line 2: hold is 'perhaps'"),
        ("participants.csv", "participant_id\n../x", "cannot be the name"),
        ("participants.csv", "participant_id,timezone\n07,GMT", "write Europe/London or UTC"),
        ("participants.csv", "participant_id,Hold photos?\n07,yes", "call it hold"),
        ("participants.csv", "participant_id,hold\nO7,yes", "holds 'O7', who has no folder"),
        ("participants (1).csv", "participant_id\n07", "save it as participants.csv"),
        ("exclusions (1).csv", "", "save it as exclusions.csv"),
        ("Photos to exclude.xlsx", "", "save it as exclusions.csv"),
        ("participants.xls", "PK", "save it as participants.csv"),
        ("timezones.csv", "participant_id,start,timezone\n8,2024-01-31,UTC", "'8' has no folder"),
        ("clock_corrections.csv", "participant_id,add_seconds\n07,", "give either add_seconds"),
        ("clock_corrections.csv", "id,Card,add_seconds\n07,2,60", "'Card', which is not read"),
        ("clock_corrections.csv", "id,foldr,add_seconds\n07,a,60", "rename it to folder"),
        ("clock_corrections.csv", "id,first photo,add_seconds\n07,a.jpg,60", "'first photo'"),
        ("exclusions.csv", "participant_id,start\n07,2024-01-31", "both a start and an end"),
        ("exclusions.csv", "id,start,end\n07,2024-01-31,2024-01-30", "end is before start"),
        ("manifest.csv", "path,taken_at\n", "in the folder of each participant"),
    ],
)
def test_a_bad_study_file_is_refused_with_its_cause(study, name, text, message):
    study.put(f"07/{PHOTO}")
    study.put(f"007/{PHOTO}")
    study.put(name, text)
    with pytest.raises(EgolakeError, match=message):
        study.ingest("07")


def test_remarks_beside_a_clock_correction_are_ignored(study):
    study.put(f"p1/{PHOTO}")
    [before] = study.ingest("p1").taken_at
    study.put("clock_corrections.csv", "id,add_seconds,why,note date,card\np1,60,slow,May,\n")
    assert study.ingest("p1").taken_at.tolist() == [before + pd.Timedelta(minutes=1)]


def test_totals_are_no_participant_in_any_file_but_a_folder_named_sum_is(study):
    study.put(f"p1/{PHOTO}")
    study.put(f"SUM/{PHOTO}")
    study.put("participants.csv", "id,timezone,age\np1,UTC,70\nSUM,,80\nTotal,1,150\n")
    study.put("timezones.csv", "id,start,timezone\np1,2024-04-01,Asia/Tokyo\nTotal,,1\n")
    study.put("clock_corrections.csv", "id,add_seconds\np1,5\nSUM,60\nTotal,65\n")
    study.put("exclusions.csv", "id,start,end\nSUM,2024-03-14,2024-03-14\nTotal,,1\n")
    study.put("SUM/manifest.csv", "path,orientation\nother.jpg,8\nSUM,3\nTotal,11\n")
    ages = {name: each.attributes["age"] for name, each in study.load().items()}
    assert ages == {"SUM": "80", "p1": "70"}
    photo = study.ingest("SUM").loc[PHOTO]
    assert (photo.status, photo.taken_at.minute, photo.orientation) == ("excluded", 1, 3)


def test_a_missing_or_empty_folder_is_refused(study):
    with pytest.raises(EgolakeError, match="There is no folder"):
        study.load()
    study.put("participants.csv", "participant_id\np1\n")
    with pytest.raises(EgolakeError, match="is empty"):
        study.load()


@pytest.mark.parametrize(
    "path",
    [
        "2014/07/20/005655.jpg",
        "DATA/2018_01_02/12/a.jpg",
        "DCIM/100GOPRO/a.jpg",
        "H01/M0102/00010297.JPG",
        PHOTO,
    ],
)
def test_a_card_is_not_taken_for_a_folder_of_participants(study, path):
    study.put(path)
    with pytest.raises(EgolakeError, match="looks like a camera's card"):
        study.load()


def test_participants_may_be_named_like_a_cards_folders(study):
    study.put("2014/2014/07/20/005655.jpg")
    study.put("H01/H01/M0102/00010297.JPG")
    assert list(study.load()) == ["2014", "H01"]


@pytest.mark.parametrize(
    ("row", "by_default", "statuses"),
    [
        ("p1,yes,", False, ["held", "held"]),
        ("p1,,", True, ["held", "held"]),
        ("p1,no,", True, ["accepted", "accepted"]),
        ("p1,,2024-03-14", True, ["accepted", "held"]),
    ],
)
def test_a_hold_lasts_until_the_participant_has_reviewed(study, row, by_default, statuses):
    study.put(f"p1/{PHOTO}")
    study.put("p1/20240315_100000.jpg")
    study.put("participants.csv", f"participant_id,hold,reviewed_until\n{row}\n")
    files = study.ingest(hold=by_default)
    assert files.status.tolist() == statuses
    assert files.day.isna().tolist() == [status == "held" for status in statuses]


@pytest.mark.parametrize("before", ["p1,yes,", "p1,,2024-03-14"])
def test_only_an_explicit_no_releases_a_hold(study, before):
    def load(text):
        study.put("participants.csv", text)
        return study.load()

    study.put(f"p1/{PHOTO}")
    header = "participant_id,hold,reviewed_until\n"
    stored = participant_rows(load(header + before))
    for slip in (header, header + "p1,,", header + "pl,no,", f"participant_id,a,b\n{before}"):
        with pytest.raises(EgolakeError, match="p1 are on hold"):
            check_holds(load(slip), stored)
        with pytest.raises(EgolakeError, match="p1 are on hold"):
            check_holds(load(slip), None, held=["p1"])
    for row in (before, "p1,no,", "p1,,2024-04-01"):
        check_holds(load(header + row), stored)


@pytest.mark.parametrize("name", ["participants (1).csv", "Copy of participants.csv"])
def test_a_second_version_of_a_study_file_stops_the_run(study, name):
    study.put(f"p1/{PHOTO}")
    for harmless in ("participants.xlsx", "participants.csv", "participants_scores.csv"):
        study.put(harmless, "participant_id\np1\n")
    assert list(study.load()) == ["p1"]
    study.put(name, "participant_id,hold\np1,yes\n")
    with pytest.raises(EgolakeError, match=r"put its rows in participants\.csv"):
        study.load()


def test_wastebaskets_and_snapshots_are_neither_participants_nor_cards(study):
    baskets = ["@Recycle", "@Recently-Snapshot", "#recycle", "~snapshot", "$RECYCLE.BIN"]
    for name in [*baskets, "trashbox", "Network Trash Folder", "Recycle Bin", "__MACOSX"]:
        study.put(f"{name}/#12/{PHOTO}")
        study.put(f"#12/{name}/{PHOTO}")
    assert list(study.load()) == ["#12"]
    assert set(study.ingest("#12").status) == {"ignored"}


def test_headings_are_kept_as_typed_beside_their_names(study):
    study.put(f"p1/{PHOTO}")
    typed = ["HbA1c >7%", "HbA1c <5%", "Age <65", "Age ≥65", "कला", "काल", "काली", "%", "Arm"]
    study.put("participants.csv", f"participant_id,{','.join(typed)}\np1,1,2,3,4,5,6,7,8,\n")
    loaded = study.load()["p1"]
    assert list(loaded.headings.values()) == typed
    assert list(loaded.headings) == ["hba1c_7", "hba1c_5", *typed[2:-1], "arm"]
    assert [loaded.attributes.get(name) for name in loaded.headings] == [*"12345678", None]


LABELS = "Start Date,End Date,IP Address,Your number,Group\n"
IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 5) + "\n"
RESPONSE = "2024-03-01 09:10:00,2024-03-01 09:14:00,192.0.2.1,p1,control\n"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "StartDate,EndDate,IPAddress,participant_id,arm\n" + rows + RESPONSE
            for rows in (LABELS + IMPORT_IDS, LABELS, "")
        ),
        "StartDate,EndDate,Q0,Q1,Q2\nStart Date,End Date,IP Address,Participant ID,Arm\n"
        + IMPORT_IDS
        + RESPONSE,
        "Start Date,End Date,IP Address,participant_id,arm\n" + RESPONSE,
        "record_id,redcap_event_name,arm,score\np1,baseline,control,12\np1,week_4,,9\n",
    ],
)
def test_a_survey_export_gives_its_participants_and_no_study_dates(study, text):
    study.put(f"p1/{PHOTO}")
    study.put("participants.csv", text)
    [loaded] = study.load().values()
    assert loaded.attributes == {"arm": "control"}
    assert (loaded.study_start, loaded.study_end) == (None, None)


def test_a_studys_own_start_date_is_still_read(study):
    study.put(f"p1/{PHOTO}")
    study.put("participants.csv", "participant_id,Start date,Status\np1,2024-03-01 00:00,in\n")
    loaded = study.load()["p1"]
    assert (loaded.study_start, loaded.attributes) == (date(2024, 3, 1), {"status": "in"})


def test_a_run_stops_when_a_held_participants_row_is_deleted(study, tmp_path):
    study.put(f"p1/{PHOTO}")
    study.put("participants.csv", "participant_id,hold\np1,yes\n")
    run_in_process(study.root, tmp_path / "lake")
    study.put("participants.csv", "participant_id,hold\n")
    with pytest.raises(EgolakeError, match="p1 are on hold"):
        run_in_process(study.root, tmp_path / "lake")
    assert Lake.open(tmp_path / "lake").read("files").status.tolist() == ["held"]


def test_two_spellings_of_one_group_are_named(study, caplog):
    study.put(f"p1/{PHOTO}")
    study.put("participants.csv", "id,Arm,site\np1,control,A\np2,Control.,B\n")
    study.load()
    [warning] = caplog.messages
    assert "'control' and 'Control.' count as two groups of Arm" in warning
