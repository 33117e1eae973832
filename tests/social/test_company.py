"""The shipped starter on worked days: what is company with no face in view, and what is not."""

import pytest
from social.diary import FAR, Diary


def social_minutes(diary):
    return diary.run().tables["participant_days"]["social_minutes"].sum()


def coffee(every=30):
    """100 minutes with a friend whose face shows now and then, and whose arms often do."""
    diary = Diary(every).wear(-20, -1, "street").wear(0, 100, "cafe").wear(101, 120, "street")
    for minute in (0, 4, 28, 36, 40, 56, 76, 96, 100):
        diary.see("A", minute, minute)
    diary.show(0, 100, together=0.05)
    for minute in range(0, 100, 12):
        diary.show(minute, minute + 4, together=0.8)
    return diary


@pytest.mark.parametrize("every", [30, 60, 120])
def test_a_coffee_with_a_rarely_seen_friend_is_one_whole_interaction(every):
    [(start, end, n_people)] = coffee(every).run().interactions()
    assert (start, end, n_people) == (pytest.approx(0, abs=2), pytest.approx(100, abs=2), 1)


def test_a_backlit_lunch_counts_with_no_face_and_makes_no_contact():
    diary = Diary().wear(0, 60).show(20, 39.5, together=0.85)
    assert social_minutes(diary) == pytest.approx(20, abs=2)
    assert diary.tables["interactions"]["n_people"].tolist() == [1]
    assert diary.tables["encounters"].empty
    assert diary.tables["people"].empty


def test_a_presentation_with_everyone_far_away_is_formal_company():
    diary = Diary().wear(0, 9.5, "street").wear(10, 39.5, "office").wear(40, 50, "street")
    diary.see("A", 10, 39.5, FAR, skip=3).see("B", 10, 39.5, FAR, skip=4).show(
        10, 39.5, meeting=0.7
    )
    assert social_minutes(diary) == pytest.approx(30, abs=2)
    assert diary.tables["interactions"][["category", "n_people"]].values.tolist() == [["formal", 2]]


@pytest.mark.parametrize("picture", ["screen", "mirror"])
def test_a_face_on_a_screen_or_in_a_mirror_is_not_a_partner(picture):
    diary = Diary().wear(0, 60).see("A", 0, 60).show(0, 60, **{picture: 0.9})
    assert social_minutes(diary) == 0
    assert diary.tables["partner_faces"].empty


@pytest.mark.parametrize("answers", [{}, {"someone": 0.6, "together": 0.2}])
def test_a_crowd_of_near_strangers_is_not_company(answers):
    diary = Diary().wear(0, 30)
    for number in range(28):
        diary.see(f"A{number}", 8 + number / 2, 8 + number / 2)
    assert social_minutes(diary.show(8, 22, **answers) if answers else diary) == 0


def test_sitting_behind_someone_is_not_company():
    diary = Diary().wear(0, 40).see("A", 10, 30, yaw=75).show(10, 30, strangers=0.8, together=0.1)
    assert social_minutes(diary) == 0


def test_someone_who_was_always_in_view_and_then_is_not_has_left():
    diary = Diary().wear(0, 40).see("A", 0, 6).see("A", 21, 27)
    diary.show(0, 6, together=0.9).show(21, 27, together=0.9)
    assert diary.run().interactions() == [(0, 6, 1), (21, 27, 1)]
