import os
import time
from datetime import date

import pandas as pd
import pytest
from study.staged import picture, times

from egolake.core.errors import EgolakeError
from egolake.study.load import participant_rows


def put_numbered(study, *walls, folder="p1", first=0):
    for number, wall in enumerate(walls, first):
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
    put_numbered(study, f"{first} 00:05:00", folder="p1/a")
    put_numbered(study, "2024:01:20 12:00:00", folder="p1/b")
    assert study.ingest().status.tolist() == [status, "accepted"]


@pytest.mark.parametrize(
    ("days", "kept"),
    [
        (["2024:03:14", "2016:01:03", "2016:01:04", "2024:03:16"], [0, 3]),
        (["2024:03:14", "2023:09:01"], [0]),
        (["2016:05:03", "2024:03:14"], [1]),
        (["2022:05:03", "2024:03:14"], [0, 1]),
    ],
)
def test_a_leap_between_successive_files_shows_a_reset_on_any_date(study, days, kept):
    put_numbered(study, *(f"{day} 09:00:00" for day in days))
    assert [n for n, status in enumerate(study.ingest().status) if status == "accepted"] == kept
    assert len(times(study.ingest(study_start=date(2010, 1, 1)))) == len(days)


def test_two_resets_in_one_folder_are_told_apart_by_file_names_or_refused(study):
    walls = [f"2016:01:01 00:00:{second}" for second in (10, 40, 12, 42)]
    put_numbered(study, "2024:03:14 10:00:00", *walls, first=7)
    rows = [
        "participant_id,end,camera_time,true_time,first_file,last_file",
        "p1,2016-01-01,2016-01-01 00:00:10,2024-03-15 09:00,,",
        "p1,2016-01-01,2016-01-01 00:00:12,2024-03-16 09:00,",
    ]
    study.put("clock_corrections.csv", "\n".join(rows[:2]))
    files = study.ingest()
    assert len(times(files)) == 1
    assert "reset more than once" in files.reason["IMG_8.jpg"]
    study.put("clock_corrections.csv", "\n".join(rows))
    with pytest.raises(EgolakeError, match=r"line 3: .* first_file"):
        study.ingest()
    study.put("clock_corrections.csv", "\n".join(rows) + "img_10.JPG")
    found = [at[8:] for at in sorted(times(study.ingest()))]
    assert found == ["14 10:00:00", "15 09:00:00", "15 09:00:30", "16 09:00:00", "16 09:00:30"]


@pytest.mark.parametrize(
    ("one", "other", "first", "hour"),
    [("100GOPRO", "101GOPRO", 0, "01"), ("part 9", "part 10", 11, "01"), ("a", "b", 0, "00")],
)
def test_the_repeated_hour_runs_on_into_a_cameras_next_folder(study, one, other, first, hour):
    walls = [f"2024:10:27 01:{minute}:00" for minute in (10, 50, 11, 30)]
    put_numbered(study, *walls[:3], folder=f"p1/{one}", first=8)
    put_numbered(study, walls[3], folder=f"p1/{other}", first=first)
    found = {at[11:16] for at in times(study.ingest(timezone="Europe/London"))}
    assert found == {"00:10", "00:50", "01:11", f"{hour}:30"}


@pytest.mark.parametrize(
    ("name", "utc"),
    [
        ("2024-07-14T14-05-09+0100", "13:05:09"),
        ("2024-07-14T14-05-09-07-00", "21:05:09"),
        ("2024-07-14 14.05.09.123 +05.30", "08:35:09"),
        ("20240714T140509.250Z", "14:05:09"),
        ("2024-07-14_14-05-09_utc", "14:05:09"),
        ("2024-07-14 14.05.09 (GMT-5)", "19:05:09"),
        ("UTC_20240714_140509", "14:05:09"),
        ("GMT20240714-140509_Recording", "14:05:09"),
        ("PXL_20240714_140509123.MP", "14:05:09"),
        ("2024-01-14_14-05-09_GMT", "14:05:09"),
        ("2024-07-14 2.05.09 pm EDT", "18:05:09"),
        ("2024-07-14_02-05-09_PM", "18:05:09"),
        ("Photo 2024-07-14 at 2.05.09\u202fp. m", "18:05:09"),
        ("2024-07-14 12.05.09 AM", "04:05:09"),
        ("2024-07-14 2.05 PM", "18:05:00"),
        ("Axon_Body_3_Video_2024-07-14_1405_X60A1234B", "18:05:00"),
        ("20240714-140509-0400", "18:05:09"),
        ("20240714-140509-0007", "18:05:09"),
        ("20240714_140509-1", "18:05:09"),
        ("DJI_20240714140509_Z", "18:05:09"),
        ("20240714_140509_amy_PT", "18:05:09"),
        ("20240714-140509-0700", "marked -0700"),
        ("2024-07-14_14-05-09_GMT", "marked GMT"),
        ("2024-07-14_14-05-09_CEST", "marked CEST"),
        ("IMG_20240714_1405", "no time"),
    ],
)
def test_a_name_gives_the_right_time_or_a_cause(study, name, utc):
    study.put(f"p1/{name}.jpg")
    [file] = study.ingest(timezone="America/New_York").itertuples()
    assert utc in (file.reason or f"{file.taken_at:%H:%M:%S}")


