import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from study.staged import picture, sidecar, takeout, times, video, with_exif

from egolake.core.errors import EgolakeError
from egolake.study.cameras.lenses import focal_length
from egolake.study.cameras.pictures import read_picture as read_header
from egolake.vision.decode import read_picture

MADRID = "participant_id,timezone\np1,Europe/Madrid\n"
NAME = "B00000003_21I88H_20180702_121239"


@pytest.fixture(autouse=True)
def _in_madrid(study):
    study.put("participants.csv", MADRID)


def test_a_real_autographer_card_gives_five_photos(study, shared_data):
    (study.root / "p1").symlink_to(shared_data / "autographer_card")
    files = study.ingest()
    assert files.status.value_counts().to_dict() == {"preview": 10, "accepted": 5, "metadata": 1}
    assert times(files)[0] == "2018-01-02 12:09:59"
    assert set(files.camera.dropna()) == {"autographer"}


def test_a_real_narrative_day_has_the_sensors_focal_length_in_every_crop(study, shared_data):
    (study.root / "p1").symlink_to(shared_data / "narrative_day/photos/p001")
    files = study.ingest()
    assert len(times(files)) == files.photo_id.nunique() == 586
    assert set(files.focal_px.round()) == {2314}


def test_a_narrative_path_is_utc_even_after_a_script_adds_local_exif(study):
    study.put("p1/2014/07/20/005655.jpg", picture(1, DateTimeOriginal="2014:07:20 02:56:55"))
    study.put("p1/2014/07/21/005655.jpg")
    files = study.ingest()
    assert times(files) == ["2014-07-20 00:56:55", "2014-07-21 00:56:55"]
    assert [str(day) for day in files.day] == ["2014-07-19", "2014-07-20"]
    assert set(files.time_source) == {"narrative path"}


def test_a_phones_photo_in_dated_folders_is_not_taken_for_a_narratives(study):
    tags = {"Make": "Apple", "DateTimeOriginal": "2014:07:20 10:00:00"}
    study.put("p1/2014/07/20/100000.jpg", picture(1, **tags))
    assert times(study.ingest()) == ["2014-07-20 08:00:00"]


@pytest.mark.parametrize(
    ("x", "y", "code", "turn"),
    [(-1, 0.2, 1, 0), (1, 0.2, 3, 180), (0.1, -1, 8, 270), (0, 1, 6, 90)],
)
@pytest.mark.parametrize("repair", ["none", "tagged", "turned"])
def test_a_narrative_photo_is_turned_upright_once(study, x, y, code, turn, repair):
    upright, file = Image.open(io.BytesIO(picture(1))), io.BytesIO()
    upright.rotate(0 if repair == "turned" else turn, expand=True).save(file, "JPEG", quality=95)
    tags = {"none": {}, "tagged": {"Orientation": code}, "turned": {"Orientation": 1}}[repair]
    path = study.put("p1/2014/07/20/100000.jpg", with_exif(file.getvalue(), **tags))
    study.put("p1/2014/07/20/meta/100000.json", sidecar(x, y))
    photo = study.ingest().loc["2014/07/20/100000.jpg"]
    shown = read_picture(path, int(photo.orientation)).image
    assert np.abs(np.asarray(shown, float) - np.asarray(upright)).mean() < 10


def test_a_photo_is_accepted_although_its_sidecar_is_damaged(study):
    study.put("p1/2014/07/20/100000.jpg")
    study.put("p1/2014/07/20/meta/100000.json", '{"acc_data": {"sam')
    files = study.ingest()
    assert files.status.tolist() == ["accepted", "metadata"]
    assert "no accelerometer" in files.reason.iloc[1]


def test_an_autographers_offset_comes_from_its_log_in_any_letter_case(study):
    study.put(f"p1/data/{NAME.lower()}e.JPG")
    for preview in (f"640_480/{NAME}4.jpg", f"{NAME}2.RES", f"{NAME}4.jpg", f"Medium/{NAME}E.jpg"):
        study.put(f"p1/data/{preview}")
    assert times(study.ingest()) == ["2018-07-02 10:12:39"]
    study.put("p1/data/IMAGE_TABLE.TXT", f"#dt ,id\n2018-07-02T12:12:40+0100,{NAME},4014\n\0\0")
    files = study.ingest()
    assert times(files) == ["2018-07-02 11:12:39"]
    assert (files.status == "preview").sum() == 4


