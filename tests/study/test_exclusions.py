import shutil

import pytest
from study.staged import picture, with_exif
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import Settings
from egolake.study.cameras import opening
from egolake.study.following import follow_photos
from egolake.study.load import load_exclusions

DAY = "2024/03/14"


@pytest.fixture(autouse=True)
def _four_photos(study):
    study.put("participants.csv", "participant_id,timezone\np1,Europe/Madrid\n")
    for minute in range(4):
        study.put(f"p1/{DAY}/100{minute}00.jpg", picture(minute))


@pytest.fixture
def lake(study, new_lake):
    return study.fill(new_lake)


@pytest.fixture
def exclude(lake, capsys):
    def exclude(*arguments):
        code = main(["exclude", *arguments, "--lake", str(lake.root)])
        return code, "".join(capsys.readouterr())

    return exclude


def excluded(study, lake=None):
    files = study.ingest(exclusions=lake and lake.read("exclusions"))
    return [path.rpartition("/")[2] for path in files.path[files.status == "excluded"]]


def test_a_span_is_local_and_inclusive_and_its_photos_keep_their_day(study):
    study.put("exclusions.csv", "participant_id;start;end\nP1;14/03/2024 11:01;14/03/2024 11:02\n")
    assert excluded(study) == ["100100.jpg", "100200.jpg"]
    assert study.ingest()[["day", "taken_at"]].notna().all(axis=None)
    study.put("exclusions.csv", "participant_id,start,end\np1,2024-03-14,2024-03-14\n")
    assert len(excluded(study)) == 4


@pytest.mark.parametrize(
    "written",
    [
        f"p1/{DAY}/100100.jpg",
        f"{DAY}/100100.JPG",
        "100100.jpg",
        r"D:\study\p1\2024\03\14\100100.jpg",
    ],
)
def test_a_file_is_found_however_its_path_is_written(study, written):
    study.put("exclusions.csv", f"participant_id,path\np1,{written}\n")
    assert excluded(study) == ["100100.jpg"]


def test_a_folder_is_excluded_but_not_its_namesakes(study):
    study.put("p1/2024/03/140/20240315_100000.jpg")
    study.put("exclusions.csv", f"participant_id,path\np1,{DAY}/\n")
    assert excluded(study) == [f"100{minute}00.jpg" for minute in range(4)]


def test_a_name_that_fits_two_files_or_none_is_reported(study, caplog):
    study.put("p1/2024/03/15/100100.jpg")
    study.put("exclusions.csv", "participant_id,path\np1,typo.jpg\n")
    assert excluded(study) == []
    assert "line 2: p1 has no file 'typo.jpg'" in caplog.text
    study.put("exclusions.csv", "participant_id,path\np1,100100.jpg\n")
    with pytest.raises(EgolakeError, match=r"line 2: '100100\.jpg' could be"):
        excluded(study)


def test_an_excluded_file_stays_out_when_it_returns_under_another_name(study, lake, monkeypatch):
    sheet = study.put("exclusions.csv", "participant_id,path\np1,100100.jpg\n")
    assert lake.add("exclusions", load_exclusions(str(study.root), study.load())) == 1
    with monkeypatch.context() as patch:
        patch.delattr(opening, "opened")
        again = load_exclusions(str(study.root), study.load(), lake.read("exclusions"))
    assert lake.add("exclusions", again) == 0
    sheet.unlink()
    (study.root / f"p1/{DAY}/100100.jpg").unlink()
    study.put("p1/new/a.jpg", with_exif(picture(1), DateTimeOriginal="2024:03:20 09:00:00"))
    assert excluded(study, lake) == ["a.jpg"]


def test_exclude_list_and_lift(study, lake, exclude):
    span = ["p1", "--start", "2024-03-14 11:02", "--end", "2024-03-14 11:03"]
    assert exclude(*span)[1].endswith("results: 2.\n")
    version = lake.version("exclusions")
    assert (exclude(*span)[0], lake.version("exclusions")) == (0, version)
    study.put("p1/late/20240320_100000.jpg")
    assert exclude("p1", "100000.jpg", "late")[0] == 0
    assert excluded(study, lake) == [
        "100000.jpg",
        "100200.jpg",
        "100300.jpg",
        "20240320_100000.jpg",
    ]
    first = exclude("--list")[1].splitlines()[0]
    assert "2024-03-14 11:02:00+01:00 to 2024-03-14 11:03:00+01:00" in first
    assert exclude("--lift", first.split()[0])[0] == 0
    assert excluded(study, lake) == ["100000.jpg", "20240320_100000.jpg"]


def test_a_clock_correction_and_a_new_copy_do_not_free_a_spans_photos(study, lake, exclude):
    exclude("p1", "--start", "2024-03-14 11:00", "--end", "2024-03-14 11:00")
    study.put("clock_corrections.csv", "participant_id,add_seconds\np1,3600\n")
    shutil.move(study.root / "p1/2024", study.root / "p1/again/2024")
    assert excluded(study, lake) == ["100000.jpg"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p1"], "Give a participant with paths"),
        (["p9", "a.jpg"], "no participant 'p9'"),
        (["p1", "100000.jpg", "typo.jpg"], "no file or folder 'typo.jpg'"),
        (["p1", "--start", "2024-03-14"], "both --start and --end"),
        (["p1", "--start", "01/02/2024", "--end", "02/02/2024"], "day or the month first"),
        (["p1", "--start", "2024-03-15", "--end", "2024-03-14"], "end is before start"),
        (["--lift", "abc"], "no exclusion abc"),
    ],
)
def test_a_bad_exclusion_stores_nothing(lake, exclude, arguments, message):
    code, output = exclude(*arguments)
    assert (code, len(lake.read("exclusions"))) == (1, 0)
    assert message in output


def test_an_excluded_interaction_vanishes_and_is_not_time_alone(demo_lake):
    talk = demo_lake.read("interactions").iloc[0]
    wearer, span = talk.participant_id, (talk.started_at, talk.ended_at)
    before = demo_lake.read("participant_days", wearer, day=talk.day).iloc[0]
    options = ["--start", str(span[0]), "--end", str(span[1]), "--lake", str(demo_lake.root)]
    assert main(["exclude", wearer, *options]) == 0
    run_in_process(demo_lake.photos_root, demo_lake.root, demo_lake.last_settings(Settings))
    assert not demo_lake.read("photos", wearer).taken_at.between(*span).any()
    after = demo_lake.read("participant_days", wearer, day=talk.day).iloc[0]
    assert after.n_interactions == before.n_interactions - 1
    assert before.usable_hours - after.usable_hours == pytest.approx(talk.minutes / 60)


def test_a_span_in_the_sheet_keeps_its_photos_through_corrections_until_lifted(study, lake):
    study.put("exclusions.csv", "id,start,end\np1,2024-03-14 11:00,2024-03-14 11:01\n")
    lake.add("exclusions", load_exclusions(str(study.root), study.load()))
    for seconds in (3600, 7200, -600):
        study.put("clock_corrections.csv", f"participant_id,add_seconds\np1,{seconds}\n")
        follow_photos(lake, ["p1"], ["exclusions"])
        statuses = study.fill(lake).read("files").status.tolist()
        assert statuses == ["excluded", "excluded", "accepted", "accepted"]
    lake.remove("exclusions", "p1", "exclusion_id", lake.read("exclusions").exclusion_id.tolist())
    assert set(study.fill(lake).read("files").status) == {"accepted"}
