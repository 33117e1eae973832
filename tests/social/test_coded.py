"""Manual labels override the models, whose own results are kept beside them."""

import pytest
from social.diary import FAR, Diary


@pytest.fixture
def diary():
    return Diary().wear(0, 90).see("A", 10, 19.5).see("B", 60, 69.5)


def results(diary, *columns):
    found = diary.run().spans("interactions", *columns)
    assert diary.spans("model_interactions") == [(10, 19.5), (60, 69.5)]
    day = diary.tables["participant_days"].iloc[0]
    assert day["model_social_minutes"] == 20
    assert day["social_minutes"] == diary.tables["interactions"]["minutes"].sum()
    return found


def test_labels_lengthen_add_and_remove_interactions(diary):
    diary.label("interacting", "yes", 5, 29.5).label("interacting", "yes", 40, 44.5)
    assert results(diary.label("interacting", "no", 55, 75), "minutes", "source") == [
        (5, 29.5, 25, "coder"),
        (40, 44.5, 5, "coder"),
    ]
    assert diary.spans("encounters", "person_id") == [(5, 29.5, "p1-P001")]


def test_the_source_of_a_shortened_interaction_is_the_coder(diary):
    diary.label("interacting", "no", 15, 25)
    assert results(diary, "source") == [(10, 14.5, "coder"), (60, 69.5, "model")]


def test_the_later_label_applies(diary):
    for value in ("yes", "no", "yes"):
        diary.label("interacting", value, 40, 45)
    assert (40, 45) in results(diary)


def test_labels_override_the_category_and_the_head_count(diary):
    diary.label("category", "formal", 10, 19.5).label("people", "4", 60, 69.5)
    assert results(diary, "category", "n_people") == [
        (10, 19.5, "formal", 1),
        (60, 69.5, "informal", 4),
    ]


def test_a_split_holds_until_it_is_joined_again(diary):
    assert results(diary.label("split", "yes", 14.8, 14.8))[:2] == [(10, 14.5), (15, 19.5)]
    assert results(diary.label("split", "no", 10, 19.5))[0] == (10, 19.5)


def test_someone_known_from_another_time_can_be_present_with_no_face(diary):
    diary.label("present", "yes", 10, 14.5, face=("B", 60))
    assert results(diary, "n_people")[0] == (10, 19.5, 2)
    assert (10, 14.5, "p1-P002") in diary.spans("encounters", "person_id")


def test_someone_absent_from_part_of_an_interaction_stays_in_the_rest(diary):
    assert len(results(diary.label("present", "no", 10, 13.5, face=("A", 10)))) == 2
    assert diary.spans("encounters", "minutes")[0] == (14, 19.5, 6)
    assert results(diary.label("present", "no", 14, 19.5, face=("A", 10))) == [(60, 69.5)]


def test_denying_its_only_person_removes_an_interaction(diary):
    assert results(diary.label("interacting", "no", 61, 61, face=("B", 61))) == [(10, 19.5)]


def test_a_yes_on_a_distant_face_makes_its_window_an_interaction(diary):
    diary.see("C", 40, 44.5, FAR).label("interacting", "yes", 41, 41, face=("C", 41))
    assert (40, 44.5, 1) in results(diary, "n_people")


def test_one_span_is_one_interaction_across_a_gap_but_counts_only_what_was_seen(diary):
    diary.wear(35, 44.5, "pocket").label("interacting", "yes", 30, 49.5)
    assert (30, 49.5, 10) in results(diary, "minutes")
