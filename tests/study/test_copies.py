import os
import random
import shutil

import fsspec
import pandas as pd
import pytest
from study.staged import picture, sidecar, takeout, times, video, with_exif

from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.study.cameras import cards, opening
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.roles import role_of
from egolake.study.ingest import STEP
from egolake.study.load import load_study
from egolake.study.settings import IngestSettings


@pytest.fixture
def opened(monkeypatch):
    paths, real = [], opening.opened
    monkeypatch.setattr(
        opening, "opened", lambda root, path, **more: paths.append(path) or real(root, path, **more)
    )
    return paths


def accepted_ids(files):
    return sorted(files.photo_id[files.status == "accepted"])


def test_a_card_copied_twice_or_renamed_counts_once(study):
    for minute in range(3):
        study.put(f"p1/card/2014/07/20/100{minute}00.jpg", picture(minute))
    once = study.ingest()
    shutil.copytree(study.root / "p1/card", study.root / "p1/card - Copy")
    study.put("p1/card/2014/07/20/100000 (1).jpg", picture(0))
    study.put("p1/flat/a.jpg", picture(1))
    study.put("p1/fixed/b.jpg", with_exif(picture(2), DateTimeOriginal="2014:07:20 12:02:00"))
    files = study.ingest()
    assert files.status.value_counts().to_dict() == {"duplicate": 6, "accepted": 3}
    assert files.reason["flat/a.jpg"] == "the same picture as p1/card/2014/07/20/100100.jpg"
    pd.testing.assert_frame_equal(files[files.day.notna()], once, check_dtype=False)
    shutil.rmtree(study.root / "p1/card")
    assert accepted_ids(study.ingest()) == accepted_ids(once)


def test_a_photo_keeps_its_id_when_exif_or_a_time_zone_is_added(study):
    study.put("p1/2014/07/20/100000.jpg", picture(1))
    before = study.ingest()
    study.put("p1/2014/07/20/100000.jpg", with_exif(picture(1), Orientation=6))
    assert accepted_ids(study.ingest(timezone="Asia/Tokyo")) == accepted_ids(before)


def test_of_two_copies_the_one_with_a_sidecar_is_used(study):
    study.put("p1/2014/07/20/100000.jpg", picture(1))
    study.put("p1/whole/2014/07/20/100000.jpg", picture(1))
    study.put("p1/whole/2014/07/20/meta/100000.json", sidecar(0, 1))
    files = study.ingest()
    assert files.orientation[files.status == "accepted"].tolist() == [6]


def test_two_pictures_in_a_second_and_one_picture_at_two_times_are_two_photos_each(study):
    study.put("p1/20191227_095008_000.jpg")
    study.put("p1/20191227_095008_001.jpg")
    study.put("p1/20191227_100000.jpg", picture("black"))
    study.put("p1/20191227_100030.jpg", picture("black"))
    study.put("p2/20191227_100030.jpg", picture("black"))
    assert len({*accepted_ids(study.ingest()), *accepted_ids(study.ingest("p2"))}) == 5


def test_only_new_and_changed_files_are_opened(study, opened):
    study.put("p1/2014/07/20/meta/100000.json", sidecar(0, 1))
    study.put("p1/2014/07/20/100000.jpg")
    changed = study.put("p1/2014/07/20/100030.jpg", picture(1).ljust(3000))
    first = study.ingest()
    opened.clear()
    assert study.ingest(previous=first, timezone="Asia/Tokyo").utc_offset_minutes.max() == 540
    assert opened == []
    before = changed.stat()
    changed.write_bytes(picture(2).ljust(3000))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert accepted_ids(study.ingest(previous=first)) != accepted_ids(first)
    assert opened == ["p1/2014/07/20/100030.jpg"]


