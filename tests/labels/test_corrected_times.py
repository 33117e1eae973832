"""Entries stay on the pictures that they were made on, whatever happens to the pictures' times."""

import shutil

import pandas as pd
import pytest
from study.staged import Study, picture, video
from support.lakes import FIRST, ODD_ID, SECOND
from support.nightly import run_in_process

from egolake.cli import main
from egolake.study import following
from egolake.study.exclusions import excluded_files
from egolake.study.following import anchored_tables, follow_photos
from egolake.study.labels.spans import label_at

HEADER = "participant_id,start,end,kind,value\n"
LABELS = f"""{HEADER}007,{FIRST} 08:59:30,{FIRST} 09:02,activity,eating
007,{SECOND} 09:01,{SECOND} 09:03,activity,resting
{ODD_ID},{FIRST} 09:00,{FIRST} 09:01,activity,working
"""


def command(lake, *arguments):
    assert main([*arguments, "--lake", str(lake.root)]) == 0


def import_labels(lake, text, *options, name="labels.csv"):
    (file := lake.root.parent / name).write_text(text, "utf-8")
    command(lake, "labels", str(file), *options)


def correct_clock(photos, seconds, folder=""):
    rows = [f"{name},{folder},{seconds}" for name in ("007", ODD_ID)]
    text = "\n".join(["participant_id,folder,add_seconds", *rows])
    (photos / "clock_corrections.csv").write_text(text, "utf-8")


def activities(lake):
    rows = lake.read("activities").merge(lake.read("photos")[["photo_id", "path"]])
    return rows.set_index("path").activity.to_dict()


@pytest.fixture
def labelled(study):
    photos, lake = study
    import_labels(lake, LABELS)
    run_in_process(photos, lake)
    assert len(activities(lake)) == 8
    return photos, lake, activities(lake)


def test_labels_move_with_a_clock_and_back(labelled):
    photos, lake, expected = labelled
    before = lake.read("labels")
    correct_clock(photos, -3600, f"{FIRST:%Y/%m/%d}")
    assert "Moved 2 labels" in " ".join(run_in_process(photos, lake).notes)
    assert activities(lake) == expected
    assert not run_in_process(photos, lake).step_units
    (photos / "clock_corrections.csv").unlink()
    run_in_process(photos, lake)
    assert lake.read("labels").equals(before)