def test_a_sensecam_log_rolls_over_midnight_once_despite_doubled_rows(study):
    rows = "CAM,23,59,50,00000001.JPG,P\r\nACC,23,59,55,1,2,3\r\nCAM,00,00,10,00000002.JPG,T\r\n"
    log = f"RTC,2006,11,20,23,58,00\r\n{rows}{rows}CAM,00,01,00,00000003.JPG,P\r\nCAM,00,0"
    study.put("p1/SENSOR.CSV", log)
    study.put("p1/H01/M0102/00000001.JPG")
    study.put("p1/H01/M0102/00000002.jpg")
    files = study.ingest()
    assert times(files) == ["2006-11-20 22:59:50", "2006-11-20 23:00:10"]
    assert set(files.camera.dropna()) == {"sensecam"}


def test_each_revue_card_has_its_own_log_and_its_exif_is_never_used(study):
    imported = {"DateTimeOriginal": "2010:06:01 09:00:00"}
    for card in (10, 11):
        study.put(f"p1/{card}/sensor.csv", f"CAM,2010/05/{card} 15:28:35,00000399.JPG,P\n")
        study.put(f"p1/{card}/00000399.JPG", picture(card, **imported))
    study.put("p1/10/00000400.JPG", picture(1, **imported))
    files = study.ingest()
    assert times(files) == ["2010-05-10 13:28:35", "2010-05-11 13:28:35"]
    assert "SENSOR.CSV" in files.reason["10/00000400.JPG"]


@pytest.mark.parametrize(("suffix", "format"), [("JPG", "JPEG"), ("png", "PNG"), ("HEIC", "HEIF")])
def test_exif_gives_time_offset_orientation_and_lens(study, suffix, format):
    tags = {"DateTimeOriginal": "2024:03:14 10:00:00", "OffsetTimeOriginal": "-05:00"}
    data = picture(1, format=format, Orientation=6, FocalLengthIn35mmFilm=26, Make="Apple", **tags)
    path = study.put(f"p1/DCIM/IMG_0001.{suffix}", data)
    photo = study.ingest().iloc[0]
    assert (str(photo.taken_at), photo.utc_offset_minutes) == ("2024-03-14 15:00:00+00:00", 60)
    assert (photo.camera, photo.time_source, round(photo.focal_px)) == ("apple", "exif", 48)
    assert read_picture(path, int(photo.orientation)).image.size == (48, 64)


@pytest.mark.parametrize(
    "name",
    [
        "20191227_195008_000.jpg",
        "PXL_20191227_185008123.jpg",
        "2019-12-27 19.50.08.jpg",
        "Photo 2019-12-27 at 07.50.08 PM.jpg",
    ],
)
def test_the_name_gives_the_time_when_exif_has_none(study, name):
    blank = {"DateTimeOriginal": "0000:00:00 00:00:00", "DateTime": "2021:01:01 10:00:00"}
    study.put(f"p1/{name}", picture(1, Orientation=0, **blank))
    files = study.ingest()
    assert times(files) == ["2019-12-27 18:50:08"]
    assert (files.orientation.iloc[0], files.time_source.iloc[0]) == (1, "file name")


@pytest.mark.parametrize(
    ("photo", "beside", "content"),
    [
        ("IMG_1.JPG", "IMG_1.JPG.supplemental-metadata.json", takeout(1710432000)),
        ("IMG_1.JPG", "IMG_1.JPG.json", takeout(1710432000)),
        ("IMG_1(2).jpg", "IMG_1.jpg.suppl(2).json", takeout(1710432000)),
        ("a.png", "a.xmp", "<x exif:DateTimeOriginal='2024-03-14T17:00:00+01:00'/>"),
        ("a.png", "a.png.xmp", "<photoshop:DateCreated>2024-03-14T17:00:00</"),
        ("Camera1/2024-03-14/17-00-00.jpg", "notes.json", "{}"),
        ("2024/03/14/17/cam_17.00.00.jpg", "notes.json", "{}"),
        ("cam_1710432000.jpg", "notes.json", "{}"),
        ("1710432000123.jpg", "notes.json", "{}"),
    ],
)
def test_a_time_beside_the_photo_is_used(study, photo, beside, content):
    study.put(f"p1/{photo}", picture(1, format="PNG"))
    study.put(f"p1/{beside}", content)
    files = study.ingest()
    assert times(files) == ["2024-03-14 16:00:00"]
    assert files.warning.isna().all()


