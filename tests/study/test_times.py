import os
import time
from datetime import date

import pandas as pd
import pytest
from study.staged import picture, times


def put_numbered(study, *walls, folder="p1"):
    for number, wall in enumerate(walls):
        study.put(f"{folder}/IMG_{number}.jpg", picture((folder, number), DateTimeOriginal=wall))


def test_the_machines_zone_and_file_times_change_nothing(study, monkeypatch):
    put_numbered(study, "2024:07:01 03:59:59", "2024:07:01 04:00:00")
    study.put("p1/2024/07/01/120000.jpg")
    results = []
    with monkeypatch.context() as patch:
        for zone in ("UTC", "Pacific/Auckland", "America/Los_Angeles"):
            patch.setenv("TZ", zone)
            time.tzset()
            os.utime(study.root / "p1/IMG_0.jpg", (0, len(results) * 10**8))
            results.append(study.ingest().drop(columns="change_token"))
    time.tzset()
    for other in results[1:]:
        pd.testing.assert_frame_equal(other, results[0])
    assert times(results[0])[1] == "2024-07-01 03:59:59"
    assert [day.day for day in results[0].day] == [1, 30, 1]


def test_time_runs_on_across_both_clock_changes(study):
    spring = ["2024:03:31 01:59:00", "2024:03:31 03:00:00"]
    autumn = [f"2024:10:27 {at}:00" for at in ("02:30", "02:59", "02:00", "02:45", "03:00")]
    put_numbered(study, *spring, *autumn)
    files = study.ingest(timezone="Europe/Madrid")
    utc = ["00:59", "01:00", "00:30", "00:59", "01:00", "01:45", "02:00"]
    assert [at[11:16] for at in times(files)] == utc
    assert files.utc_offset_minutes.tolist() == [60, 120, 120, 120, 60, 60, 60]


def test_a_wearer_who_travels_has_local_days_in_each_zone(study):
    study.put("participants.csv", "participant_id,timezone\np1,Europe/London\n")
    study.put(
        "timezones.csv", "participant_id,start,timezone\np1,2024-07-02 15:00,america/new york"
    )
    put_numbered(study, "2024:07:02 12:00:00", "2024:07:03 02:00:00")
    study.put("p1/2024/07/03/060000.jpg")
    files = study.ingest()
    assert times(files) == ["2024-07-03 06:00:00", "2024-07-02 11:00:00", "2024-07-03 06:00:00"]
    assert files.utc_offset_minutes.tolist() == [-240, 60, -240]
    assert set(files.day) == {date(2024, 7, 2)}


def test_a_camera_that_stays_on_winter_time(study):
    study.put("participants.csv", "participant_id,timezone,camera_timezone\np1,Europe/Madrid,UTC+1")
    put_numbered(study, "2024:07:01 12:00:00")
    files = study.ingest()
    assert (times(files), files.utc_offset_minutes.iloc[0]) == (["2024-07-01 11:00:00"], 120)


def test_clock_corrections_move_photos_but_keep_their_ids(study):
    put_numbered(study, "2024:07:01 12:00:00", "2000:01:01 00:10:00")
    put_numbered(study, "2024:07:02 12:00:00", folder="p1/card 2")
    before = study.ingest(timezone="Europe/Madrid")
    assert before.status.tolist() == ["accepted", "outside_study", "accepted"]
    study.put(
        "clock_corrections.csv",
        "participant_id,folder,start,end,add_seconds,camera_time,true_time\n"
        "p1,card 2,,,-90,,\n"
        "p1,,2000-01-01,2000-01-31,,2000-01-01 00:00,2024-07-03 09:00\n",
    )
    files = study.ingest(timezone="Europe/Madrid")
    assert times(files) == ["2024-07-01 10:00:00", "2024-07-03 07:10:00", "2024-07-02 09:58:30"]
    assert files.photo_id.tolist() == before.photo_id.tolist()


def test_photos_outside_the_studys_days_are_set_aside(study):
    study.put("participants.csv", "participant_id,study_start\np1,2024-07-02\n")
    put_numbered(study, *(f"2024:07:0{at}:00:00" for at in ("1 12", "2 12", "4 02", "4 12")))
    files = study.ingest(study_start=date(2020, 1, 1), study_end=date(2024, 7, 3))
    assert files.status.tolist() == ["outside_study", "accepted", "accepted", "outside_study"]
    assert files.reason.iloc[0] == "taken before the study's start, 2024-07-02"
    assert files.day.isna().tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    ("first", "status"),
    [("2016:01:01", "outside_study"), ("2022:05:01", "accepted"), ("2024:01:01", "accepted")],
)
def test_a_reset_clock_is_noticed_but_an_earlier_wave_is_kept(study, first, status):
    put_numbered(study, f"{first} 00:05:00", "2024:01:20 12:00:00")
    assert study.ingest().status.tolist() == [status, "accepted"]