def test_a_new_card_is_read_without_looking_at_the_earlier_ones_again(study, monkeypatch):
    def add_card(day):
        name = f"B00000003_21I88H_201407{day}_121239"
        study.put(f"p1/{day}/DATA/{name}E.jpg")
        study.put(f"p1/{day}/DATA/640_480/{name}4.jpg")
        study.put(f"p1/{day}/image_table.txt", f"2014-07-{day}T12:12:39+0000,{name}")
        study.put(f"p1/2014/07/{day}/100000.jpg")
        study.put(f"p1/2014/07/{day}/meta/100000.json", sidecar(0, 1))

    add_card(20)
    files, looked_at = study.ingest(), []
    add_card(21)
    monkeypatch.setattr(cards, "role_of", lambda path: looked_at.append(path) or role_of(path))
    files = study.ingest(previous=files)
    assert [path for path in looked_at if "/21/" not in path] == ["p1/20/image_table.txt"]
    pd.testing.assert_frame_equal(files, study.ingest())


def test_an_unchanged_videos_frames_are_kept_unless_some_are_lost(study, monkeypatch):
    study.put("p1/20240314_100000.mp4", video(70, 1, sound=True))
    files = study.ingest()
    pd.testing.assert_frame_equal(study.ingest(previous=files[:2]), files)
    monkeypatch.setattr(cards, "Item", lambda *_: pytest.fail("a frame was made again"))
    pd.testing.assert_frame_equal(study.ingest(previous=files[::-1]), files)


