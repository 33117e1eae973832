import numpy as np
import pandas as pd
import pytest
from social.diary import FAR, START, Diary, at

from egolake.social.interactions.members import members
from egolake.social.interactions.settings import SummarySettings


@pytest.mark.parametrize("every", [3, 30, 60])
def test_an_hour_with_three_friends_is_one_interaction_at_any_photo_rate(every):
    diary, last = Diary(every).wear(-10, 29, "cafe").wear(29, 70, "park"), 60 - every / 60
    diary.see("A", 0, last).see("B", 0, last, skip=3).see("C", 0, 10).see("C", 45, last).run()
    assert diary.spans("interactions", "n_people", "minutes") == [(0, last, 3, pytest.approx(60))]
    assert diary.spans("encounters", "minutes") == [(0, last, 60)] * 3
    assert len(diary.tables["events"]) == 2
    day = diary.tables["participant_days"].iloc[0]
    assert (day["n_interactions"], day["social_minutes"]) == (1, 60)


def test_two_conversations_an_hour_apart_in_one_event_are_two():
    diary = Diary().wear(0, 90).see("A", 0, 10).see("A", 70, 80).run()
    assert len(diary.tables["events"]) == 1
    assert diary.interactions() == [(0, 10, 1), (70, 80, 1)]
    assert diary.who() == {1: "A"}


def test_a_colleague_in_view_all_morning_counts_only_while_talking():
    diary = Diary().wear(0, 119.5, "office")
    diary.see("A", 0, 9.5).see("A", 10, 69.5, FAR).see("A", 70, 79.5).see("A", 80, 119.5, FAR).run()
    assert diary.spans("interactions", "category") == [(0, 9.5, "formal"), (70, 79.5, "formal")]


@pytest.mark.parametrize(("first", "second"), ["12", "21"])
def test_of_two_who_are_seen_equally_little_the_first_counts_whatever_their_ids(first, second):
    faces = pd.DataFrame({"moment": [1, 0], "face_id": ["a", "b"], "person_id": [second, first]})
    one_interaction, seconds = np.zeros(12, int), 30 * np.arange(12)
    found = members(one_interaction, seconds, faces.assign(is_engaged=True), SummarySettings())
    assert found["person_id"].tolist() == [first]


def test_stepping_away_for_three_minutes_does_not_end_a_conversation():
    diary = Diary().wear(0, 29.5).see("A", 0, 9.5).see("A", 10, 12, FAR).see("A", 12.5, 29.5).run()
    assert diary.interactions() == [(0, 29.5, 1)]


@pytest.mark.parametrize("every", [3, 30])
def test_passers_by_and_bystanders_are_no_contact(every):
    diary = Diary(every).wear(0, 30).see("A", 0, 10 - every / 60).see("B", 5, 5.5)
    diary.see("C", 20, 20.5).see("D", 0, 30, FAR).run()
    assert diary.interactions() == [(0, 10 - every / 60, 1)]


def test_three_photos_make_a_conversation():
    assert Diary().wear(0, 10).see("A", 4, 5).run().interactions() == [(4, 5, 1)]


def test_people_in_turn_are_one_interaction_only_without_a_pause():
    diary = Diary().wear(0, 40).see("A", 0, 10).see("B", 11, 20).see("C", 25, 30).run()
    assert diary.interactions() == [(0, 20, 2), (25, 30, 1)]


def test_the_category_is_that_of_most_of_the_interaction():
    diary = Diary().wear(0, 30, "office").wear(30, 40, "cafe").see("A", 0, 40).run()
    columns = ("category", "detection_version", "category_version")
    assert diary.spans("interactions", *columns) == [(0, 40, "formal", 3, 4)]


def test_an_interaction_does_not_span_time_in_a_pocket():
    diary = Diary().wear(0, 30).wear(10, 17, "pocket").see("A", 0, 30).run()
    assert diary.interactions() == [(0, 9.5, 1), (17.5, 30, 1)]
    assert diary.spans("wear_periods") == [(0, 10), (17.5, 30.5)]


