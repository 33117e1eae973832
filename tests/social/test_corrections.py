"""What a coder's corrections reach, and what undoing one brings back."""

import pytest
from social.diary import Diary

from egolake.social.people.corrected import unapplied


def without_effect(diary):
    found = unapplied(diary.tables["corrections"], diary.tables["person_faces"])
    return list(zip(found.kind, found.reason, strict=True))


@pytest.mark.parametrize("minutes_of_b", [2, 9])
def test_undoing_an_applied_merge_brings_the_old_ids_back(minutes_of_b):
    diary = Diary().wear(0, 40).see("A", 0, 5).see("B", 30, 30 + minutes_of_b).run()
    none = diary.tables["corrections"]
    assert len(diary.correct("merge", ("A", 1), ("B", 31)).run().run().who()) == 1
    # By now the one whose id was retired may have the most faces.
    diary.wear(60, 100).see("A", 60, 75).see("B", 85, 100).run()
    diary.tables["corrections"] = none
    assert diary.run().who() == {1: "A", 2: "B"}
    assert diary.tables["people"].own_face_id.isna().all()


def test_a_status_does_not_apply_to_the_faces_that_were_taken_out():
    diary = Diary().wear(0, 70).see("A", 0, 5).see("A", 30, 35).see("A", 60, 65).run()
    diary.correct("not_a_person", ("A", 31), ("A", 1, 1), ("A", 61, 1)).run()
    people = diary.tables["people"].set_index("status").n_faces
    assert people["person"] == 2 * people["not_a_person"]
    assert without_effect(diary) == []


def test_corrections_that_stop_applying_are_listed_but_overruled_ones_are_not():
    diary = Diary().wear(0, 70).see("A", 0, 5).see("B", 30, 35).see("C", 50, 55)
    diary.correct("merge", ("A", 1), ("C", 51)).correct("split", ("A", 1, 0), ("C", 51, 1))
    assert without_effect(diary.correct("merge", ("A", 2), ("B", 31)).run()) == []

    diary.see("A", 60, 65).see("B", 60, 65).correct("wearer", ("D", 10))
    assert sorted(without_effect(diary.run())) == [
        ("merge", "they are seen together in a photo"),
        ("wearer", "its faces are no longer found"),
    ]


@pytest.mark.parametrize(
    ("kind", "faces", "moved", "kept"),
    [
        ("relationship", [("A", 1)], 0, 16),
        ("merge", [("A", 1), ("B", 31)], 7, 16),
        ("split", [("A", 1, 0), ("A", 61, 1), ("A", 62, 1)], 2, 11),
        ("wearer", [("B", 31), ("A", 1, 1)], 7, 0),
        ("person", [("B", 31)], 0, 7),
    ],
)
def test_faces_record_whether_a_coder_moved_them(kind, faces, moved, kept):
    diary = Diary().wear(0, 70).see("A", 0, 5).see("B", 30, 33).see("A", 60, 62)
    outcomes = diary.correct(kind, *faces).run().tables["person_faces"].correction
    assert [(outcomes == word).sum() for word in ("moved", "kept")] == [moved, kept]


@pytest.mark.parametrize(
    ("kind", "who", "statuses"),
    [
        ("merge", ["AB", "C"], ["person", "person"]),
        ("wearer", ["A", "B", "C"], ["wearer", "wearer", "person"]),
    ],
)
def test_a_correction_does_not_follow_a_misassigned_face_to_its_owner(kind, who, statuses):
    """As when it was made in an earlier release, in which that face was among A's."""
    diary = Diary().wear(0, 130).see("A", 0, 5).see("B", 30, 35).see("C", 60, 60).see("C", 120, 125)
    diary.correct(kind, ("A", 1), ("B", 31), ("C", 60)).run()
    assert (list(diary.who().values()), diary.statuses()) == (who, statuses)
    assert without_effect(diary) == []


def test_two_people_with_a_relationship_each_stay_two_until_they_are_merged():
    diary = Diary().wear(0, 5).see("A", 0, 5).wear(1440, 1445).see("A", 1440, 1445)
    diary.correct("relationship", ("A", 1), value="friend")
    diary.correct("relationship", ("A", 2), value="partner")
    diary.correct("relationship", ("A", 1441), value="carer")
    assert diary.run().tables["people"].relationship.tolist() == ["partner", "carer"]
    assert len(diary.correct("merge", ("A", 1), ("A", 1441)).run().who()) == 1