def test_a_crash_before_the_move_and_a_deleted_first_photo_lose_no_label(labelled, monkeypatch):
    photos, lake, expected = labelled
    first = lake.read("photos", "007").sort_values("taken_at").iloc[0]
    (photos / first.path).unlink()
    del expected[first.path]
    correct_clock(photos, 7200)
    with monkeypatch.context() as patch:
        patch.setattr(following, "follow_labels", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_in_process(photos, lake)
    run_in_process(photos, lake)
    assert activities(lake) == expected


def test_a_manifest_changes_every_id_and_strands_no_entry(labelled):
    photos, lake, expected = labelled
    hidden = f"007/{FIRST:%Y/%m/%d}/090400.jpg"
    command(lake, "exclude", "007", "--start", f"{FIRST} 09:04", "--end", f"{FIRST} 09:05")
    command(lake, "correct", "not-a-person", lake.read("person_faces", "007").person_id.min())
    before, people = lake.read("photos", "007"), lake.read("people", "007")
    drawn = {"subject": "activity", "position": 1, "inclusion_probability": 1.0, "seed": 0}
    drawn |= {"n_valid_days": 1, "entered_at": pd.Timestamp.now("UTC")}
    moment = before[before.path != hidden][:1]
    lake.add("sampled_moments", moment[["participant_id", "photo_id", "taken_at"]].assign(**drawn))
    later = before.assign(taken_at=before.taken_at + pd.Timedelta(hours=2))
    later[["path", "taken_at"]].to_csv(photos / "007" / "manifest.csv", index=False)

    summary = run_in_process(photos, lake)
    after = lake.read("photos", "007").set_index("path")
    assert set(after.photo_id).isdisjoint(before.photo_id)
    assert set(before.path) - set(after.index) == {hidden}
    assert activities(lake) == expected
    assert "not_a_person" in set(lake.read("people", "007").status)
    assert lake.read("people", "007").person_id.equals(people.person_id)
    assert "has no effect" not in summary.describe()
    named = ["photo_id", "taken_at"]
    assert lake.read("sampled_moments")[named].equals(
        after.loc[moment.path, named].reset_index(drop=True)
    )
    assert not run_in_process(photos, lake).step_units


def test_a_clock_that_moves_photos_into_an_exclusion_says_that_it_has_grown(study):
    photos, lake = study
    command(lake, "exclude", "007", "--start", f"{FIRST} 09:04", "--end", f"{FIRST} 09:05")
    assert "--lift" not in run_in_process(photos, lake).describe()
    correct_clock(photos, 120)
    [exclusion_id] = lake.read("exclusions").exclusion_id
    said = run_in_process(photos, lake).describe()
    assert "2 more photos of 007" in said
    assert f"--lift {exclusion_id}" in said


class Wearer:
    """A lake that goes through ingest and the following of entries alone, which is quick."""

    def __init__(self, folder, lake):
        self.study, self.lake = Study(folder / "photos"), lake
        self.study.put("participants.csv", "participant_id,timezone\np1,UTC\n")

    def card(self, name, *times, day="20240314", pattern="{day}_{at}00.jpg"):
        for at in times:
            self.study.put(f"p1/{name}/{pattern.format(day=day, at=at)}")

    def correct(self, folder, seconds):
        self.study.put("clock_corrections.csv", f"id,folder,add_seconds\np1,{folder},{seconds}\n")
        self.run()

    def run(self):
        follow_photos(self.lake, ["p1"], anchored_tables())
        self.study.fill(self.lake)
        follow_photos(self.lake, ["p1"], anchored_tables())
        files = self.lake.read("files").query("status == 'accepted'")
        columns = files.columns.intersection(self.lake.table("photos").contract.columns)
        self.lake.replace("photos", ["p1"], files[columns].assign(is_usable=True))

    def label(self, start, end, *options, **name):
        row = f"p1,2024-03-14 {start},2024-03-14 {end},interacting,yes\n"
        import_labels(self.lake, HEADER + row, *options, **name)

    def exclude(self, start, end):
        span = "--start", f"2024-03-14 {start}", "--end", f"2024-03-14 {end}"
        command(self.lake, "exclude", "p1", *span)

    def labelled(self):
        files = self.lake.read("files").query("status == 'accepted'").sort_values("taken_at")
        return self._names(files[label_at(files.taken_at, self.lake.read("labels")).notna()])

    def excluded(self):
        return self._names(self.lake.read("files").query("status == 'excluded'"))

    def _names(self, files):
        """A frame's second in its video, or the card and the hour and minute in a photo's name."""
        names = files.path.str.replace(r"p1/(\w+).*(\d{4})00\.jpg", r"\1 \2", regex=True)
        return sorted(names.where(files.video_seconds.isna(), files.video_seconds))


@pytest.fixture
def wearer(tmp_path, new_lake):
    return Wearer(tmp_path, new_lake)


def test_a_label_is_cut_when_one_of_its_cards_moves_and_joins_when_it_is_back(wearer):
    wearer.card("a", "0900", "1200")
    wearer.card("b", "1300", "1700")
    wearer.card("c", "1000", "1500", "1730", day="20240315")
    wearer.run()
    wearer.label("08:30", "18:00")
    wearer.run()
    whole, expected = wearer.lake.read("labels"), ["a 0900", "a 1200", "b 1300", "b 1700"]
    wearer.correct("b", 86_400)
    assert wearer.labelled() == expected
    assert len(wearer.lake.read("labels")) == 3
    wearer.correct("b", 0)
    assert wearer.lake.read("labels").equals(whole)


def test_a_late_card_joins_a_label_but_a_card_that_is_moved_into_it_does_not(wearer):
    wearer.card("a", "0900", "1200")
    wearer.card("b", "1500")
    wearer.run()
    wearer.label("09:00", "12:00")
    wearer.card("late", "1100")
    wearer.correct("b", -5 * 3600)
    assert wearer.labelled() == ["a 0900", "a 1200", "late 1100"]
    wearer.correct("", 7200)
    assert wearer.labelled() == ["a 0900", "a 1200", "late 1100"]


def test_a_photo_that_is_renamed_into_a_labels_span_does_not_join_it(wearer):
    wearer.card("a", "1000", "1002", "1100")
    wearer.run()
    wearer.label("10:00", "10:02")
    card = wearer.study.root / "p1/a"
    (card / "20240314_110000.jpg").rename(card / "20240314_100100.jpg")
    for _ in range(2):
        wearer.run()
        assert wearer.labelled() == ["a 1000", "a 1002"]


def test_a_label_whose_photos_are_gone_covers_no_others_and_waits_for_its_own(wearer, tmp_path):
    wearer.card("a", "0900", "0910", "1000", "1010", "1100")
    wearer.run()
    wearer.label("10:00", "10:10")
    wearer.run()
    gone = [shutil.move(path, tmp_path) for path in wearer.study.root.rglob("*_10*.jpg")]
    wearer.correct("", 3600)
    assert wearer.labelled() == []
    for path in gone:
        shutil.move(path, wearer.study.root / "p1" / "a")
    wearer.run()
    assert wearer.labelled() == ["a 1000", "a 1010"]


@pytest.mark.parametrize("change", ["clock", "zone"])
def test_importing_again_after_a_correction_adds_nothing_unless_told_to_replace(
    wearer, capsys, change
):
    wearer.card("a", "0900", "1000", "1100", pattern="2024/03/14/{at}00.jpg")
    wearer.run()
    wearer.label("10:00", "10:30")
    if change == "zone":
        wearer.study.put("participants.csv", "participant_id,timezone\np1,Europe/Madrid\n")
    wearer.correct("", 3600 * (change == "clock"))
    wearer.label("10:00", "10:30")
    said = capsys.readouterr().out
    assert "imported before: 1" in said
    assert said.endswith("Labels added: 0.\n")
    wearer.label("10:00", "10:30", "--replace")
    assert wearer.labelled() == ["a 0900"]
    wearer.correct("", 7200)
    wearer.label("10:00", "10:30", name="labels (1).csv")
    assert wearer.labelled() == ["a 0900"]


def test_an_exclusion_covers_its_local_times_under_the_old_zone_and_the_new(wearer):
    wearer.card("a", "1400", "1510", "1610", "1710", pattern="2024/03/14/{at}00.jpg")
    wearer.run()
    wearer.exclude("17:00", "17:30")
    for zone, expected in (
        ("Europe/Madrid", ["a 1610", "a 1710"]),
        ("Europe/Athens", ["a 1510", "a 1610", "a 1710"]),
        ("UTC", ["a 1510", "a 1610", "a 1710"]),
    ):
        wearer.study.put("participants.csv", f"participant_id,timezone\np1,{zone}\n")
        wearer.run()
        assert wearer.excluded() == expected


def test_an_exclusion_outlasts_a_lost_files_table_a_moved_folder_and_a_renamed_photo(wearer):
    wearer.card("a", "0900", "1000")
    wearer.card("private", "1200")
    wearer.run()
    wearer.exclude("10:00", "10:00")
    command(wearer.lake, "exclude", "p1", "private")
    wearer.card("private", "1300")
    wearer.run()
    wearer.lake.replace("files", ["p1"], pd.DataFrame())
    folder = wearer.study.root / "p1"
    (folder / "private").rename(folder / "b")
    (folder / "a/20240314_100000.jpg").rename(folder / "a/20240314_110000.jpg")
    wearer.run()
    assert wearer.excluded() == ["a 1100", "b 1200", "b 1300"]


def test_identical_pictures_keep_their_own_entries(wearer):
    for at in ("0900", "0901", "0902"):
        wearer.study.put(f"p1/a/20240314_{at}00.jpg", picture("a covered lens"))
    wearer.run()
    wearer.label("09:00", "09:00")
    wearer.exclude("09:02", "09:02")
    rows = [f"a/20240314_090{n}00.jpg,2024-03-14 12:0{n}" for n in range(3)]
    wearer.study.put("p1/manifest.csv", "\n".join(["path,taken_at", *rows]))
    wearer.run()
    assert (wearer.labelled(), wearer.excluded()) == (["a 0900"], ["a 0902"])


def test_entries_keep_their_part_of_a_video_that_gets_a_new_start_and_speed(wearer):
    wearer.study.put("p1/a.mp4", video(12, 1))
    manifest = "path,taken_at,frame_interval_seconds\na.mp4,2024-03-14 {},{}\n"
    wearer.study.put("p1/manifest.csv", manifest.format("09:00", 10))
    wearer.run()
    wearer.label("09:00:00", "09:00:10")
    wearer.exclude("09:01:00", "09:01:10")
    wearer.run()
    assert (wearer.labelled(), wearer.excluded()) == ([0], [6])
    wearer.study.put("p1/manifest.csv", manifest.format("15:00", 30))
    wearer.run()
    assert (wearer.labelled(), wearer.excluded()) == ([0, 1, 2], [6, 7, 8])


def test_entries_of_the_last_release_are_anchored_before_the_times_change(wearer, capsys):
    wearer.card("a", "0900", "1000", "1100", "1200", pattern="2024/03/14/{at}00.jpg")
    wearer.run()
    wearer.label("09:00", "09:30")
    wearer.exclude("11:00", "11:00")
    wearer.correct("", 3600)
    wearer.correct("", 0)
    assert wearer.excluded() == ["a 1000", "a 1100"]
    new_columns = ["anchors", "photo_anchor", "written_span", "entered_start", "entered_end"]
    for table in ("labels", "exclusions"):
        rows = wearer.lake.read(table)
        wearer.lake.replace(table, ["p1"], rows.drop(columns=new_columns, errors="ignore"))
    assert excluded_files(wearer.lake.read("files"), wearer.lake.read("exclusions")).sum() == 2
    day = wearer.study.root / "p1/a/2024/03"
    (day / "14").rename(day / "20")
    wearer.run()
    assert (wearer.labelled(), wearer.excluded()) == (["a 0900"], ["a 1000", "a 1100"])
    wearer.label("09:00", "09:30")
    assert capsys.readouterr().out.endswith("Labels added: 0.\n")
