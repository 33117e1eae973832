import json
import shutil
from datetime import date

import pandas as pd
from support.nightly import run_in_process
from support.reviewing import FRIDAY, SATURDAY, THURSDAY, night, people_at, wearer_of

from egolake.cli import main
from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.review import people


def correct(lake, *arguments):
    return main(["correct", *arguments, "--lake", str(lake.root)])


def test_a_split_by_day_can_be_undone(demo_lake, capsys):
    (friend,) = people_at(demo_lake, THURSDAY, "13:50")
    assert correct(demo_lake, "split", friend, "--day", FRIDAY) == 0
    correction_id = capsys.readouterr().out.strip()
    night(demo_lake)
    assert people_at(demo_lake, FRIDAY, "18:35") != [friend]
    assert people_at(demo_lake, SATURDAY, "11:40")[0] == friend

    assert correct(demo_lake, "undo", correction_id) == 0
    night(demo_lake)
    assert people_at(demo_lake, FRIDAY, "18:35") == [friend]


def test_corrections_hold_in_a_lake_rebuilt_with_other_ids_or_are_reported(demo_lake, tmp_path):
    (friend,), (colleague,) = (
        people_at(demo_lake, FRIDAY, "13:35", "p04"),
        people_at(demo_lake, THURSDAY, "10:45", "p04"),
    )
    assert correct(demo_lake, "merge", friend, colleague) == 0
    photos = tmp_path / "photos"
    shutil.copytree(f"{demo_lake.photos_root}/p04", photos / "p04")
    write_participants(photos, [{"participant_id": "p04", "timezone": "Europe/Madrid"}])
    for first_photo in ("2025/05/15/084000.jpg", "2025/05/16/113000.jpg"):
        (photos / "p04" / first_photo).unlink()
    rebuilt = Lake.create(tmp_path / "rebuilt")
    merge = demo_lake.read("corrections")
    lost = merge.assign(correction_id="lost", kind="wearer", point_x=0, point_y=0)
    rebuilt.add("corrections", pd.concat([merge, lost]))

    [note] = [it for it in run_in_process(photos, rebuilt.root).notes if "no effect" in it]
    assert "its faces are no longer found. `egolake correct undo lost`" in note
    encounters = rebuilt.read("encounters")
    assert (len(encounters), encounters.person_id.nunique()) == (2, 1)


def test_a_merge_counts_earlier_ones_and_asks_what_unlike_people_are(demo_lake, capsys):
    (friend,), (left, right) = (people_at(demo_lake, THURSDAY, at) for at in ("13:50", "09:35"))
    assert correct(demo_lake, "not-a-person", left) == 0
    assert correct(demo_lake, "merge", friend, left) == 1
    assert f"{friend} is a real person and {left} is not a person" in capsys.readouterr().err
    assert correct(demo_lake, "merge", friend, left, "--as", "person") == 0
    assert correct(demo_lake, "merge", friend, right) == 1
    assert "seen in one photo" in capsys.readouterr().err

    night(demo_lake)
    (merged,) = people_at(demo_lake, THURSDAY, "13:50")
    assert (demo_lake.read("encounters").person_id == merged).sum() == 5


def test_a_marked_track_takes_nobody_with_it_when_people_are_regrouped(demo_lake):
    (friend,) = people_at(demo_lake, THURSDAY, "13:50")
    correct(demo_lake, "split", friend, "--day", FRIDAY)
    # As if Saturday's card had come since: its track is free to join either of the two.
    faces = wearer_of(demo_lake).faces_of(friend)
    saturday = faces[faces.day == date.fromisoformat(SATURDAY)]
    demo_lake.remove("corrections", "p01", "photo_id", list(saturday.photo_id))
    wearer = wearer_of(demo_lake)
    track = saturday.track_id.iloc[0]
    person = wearer.faces.person_id[wearer.faces.track_id == track].iloc[0]
    people.mark(wearer, person, "not_a_person", track)

    night(demo_lake)
    marked = demo_lake.read("people").query("status == 'not_a_person'")
    assert marked.n_faces.tolist() == [(faces.track_id == track).sum()]


def test_mistakes_get_a_sentence_and_store_nothing(demo_lake, capsys):
    left, right = people_at(demo_lake, THURSDAY, "09:35")
    (stranger,) = people_at(demo_lake, FRIDAY, "13:35", "p04")
    for arguments, sentence in [
        (["wearer", "p01-P999"], "no person_id p01-P999"),
        (["wearer", left, right], "takes one id"),
        (["merge", left, left], "two different people"),
        (["merge", left, right], "seen in one photo"),
        (["merge", left, stranger], "never linked across wearers"),
        (["split", left], "needs --track or --day"),
        (["split", left, "--day", SATURDAY], f"not seen on {SATURDAY}"),
        (["split", left, "--track", "other"], "not a track"),
        (["split", right, "--day", THURSDAY], "leaves some"),
        (["relationship", left], "Give the relationship after the id"),
        (["relationship", left, "María García"], "Do not enter anyone's name"),
        (["relationship", left, "=1+1"], "of up to 30 letters"),
        (["relationship", left, "not given"], "a meaning of their own"),
        (["undo", "unknown"], "no correction_id unknown"),
    ]:
        assert correct(demo_lake, *arguments) == 1
        assert sentence in capsys.readouterr().err
    assert demo_lake.read("corrections").empty


def test_a_relationship_is_stored_replaced_and_kept_through_a_merge(demo_lake, capsys):
    (friend,), (left, right) = (people_at(demo_lake, THURSDAY, at) for at in ("13:50", "09:35"))
    before = demo_lake.read("people").set_index("person_id").n_faces
    assert correct(demo_lake, "relationship", left, "Carer") == 0
    assert correct(demo_lake, "relationship", right, "friend") == 0
    assert "new to this study" not in capsys.readouterr().err
    assert correct(demo_lake, "relationship", right, "home", "help") == 0
    assert "'home help' is new to this study" in capsys.readouterr().err
    assert correct(demo_lake, "merge", friend, left) == 0
    night(demo_lake)
    given = demo_lake.read("people").dropna(subset="relationship")
    assert dict(zip(given.person_id, given.relationship, strict=True)) == {
        friend: "carer",
        right: "home help",
    }

    capsys.readouterr()
    assert main(["validate", "--format", "json", "--lake", str(demo_lake.root)]) == 0
    moved = json.loads(capsys.readouterr().out)["faces_moved"]
    assert moved["share"] == before[left] / before[[friend, left, right]].sum()