def test_incremental_ingest_equals_a_fresh_one_after_random_changes(study):
    choose = random.Random(0).choice
    days = [f"p1/{card}/2014/07/20" for card in "ab"]
    logged = "B00000003_21I88H_20140720_121239"
    contents = {
        **{f"p1/{card}/{logged}E.jpg": [picture(3)] for card in "ab"},
        **{
            f"p1/{card}/image_table.txt": [f"2014-07-20T12:12:39+0{n}00,{logged}" for n in (1, 2)]
            for card in "ab"
        },
        "p1/c/IMG_1.jpg": [picture(4), picture(4, DateTimeOriginal="2014:10:26 01:50:00")],
        "p1/c/IMG_2.jpg": [picture(5, DateTimeOriginal=f"2014:10:26 01:{n}0:00") for n in (1, 5)],
        "p1/c/20140720_100000.mp4": [video(40, 1, sound=True), video(3, 1, sound=True)],
        "p1/c/20140720_100000.jpg": [picture(6)],
        "p1/d/20140720_100000.mp4": [video(40, 1, sound=True, width=96)],
        "p1/c/IMG_1.jpg.json": [takeout(1405850400), takeout(1405850460)],
        **{f"{day}/10000{n}.jpg": [picture(0), picture(1), b"x"] for day in days for n in (0, 1)},
        **{f"{day}/meta/100000.json": [sidecar(0, 1), sidecar(1, 0), "{"] for day in days},
        "p1/a/00000001.JPG": [picture(0), picture(2, size=(128, 96))],
        "p1/a/SENSOR.CSV": [f"CAM,2014/07/2{n} 15:28:35,00000001.JPG,P" for n in (0, 1)],
        "p1/manifest.csv": ["path,taken_at\nb/2014/07/20/100001.jpg,2014-07-22 10:00"],
    }
    study.put("p1/readme.txt", "")
    files, statuses = None, set()
    for step in range(60):
        for path in (choose(list(contents)), choose(list(contents))):
            if content := choose([None, *contents[path]]):
                study.put(path, content)
            else:
                (study.root / path).unlink(missing_ok=True)
        # Changed settings leave no earlier row to be used again.
        if step % 15 == 0:
            zone = ["UTC", "Europe/London"][step // 15 % 2]
            settings = {"timezone": zone, "max_megapixels": choose([0.01, 1])}
        files = study.ingest(previous=files, allow_emptied=True, **settings)
        pd.testing.assert_frame_equal(files, study.ingest(**settings))
        statuses.update(files.status)
    assert statuses == {"accepted", "duplicate", "preview", "rejected", "metadata", "ignored"}


def test_a_failing_disk_stops_the_step_rather_than_rejecting_the_photo(study, monkeypatch):
    def fail(*_):
        raise OSError(5, "Input/output error")

    study.put("p1/20191227_095008.jpg")
    monkeypatch.setattr("fsspec.implementations.local.LocalFileOpener.read", fail)
    with pytest.raises(EgolakeError, match=r"Cannot read .*095008\.jpg: Input/output error"):
        study.ingest()


def test_links_are_followed_but_not_in_circles_or_up_to_other_participants(study, tmp_path):
    elsewhere = study.put("../disk/20191227_100000.jpg")
    study.put("p2/20191227_110000.jpg")
    folder = study.root / "p1"
    folder.mkdir()
    links = {"card": elsewhere.parent, "a.jpg": elsewhere, "loop": folder, "up": study.root}
    for name, target in {**links, "top": tmp_path, "dead.jpg": tmp_path / "none"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")
    (folder / os.fsdecode(b"caf\xe9.jpg")).write_bytes(picture(1))
    assert study.ingest().status.to_dict() == {
        "a.jpg": "duplicate",
        "caf\\xe9.jpg": "rejected",
        "card/20191227_100000.jpg": "accepted",
        "dead.jpg": "rejected",
        "pipe.jpg": "rejected",
    }


@pytest.mark.parametrize("names", [["p1"], ["p1/card"], ["p1/a.jpg", "p1/b.jpg"]])
def test_links_to_an_unmounted_disk_stop_the_listing(study, tmp_path, names):
    for name in names:
        (study.root / name).parent.mkdir(parents=True, exist_ok=True)
        (study.root / name).symlink_to(tmp_path / "unmounted")
    with pytest.raises(EgolakeError, match=r"Cannot list|mounted"):
        list_files(str(study.root), "p1")


def test_object_storage_gives_the_same_photos_as_a_disk(study):
    name = "O'Neil é 100% [a] #1?"
    study.put("participants.csv", f"participant_id,timezone\n{name},Asia/Tokyo\n")
    study.put(f"{name}/2014/07/20/100000.jpg")
    study.put(f"{name}/a b.jpg")
    study.put(f"{name}/manifest.csv", "path,taken_at\na b.jpg,2014-07-20 20:00\n")
    study.put(f"{name}2/2014/07/20/110000.jpg")
    bucket = fsspec.filesystem("memory")
    for path in filter(os.path.isfile, study.root.rglob("*")):
        bucket.pipe_file(f"/bucket/{path.relative_to(study.root)}", path.read_bytes())
    root, settings = "memory://bucket", IngestSettings()
    participant = load_study(root, settings)[name]
    remote = STEP.run(Work(name, settings=settings, photos_root=root, participant=participant))
    bucket.rm("/bucket", recursive=True)
    assert times(remote["files"]) == ["2014-07-20 10:00:00", "2014-07-20 11:00:00"]
    assert accepted_ids(remote["files"]) == accepted_ids(study.ingest(name))


def test_an_upgrade_reads_again_only_the_files_that_had_no_good_time(study, opened):
    study.put("p1/2014/07/20/100000.jpg")
    study.put("p1/2014/07/20/meta/100000.json", sidecar(0, 1))
    study.put("p1/untimed.jpg")
    files = study.ingest()
    opened.clear()
    released = files.assign(header="1" + files.header.str[1:], reading_id=None)
    pd.testing.assert_frame_equal(study.ingest(previous=released), files)
    assert opened == ["p1/untimed.jpg"]


@pytest.mark.parametrize("card", ["card 2", "wave 1/second"])
def test_a_card_may_move_or_lose_photos_but_does_not_empty_unnoticed(study, card):
    study.put("p1/wave 1/first/2024/03/13/100000.jpg")
    for day in (14, 15, 16):
        study.put(f"p1/{card}/2024/03/{day}/100000.jpg")
    files, folder = study.ingest(), study.root / "p1" / card
    shutil.rmtree(folder / "2024/03/14")
    files = study.ingest(previous=files)
    shutil.move(folder, study.root / "p1/renamed")
    assert len(times(study.ingest(previous=files))) == 3

    shutil.rmtree(study.root / "p1/renamed")
    study.put(f"p1/{card}/.DS_Store", "")
    with pytest.raises(EgolakeError, match=f"The photos of p1/{card} are gone"):
        study.ingest(previous=files)
    assert len(times(study.ingest(previous=files, allow_emptied=True))) == 1
    study.put("exclusions.csv", "participant_id,start,end\np1,2024-03-15,2024-03-16\n")
    assert len(times(study.ingest(previous=files))) == 1
