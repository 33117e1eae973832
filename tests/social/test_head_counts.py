"""How many people an interaction is said to have, and how many of them are unidentified."""

import pytest
from social.diary import FAR, Diary


def counts(diary):
    return diary.run().tables["interactions"][["n_people", "n_unidentified"]].values.tolist()


def test_people_who_cannot_be_recognised_are_counted_and_reported():
    diary = Diary().wear(0, 10).see("A", 0, 10).see("B", 0, 10, yaw=70).see("C", 0, 10, yaw=70)
    assert counts(diary.see("D", 0, 10, distance=FAR, yaw=70)) == [[3, 2]]


def test_two_unidentified_face_sets_that_share_no_photo_may_be_one_person():
    diary = Diary().wear(0, 20).see("A", 0, 20)
    assert counts(diary.see("B", 0, 8, yaw=70).see("C", 10, 20, yaw=70)) == [[2, 1]]


def test_a_group_seen_one_at_a_time_is_counted_by_who_they_are():
    diary = Diary().wear(0, 12).see("A", 0, 3).see("B", 4, 7).see("C", 8, 12)
    assert counts(diary) == [[3, 0]]


def test_a_short_interaction_counts_its_group_but_a_long_one_not_a_passer_by():
    diary = Diary().wear(0, 0.5).see("A", 0, 0.5).see("B", 0, 0.5).see("C", 0, 0)
    diary.wear(60, 70).see("A", 60, 70).see("D", 65, 65.5)
    diary.label("interacting", "yes", 0, 0.5).run()
    assert [n for *_, n in diary.interactions()] == [3, 1]


@pytest.mark.parametrize(("screen", "n_people"), [(0.44, 3), (0.47, 1)])
def test_faces_on_a_screen_leave_the_head_count_when_they_stop_being_partners(screen, n_people):
    diary = Diary().wear(0, 10).see("A", 0, 10).see("B", 0, 10).see("C", 0, 10)
    diary.show(0, 10, screen=screen).label("interacting", "yes", 0, 10)
    assert counts(diary)[0][0] == n_people
    assert diary.tables["partner_faces"].empty == (n_people == 1)


def test_a_coders_count_and_denial_change_the_unidentified():
    diary = Diary().wear(0, 10).see("A", 0, 10).see("B", 0, 10)
    assert counts(diary.label("present", "no", 0, 10, ("B", 1))) == [[1, 0]]
    assert counts(diary.label("people", "5", 0, 10)) == [[5, 4]]