def test_xmp_inside_a_picture_gives_its_time_and_a_counter_gives_none(study):
    xmp = b"<x exif:DateTimeOriginal='2024-03-14T17:00:00+01:00'/>"
    Image.new("RGB", (8, 8)).save(study.put("p1/a.jpg"), xmp=xmp)
    study.put("p1/1000012345.jpg")
    assert times(study.ingest()) == ["2024-03-14 16:00:00"]


def test_a_manifest_times_any_file_and_overrules_exif(study):
    study.put("p1/card/A/é.jpg")
    study.put("p1/card/b.jpg", picture(1, DateTimeOriginal="2020:01:01 00:00:00"))
    study.put("p1/card/c.jpg")
    rows = "a\\É.JPG;14.03.2024 10:00;6\np1/card/b.jpg;2024-03-14T10:00:00Z;\ngone.jpg;45365,5;\n"
    study.put("p1/card/Manifest.csv", "File;Taken at;Orientation\n" + rows)
    files = study.ingest()
    assert times(files) == ["2024-03-14 09:00:00", "2024-03-14 10:00:00"]
    assert files.orientation["card/A/é.jpg"] == 6
    assert "no time" in files.reason["card/c.jpg"]
    study.put("p1/card/Manifest.csv", "path,taken_at\nb.jpg,2024-03-14\n")
    with pytest.raises(EgolakeError, match="line 2: taken_at needs a time of day"):
        study.ingest()


def test_a_manifest_may_give_orientations_alone_for_files_or_folders(study):
    for name in ("a/20240314_100000.jpg", "a/b/20240314_100100.jpg", "20240314_100200.jpg"):
        study.put(f"p1/{name}")
    study.put("p1/a/20240314_110000.mp4", video(5, rate=1))
    study.put("p1/a/manifest.csv", "path,taken_at\n20240314_100000.jpg,2024-03-15 10:00\n")
    study.put("p1/manifest.csv", "path,orientation\n.,3\na/,8\na/20240314_100000.jpg,6\n")
    files = study.ingest()
    assert files.orientation.dropna().tolist() == [3, 6, 8]
    assert [at[8:16] for at in times(files)] == ["14 09:02", "15 09:00", "14 09:01"]
    assert "time-lapse" in files.reason["a/20240314_110000.mp4"]
    study.put("p1/manifest.csv", "path,orientation,Shot time\na,8,10:00\n")
    with pytest.raises(EgolakeError, match="no column taken_at"):
        study.ingest()


@pytest.mark.parametrize("format", ["avi", "mp4"])
def test_a_time_lapse_is_timed_by_its_interval_not_its_frame_rate(study, format):
    path = study.put(f"p1/TLC1.{format}", video(10, rate=30, format=format))
    assert "no start time" in study.ingest().reason.iloc[0]
    manifest = f"path,taken_at,frame_interval_seconds\nTLC1.{format},2024-03-14 10:00Z,10\n"
    study.put("p1/manifest.csv", manifest)
    files = study.ingest()
    assert [at[11:] for at in times(files)] == ["10:00:00", "10:00:30", "10:01:00", "10:01:30"]
    frames = [read_picture(path, 1, at).image for at in files.video_seconds.dropna()]
    assert [np.mean(frame) for frame in frames] == pytest.approx([0, 60, 120, 180], abs=8)
    assert files.photo_id.nunique() == 4


def test_a_video_runs_in_real_time_only_if_something_says_so(study):
    study.put("p1/VID_20240314_100000.mp4", video(70, rate=1, sound=True, rotation=90))
    study.put("p1/copy/VID_20240314_100000.mp4", video(70, rate=1, sound=True, rotation=90))
    study.put("p1/VID_20240315_100000.mp4", video(40, rate=1))
    files = study.ingest()
    assert [at[11:] for at in times(files)] == ["09:00:00", "09:00:30", "09:01:00"]
    assert set(files.orientation[files.status == "accepted"]) == {8}
    assert "time-lapse" in files.reason["VID_20240315_100000.mp4"]
    study.put("participants.csv", "participant_id,camera\np1,Video\n")
    assert len(times(study.ingest(previous=files, video_sample_seconds=10))) == 7 + 4


