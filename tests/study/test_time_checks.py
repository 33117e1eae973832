"""Times that cannot all be right: files that overlap, and sources that disagree."""

import pytest
from study.staged import picture, takeout, times, video
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.study.time_conflicts import describe_warnings


def warnings(files):
    return " ".join(sorted(set(files.warning[files.status == "accepted"].dropna())))


@pytest.mark.parametrize(
    ("other", "seconds", "accepted"),
    [
        ("VID_20240314_100000_10_190.insv", 70, 3),
        ("rear/20240314_100001.mp4", 70, 3),
        ("VID_20240314_100000_part2.mp4", 40, 3),
        ("VID_20240314_100000_part2.mp4", 130, 3),
        ("VID_20240314_100045.mp4", 70, 5),
        ("VID_20240314_100110.mp4", 70, 6),
    ],
)
def test_videos_that_run_at_once_count_once_and_are_named(study, other, seconds, accepted):
    study.put("p1/VID_20240314_100000_00_190.insv", video(70, 1, sound=True))
    study.put(f"p1/{other}", video(seconds, 1, sound=True, tags={"title": "another"}))
    files = study.ingest()
    assert len(times(files)) == accepted
    assert files.reason.dropna().str.contains("same time as p1/VID_20240314_100000_00").all()


def test_a_manifest_gives_a_later_part_its_own_start(study):
    study.put("p1/20240314_100000_1.mp4", video(70, 1, sound=True))
    study.put("p1/20240314_100000_2.mp4", video(40, 1, sound=True))
    study.put("p1/manifest.csv", "path,taken_at\n20240314_100000_2.mp4,2024-03-14 10:01:10\n")
    files = study.ingest()
    assert (len(times(files)), warnings(files)) == (5, "")


@pytest.mark.parametrize(
    "name",
    ["20240314_100000.jpg.i0001.th.jpg", "small/20240314_100000.jpg", "s_20240314_100000.jpg"],
)
def test_a_small_copy_is_a_preview_even_when_its_photo_is_excluded(study, name):
    study.put("p1/20240314_100000.jpg")
    study.put(f"p1/{name}", picture(1, size=(16, 12)))
    study.put("exclusions.csv", "id,path\np1,p1/20240314_100000.jpg\n")
    assert study.ingest().status.to_dict() == {"20240314_100000.jpg": "excluded", name: "preview"}


def test_a_live_photos_clip_may_have_a_word_added_to_its_name(study):
    study.put("p1/IMG_9881.JPG", picture(1, DateTimeOriginal="2024:03:14 10:00:00"))
    study.put(
        "p1/IMG_9881_HEVC.MOV", video(3, 1, True, tags={"creation_time": "2024-03-14T10:00Z"})
    )
    assert study.ingest().status.tolist() == ["accepted", "preview"]


def test_a_series_named_by_its_start_is_rejected(study):
    for number in range(12):
        study.put(f"p1/Timelapse20240314100000-{number:05}.jpg")
    files = study.ingest()
    assert set(files.status) == {"rejected"}
    assert files.reason.iloc[0].startswith("12 photos have this one time")


LATER = ["a/20240314_100105", "b/20240314_100115"]


@pytest.mark.parametrize(
    ("names", "warning"),
    [
        ([f"20240314_100000_{n}" for n in range(4)], "share one second"),
        ([f"20240314_10{m}000_{lens}" for m in range(4) for lens in ("00", "10")], "share one"),
        (
            [f"{c}/20240314_100{m}{s}" for m in range(4) for c, s in (("a", 10), ("b", 30))],
            "overlap",
        ),
        (
            [f"{c}_20240314_100{m}{s}" for m in range(4) for c, s in (("a", 10), ("b", 11))],
            "overlap",
        ),
        ([f"{'aabbcc'[n % 6]}/20240314_1000{n}5" for n in range(6)] + LATER, "overlap"),
        ([*(f"20240314_100{m}00" for m in range(6)), "20240314_100200-edited"], "share one"),
        ([f"{'ab'[m // 3]}/20240314_100{m}00" for m in range(6)], ""),
        ([*(f"20240314_100{m}00_0" for m in range(6)), "20240314_100200_1"], ""),
    ],
)
def test_photos_that_share_a_second_or_alternate_are_kept_with_a_warning(study, names, warning):
    for name in names:
        study.put(f"p1/{name}.jpg")
    files = study.ingest()
    assert len(times(files)) == len(names)
    assert warning in warnings(files) if warning else not warnings(files)


NOON = {"DateTimeOriginal": "2024:03:21 12:00:00"}
GPS = {"GPSDateStamp": "2024:03:21"}