def test_a_hand_over_the_lens_is_not_wear_time_but_ends_nothing():
    diary = Diary().wear(0, 29.5).wear(10, 11, "pocket").see("A", 0, 20).run()
    assert diary.interactions() == [(0, 20, 1)]
    assert diary.spans("wear_periods", "usable_minutes") == [(0, 30, 28.5)]


def test_deleted_photos_are_not_wear_time():
    diary = Diary().wear(0, 9.5).wear(14, 19.5).run()
    assert diary.tables["participant_days"]["usable_hours"].item() == pytest.approx(16 / 60)


@pytest.mark.parametrize("source", ["excluded", "span"])
def test_even_a_minute_that_is_excluded_is_not_observed(source):
    diary = Diary().wear(0, 9.5).wear(11, 19.5).see("A", 0, 19.5)
    if source == "span":
        span = {"started_at": at(10), "ended_at": at(10.9), "entered_at": START}
        diary.store("exclusions", [span | {"exclusion_id": "x", "source": "review"}])
    else:
        file = {"size_bytes": 1, "change_token": "", "status": source, "day": START.date()}
        diary.store("files", [file | {"path": str(m), "taken_at": at(m)} for m in (10, 10.5)])
    assert diary.run().interactions() == [(0, 9.5, 1), (11, 19.5, 1)]
    assert diary.spans("wear_periods", "usable_minutes") == [(0, 10, 10), (11, 20, 9)]


def test_a_day_alone_is_zero_and_a_day_in_a_pocket_is_missing():
    diary = Diary(60).wear(0, 239).wear(1440, 1450, "pocket").wear(2880, 2939).run()
    days = diary.tables["participant_days"]
    assert days["usable_hours"].tolist() == [4, 0, 1]
    assert days["is_valid"].tolist() == [True, False, False]
    for column in ("n_interactions", "social_minutes"):
        assert days[column].fillna(-1).tolist() == [0, -1, 0]
    assert days["lifestyle_score"].isna().all()
    days = diary.run(valid_day_hours=0).tables["participant_days"]
    assert days["is_valid"].tolist() == [True, False, True]


def test_a_night_out_past_four_is_shared_between_its_days():
    diary = Diary().wear(1130, 1150).see("A", 1130, 1150).run()
    assert diary.tables["participant_days"]["social_minutes"].tolist() == [10, 10.5]


def test_lifestyle_and_cohesion_reach_their_rows():
    diary = Diary().wear(0, 60).see("A", 0, 10).see("B", 40, 50).run()
    score = {"lifestyle_score": 0.7, "lifestyle_score_low": 0.6, "lifestyle_score_high": 0.8}
    score |= {"lifestyle_coverage": 0.4}
    diary.tables["lifestyle_days"] = pd.DataFrame({"day": [START.date()], **score})
    photo_ids = [str(at(minute)) for minute in (0, 10, 20)]
    diary.tables["cohesion"] = pd.DataFrame({"photo_id": photo_ids, "score": [1.0, 2.0, 3.0]})
    rows = diary.run().tables["interactions"].sort_values("started_at")
    assert rows["cohesion"].fillna(-1).tolist() == [1.5, -1]
    day = diary.tables["participant_days"].iloc[0]
    assert day[list(score)].to_dict() == score


@pytest.mark.parametrize(("place", "hours"), [("cafe", 30 / 3600), ("pocket", 0)])
def test_a_day_of_one_photo(place, hours):
    diary = Diary().wear(0, 0, place).see("A", 0, 0).run()
    assert diary.interactions() == []
    assert diary.tables["participant_days"]["usable_hours"].item() == pytest.approx(hours)


def test_a_host_who_greets_and_goes_on_cooking_is_one_of_the_company():
    diary = Diary().wear(0, 40).see("A", 6, 6).see("A", 9, 30, FAR, skip=2)
    assert diary.run().interactions() == []
    assert diary.see("B", 6, 16).run().interactions() == [(6, 16, 2)]


def test_a_colleague_back_at_their_desk_is_not_in_the_next_conversation():
    diary = Diary().wear(0, 40).see("A", 0, 7).see("A", 7.5, 40, FAR).see("B", 12, 20).run()
    assert diary.interactions() == [(0, 7, 1), (12, 20, 1)]