@pytest.mark.parametrize(
    ("tags", "utc"),
    [
        ({"DateTimeOriginal": "2024:03:14 24:20:00"}, "2024-03-14 00:20:00"),
        ({"DateTimeOriginal": "2024-03-14T10:00:00-05:00"}, "2024-03-14 15:00:00"),
        ({"DateTimeOriginal": "2024/03/14  3:05:09 PM"}, "2024-03-14 15:05:09"),
        ({"DateTimeOriginal": "2024:03:14 10:05"}, "2024-03-14 10:05:00"),
        ({"DateTime": "2024:03:14 10:00:00"}, "2024-03-14 10:00:00"),
        ({"DateTime": "2024:03:14 10:00:00", "Software": "GIMP 2.10"}, None),
        ({"DateTimeDigitized": "2002:12:08 12:00:00"}, None),
    ],
)
def test_odd_exif_gives_the_right_time_or_none(study, tags, utc):
    study.put("p1/IMG_0001.jpg", picture(1, **tags))
    files = study.ingest()
    assert (times(files), files.status.iloc[0]) == (
        ([utc], "accepted") if utc else ([], "rejected")
    )


@pytest.mark.parametrize("written", ["18:30", "18.30", "6:30 PM", "18:30:00"])
def test_a_night_shift_is_one_day_when_the_participants_day_starts_earlier(study, written):
    study.put("participants.csv", f"id,timezone,Day starts at\np1,UTC,{written}\np2,UTC,\n")
    for wearer in ("p1", "p2"):
        for name in ("20240314_182900", "20240314_183000", "20240315_070000"):
            study.put(f"{wearer}/{name}.jpg")
    assert [day.day for day in study.ingest("p1").day] == [13, 14, 14]
    assert [day.day for day in study.ingest("p2").day] == [14, 14, 15]
    assert [day.day for day in study.ingest("p2", day_starts_at="12").day] == [14, 14, 14]
    assert participant_rows(study.load()).day_starts_at.tolist() == ["18:30", "04:00"]


@pytest.mark.parametrize("written", ["evening", "25:00", "24:30", "13 pm", "0.75", "18:30:15"])
def test_a_day_start_that_is_no_time_of_day_is_refused(study, written):
    study.put("p1/20240314_182900.jpg")
    study.put("participants.csv", f"id,day_starts_at\np1,{written}\n")
    with pytest.raises(EgolakeError, match=r"line 2: .* is not a time of day"):
        study.load()


@pytest.mark.parametrize(
    "written", ["März", "./märz/", "p1/März", r"D:\study\p1\März", "/Volumes/study/p1/März"]
)
def test_a_correction_and_a_manifest_find_their_folder_however_it_is_written(study, written):
    study.put("p1/Ma\u0308rz/20240314_100000.jpg")  # As a Mac stores the name.
    study.put("p1/Ma\u0308rz 2/20240314_120000.jpg")
    study.put("clock_corrections.csv", f"id,folder,add_seconds\np1,{written},60\n")
    study.put("p1/manifest.csv", f"path,orientation\n{written},3\n")
    photos = study.ingest().dropna(subset="taken_at").sort_values("taken_at")
    assert times(photos) == ["2024-03-14 10:01:00", "2024-03-14 12:00:00"]
    assert photos.orientation.tolist() == [3, 1]