@pytest.mark.parametrize(
    ("name", "tags", "warning"),
    [
        ("IMG_1.jpg", {**NOON, "OffsetTimeOriginal": "+09:00"}, "+09:00, but the participant's"),
        ("IMG_1.jpg", {**NOON, "OffsetTimeOriginal": "+00:00"}, "time zone has -04:00"),
        ("IMG_1.jpg", {**NOON, "OffsetTimeOriginal": "-04:00"}, ""),
        ("2024-03-21T12-00-00+0900.jpg", {}, "offset +09:00"),
        (
            "20240321_130000.jpg",
            NOON,
            "`exif`, which is used, disagrees with that from `file name`",
        ),
        ("20240321_120001.jpg", NOON, ""),
        ("PXL_20240321_160000123.jpg", NOON, ""),
        ("PXL_20240321_030000123.jpg", NOON, "`file name`"),
        ("2024/03/21/160000.jpg", NOON, ""),
        ("2024/03/21/110000.jpg", NOON, "`narrative path`, which is used"),
        ("with a sidecar.jpg", NOON, "`sidecar`"),
        ("20240310_023000.jpg", {}, "clocks skipped this time"),
        ("IMG_1.jpg", {**NOON, **GPS, "GPSTimeStamp": (2, 59, 50)}, "its GPS time"),
        ("IMG_1.jpg", {**NOON, **GPS, "GPSTimeStamp": (15, 59, 50)}, ""),
        ("IMG_1.jpg", {**NOON, **GPS, "GPSTimeStamp": (15, 12, 0)}, ""),
    ],
)
def test_two_sources_of_time_that_disagree_are_named(study, name, tags, warning):
    study.put(f"p1/{name}", picture(1, **tags))
    study.put("p1/with a sidecar.jpg.json", takeout(1710432000))
    found = warnings(study.ingest(timezone="America/New_York"))
    assert warning in found if warning else not found


def test_listed_travel_or_a_cameras_zone_settles_an_offset(study):
    study.put("p1/IMG_1.jpg", picture(1, **NOON, OffsetTimeOriginal="+09:00"))
    study.put("participants.csv", "id,timezone,camera_timezone\np1,Europe/Rome,Asia/Tokyo\n")
    assert not warnings(study.ingest())
    study.put("participants.csv", "id,timezone\np1,Europe/Rome\n")
    study.put("timezones.csv", "id,start,timezone\np1,2024-03-20,Asia/Tokyo\n")
    assert not warnings(study.ingest())


def test_a_videos_name_is_compared_with_its_own_time(study):
    created = {"creation_time": "2024-03-14T16:01:00Z"}
    study.put("p1/VID_20240314_120000.mp4", video(70, 1, sound=True, tags=created))
    assert not warnings(study.ingest(timezone="America/New_York"))
    assert "`video`" in warnings(study.ingest(timezone="Europe/Rome"))


def test_wear_across_the_start_of_most_days_is_named(study):
    for day in (14, 15):
        for at in ("0100", "0358", "0402", "0700"):
            study.put(f"p1/202403{day}_{at}00.jpg")
    [said] = describe_warnings(study.ingest())
    assert "p1/20240314_040200.jpg" in said
    assert "day_starts_at" in said
    assert not describe_warnings(study.ingest(day_starts_at="18:00"))


@pytest.fixture
def flight(study):
    """It lands in New York at 13:00, which is 18:00 in London, so those five hours come twice."""
    study.put("participants.csv", "id,timezone\np1,Europe/London\n")
    study.put("timezones.csv", "id,start,timezone\np1,2024-02-20 13:00,America/New_York\n")
    return study


def test_numbered_files_show_which_pass_through_the_hours_of_a_westward_flight(flight):
    def put(number, at):
        flight.put(f"p1/IMG_{number}.jpg", picture(number, DateTimeOriginal=f"2024:02:20 {at}:00"))

    for number, at in enumerate(["12:00", "14:00", "17:50"]):
        put(number, at)
    files = flight.ingest()
    assert "showed this time twice" in warnings(files)
    put(3, "13:10")
    put(4, "18:30")
    files = flight.ingest(previous=files)
    assert [at[11:16] for at in times(files)] == ["12:00", "14:00", "17:50", "18:10", "23:30"]
    assert not warnings(files)


def test_an_exclusion_covers_both_passes_and_not_the_hours_between(flight):
    for at in ("1350", "1410", "1600", "1910"):
        flight.put(f"p1/2024/02/20/{at}00.jpg")
    flight.put("exclusions.csv", "id,start,end\np1,2024-02-20 14:00,2024-02-20 14:30\n")
    assert flight.ingest().status.tolist() == ["accepted", "excluded", "accepted", "excluded"]


@pytest.mark.parametrize("name", ["2024/03/14/100000.jpg", "PXL_20240314_100000123.jpg"])
def test_a_camera_that_writes_utc_needs_a_time_zone(study, name):
    study.put(f"p1/{name}")
    with pytest.raises(EgolakeError, match=r"times in UTC.* Add a timezone"):
        study.ingest(timezone=None)
    assert set(study.ingest(timezone=None, hold=True).status) == {"held"}
    study.put("participants.csv", "id,timezone\np1,UTC\n")
    assert times(study.ingest(timezone=None)) == ["2024-03-14 10:00:00"]


def test_a_run_and_a_dry_run_say_what_to_check_and_whom_they_leave_out(study, tmp_path, capsys):
    study.put("p1/2024/03/14/100000.jpg")
    study.put("p2/20240321_130000.jpg", picture(1, **NOON))
    main(["run", str(study.root), "--lake", str(tmp_path / "lake"), "--dry-run"])
    said = capsys.readouterr().out
    assert "Check the times of p2/20240321_130000.jpg" in said
    assert "p1/2024/03/14/100000.jpg have their times in UTC" in said
    with pytest.raises(EgolakeError, match="time zone is needed"):
        run_in_process(study.root, tmp_path / "lake", quick_settings(ingest={"timezone": None}))
    assert Lake.open(tmp_path / "lake").read("photos").participant_id.tolist() == ["p2"]
    study.put("participants.csv", "id,timezone\np1,Europe/Madrid\n")
    said = run_in_process(study.root, tmp_path / "lake").describe()
    assert "Check the times of p2/20240321_130000.jpg" in said
