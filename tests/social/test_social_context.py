"""Time outside interactions is accompanied, among others or alone."""

from itertools import groupby

import pytest
from social.diary import FAR, START, Diary


def spans(diary, column="social_context"):
    """Each run of one context, with the minute at which it starts."""
    moments = diary.run().tables["moments"].sort_values("taken_at")
    minutes = (moments["taken_at"] - START).dt.total_seconds() / 60
    runs = groupby(zip(moments[column], minutes, strict=True), lambda pair: pair[0])
    return [next(run) for _, run in runs]


def two_talks(second="A", last=70):
    diary = Diary().wear(0, 10, "cafe").wear(10.5, last - 10.5, "street")
    return diary.wear(last - 10, last + 10, "park").see("A", 0, 10).see(second, last - 10, last)


def contexts_at(diary, *minutes):
    found = spans(diary)
    return [[name for name, start in found if start <= minute][-1] for minute in minutes]


def test_a_walk_between_two_talks_with_one_companion_is_accompanied():
    diary = two_talks().be_at(0, 80, "street")
    assert spans(diary)[:3] == [("interacting", 0), ("accompanied", 10.5), ("interacting", 60)]
    day = diary.tables["participant_days"].iloc[0]
    parts = [day[f"{name}_minutes"] for name in ("social", "accompanied", "among_others", "alone")]
    assert parts[:2] == [21, 49.5]
    assert sum(parts) == pytest.approx(day["usable_hours"] * 60)
    assert contexts_at(diary, 78) == ["alone"]


@pytest.mark.parametrize(
    "diary",
    [
        pytest.param(two_talks("B").be_at(0, 80, "street"), id="another person"),
        pytest.param(two_talks().be_at(0, 80, "work_or_school"), id="at work"),
        pytest.param(two_talks().be_at(0, 80, "home").be_at(11, 59, "street"), id="left at home"),
        pytest.param(two_talks(last=200).be_at(0, 210, "street"), id="three hours later"),
        pytest.param(two_talks(), id="no place known"),
    ],
)
def test_other_time_between_two_talks_is_not_accompanied(diary):
    assert contexts_at(diary, 5, 35) == ["interacting", "alone"]


def test_a_companion_in_view_is_company_and_a_stranger_is_not():
    diary = Diary().wear(0, 90).see("A", 0, 10).see("A", 10.5, 30, FAR).see("B", 50, 70, FAR)
    expected = ["interacting", "accompanied", "alone", "among_others", "alone"]
    assert contexts_at(diary, 5, 25, 40, 60, 80) == expected


def test_a_street_is_among_others_but_one_odd_photo_is_not():
    diary = Diary().wear(0, 60).show(20, 39.5, strangers=0.9).show(50, 50, strangers=0.9)
    assert [name for name, _ in spans(diary)] == ["alone", "among_others", "alone"]
    assert diary.tables["participant_days"]["among_others_minutes"].item() == pytest.approx(
        20, abs=1
    )


def test_a_television_leaves_the_wearer_alone():
    assert spans(Diary().wear(0, 30).see("A", 0, 30).show(0, 30, screen=0.9)) == [("alone", 0)]


def test_each_social_context_can_be_labelled():
    diary = Diary().wear(0, 39.5).see("A", 0, 9.5)
    said = {"alone": 0, "interacting": 10, "accompanied": 20, "among_others": 30}
    for value, start in said.items():
        diary.label("social_context", value, start, start + 9.5)
    assert spans(diary) == list(said.items())
    assert diary.spans("interactions", "source") == [(10, 19.5, "coder")]
    assert spans(diary, "model_social_context")[0] == ("interacting", 0)


def test_the_later_of_two_kinds_of_label_holds():
    diary = Diary().wear(0, 19.5).label("social_context", "accompanied", 0, 19.5)
    assert spans(diary.label("interacting", "yes", 10, 19.5)) == [
        ("accompanied", 0),
        ("interacting", 10),
    ]
    diary = Diary().wear(0, 19.5).label("social_context", "interacting", 0, 19.5)
    assert spans(diary.label("interacting", "no", 10, 19.5)) == [("interacting", 0), ("alone", 10)]


def test_a_coder_s_place_does_not_change_the_answer_that_is_validated():
    diary = two_talks().be_at(0, 80, "street", by="label")
    assert spans(diary)[1] == ("accompanied", 10.5)
    assert spans(diary, "model_social_context")[1] == ("alone", 10.5)