def test_every_file_is_accounted_for_and_bad_ones_stop_nothing(study):
    whole, heic = picture(1), picture(2, format="HEIF")
    thumbnailed = whole[:2] + b"\xff\xe2\x00\x06\xff\xd8\xff\xd9" + whole[2:-20]
    expected = {
        "20240314_100000.jpg": (whole + b"a phone's trailer", "accepted", ""),
        "20240314_100000.mov": (b"clip", "preview", "live photo"),
        "20240314_100001.jpg": (thumbnailed, "rejected", "truncated"),
        "20240314_100002.jpg": (b"", "rejected", "empty"),
        "20240314_100003.jpg": (b"<html>", "rejected", "mislabelled"),
        "20240314_100004.png": (picture(3, format="PNG")[:-30], "rejected", "truncated"),
        "20240314_100005.heic": (heic[:-30], "rejected", "truncated"),
        "20240314_100006.mp4": (video(5, 1)[:-400], "rejected", "truncated"),
        "20240314_100007.mp4": (b"ffconcat version 1.0\nfile a.mp4\n", "rejected", "mislabelled"),
        "20240314_100008.jpg": (heic, "accepted", ""),
        "card.zip": (b"PK", "rejected", "unpack"),
        "20240314_100009.MPO": (picture(5), "accepted", ""),
        "20240314_100010.HIF": (picture(6, format="HEIF"), "accepted", ""),
        "20240314_100011.3gp": (video(5, 1, sound=True), "accepted", ""),
        "20240314_100012.jpg.private": (picture(7), "rejected", "correct its suffix"),
        "20240314_100013.dng": (picture(8, format="TIFF"), "rejected", "convert it"),
        "recording": (video(5, 1), "rejected", "correct its suffix"),
        "20240314_100014.jxl": (b"\xff\x0a", "rejected", "convert it"),
        "20240314_100015.h264": (b"\0\0\0\x01\x67", "rejected", "convert it"),
        "stream.bin": (b"\0\0\0\x01\x40", "rejected", "convert it"),
        "notes.docx": (b"x", "ignored", "not a photo"),
        "._20240314_100000.jpg": (b"x", "ignored", "system"),
        ".Trashes/20240314_110000.jpg": (picture(4), "ignored", "system"),
    }
    for name, (content, _, _) in expected.items():
        study.put(f"p1/{name}", content)
    files = study.ingest()
    assert files.status.to_dict() == {name: each[1] for name, each in expected.items()}
    assert all(each[2] in (files.reason[name] or "") for name, each in expected.items())


def test_a_huge_photo_is_refused_from_its_header(study):
    small = picture(1, format="PNG")
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    study.put("p1/20240314_100000.png", huge)
    assert study.ingest().reason.iloc[0] == "60000 by 60000 pixels is over 120 megapixels"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF"])
def test_damage_anywhere_in_a_file_gives_a_header_or_a_reason(format):
    whole = picture(1, format=format, Orientation=6, DateTimeOriginal="2024:03:14 10:00:00")
    random = np.random.default_rng(0)
    for _ in range(300):
        data = np.frombuffer(whole, "uint8").copy()
        data[random.integers(0, min(len(data), 700), 4)] = random.integers(0, 256, 4)
        header = read_header(data.tobytes())
        assert bool(header.problem) != bool(header.content_id)
        assert read_header(whole[: random.integers(1, len(whole) - 1)]).problem


@pytest.mark.parametrize(
    ("camera", "size", "options", "pixels"),
    [
        ("narrative", (1944, 2592), {}, 1620 / np.tan(np.radians(35))),
        ("narrative", (1464, 1464), {}, 2313.6),
        ("narrative", (648, 486), {}, 2313.6 / 4),
        ("narrative", (486, 486), {}, 2313.6 / 4),
        ("sensecam", (640, 480), {}, 400 / np.radians(59.5)),
        ("apple", (3600, 2400), {"focal_35mm": 26}, 2600),
        ("apple", (800, 600), {"focal_35mm": 26, "field_of_view": 90}, 500),
    ],
)
def test_focal_length(camera, size, options, pixels):
    assert focal_length(camera, size, **options)[0] == pytest.approx(pixels, rel=1e-3)
