import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from social.diary import Diary, at, look, unit

from egolake.core.errors import EgolakeError
from egolake.social.people import step as people
from egolake.social.people.fragments import attach_fragments
from egolake.social.people.occasions import Pairs
from egolake.social.thresholds import THRESHOLDS


def three_meetings():
    """A twice, and B between."""
    return Diary().wear(0, 70).see("A", 0, 5).see("B", 30, 35).see("A", 60, 65)


@pytest.mark.parametrize("dissimilarity", ["mean", "paper"])
@pytest.mark.parametrize("minutes", [0, 3])
@pytest.mark.parametrize("names", ["A", "AA", "AB", "ABA", "ABC"])
def test_a_few_face_sets_even_of_one_face(names, minutes, dissimilarity):
    diary = Diary()
    for index, name in enumerate(names):
        diary.wear(60 * index, 60 * index + 3).see(name, 60 * index, 60 * index + minutes)
    assert list(diary.run(dissimilarity=dissimilarity).who().values()) == sorted(set(names))


def test_twins_in_one_photo_stay_two_people_even_when_merged():
    diary = Diary().wear(0, 70).see("A", 0, 5).see("A", 0, 5, x=100).see("A", 60, 65)
    assert diary.run().who() == {1: "A", 2: "A"}
    assert diary.interactions() == [(0, 5, 2), (60, 65, 1)]
    assert diary.correct("merge", ("A", 0), ("B", 0)).run().who() == {1: "A", 2: "A"}


def test_embeddings_of_two_models_are_refused():
    diary = three_meetings().run()
    diary.tables["face_sets"].loc[0, "identity_model"] = "dlib-resnet"
    with pytest.raises(EgolakeError, match="dlib-resnet and facenet-vggface2"):
        diary.step(people.STEP)


def test_ids_outlive_a_late_card_and_a_new_detector():
    diary = three_meetings().run()
    assert diary.tables["people"]["person_id"].tolist() == ["p1-P001", "p1-P002"]
    diary.wear(-1440, -1430).see("C", -1440, -1435).see("B", -1435, -1430)
    assert diary.run(shift=12).who() == {1: "A", 2: "B", 3: "C"}


def moving_faces(start, first_x):
    """A and then B, whose every face has a box of its own."""
    diary = Diary().wear(start, start + 40)
    for step in range(6):
        diary.see("A", start + step, start + step, x=first_x + step)
        diary.see("B", start + 30 + step, start + 30 + step, x=100 + first_x + step)
    return diary


def test_ids_and_a_merge_outlive_new_ids_of_the_same_photos():
    first = moving_faces(0, 0).run().correct("merge", ("A", 1), ("B", 31)).run()
    later = moving_faces(120, 0).correct("merge", ("A", 121), ("B", 151))
    later.tables |= {name: first.tables[name] for name in people.STEP.writes}
    assert later.run().who() == {1: "AB"}
    later.tables["corrections"] = later.tables["corrections"][:0]
    assert later.run().who() == {1: "A", 2: "B"}


def test_one_equal_box_in_other_photos_passes_no_id_on():
    first, later = moving_faces(0, 0).run(), moving_faces(120, 5)
    later.tables |= {name: first.tables[name] for name in people.STEP.writes}
    assert later.run().who() == {3: "A", 4: "B"}


def test_a_retired_id_never_returns():
    diary = three_meetings().run()
    photos, diary.photos = diary.photos, {}
    assert diary.run().statuses() == ["retired", "retired"]
    diary.photos = photos
    assert diary.run().who() == {3: "A", 4: "B"}


def test_a_retired_id_does_not_return_after_a_crash_between_the_commits():
    diary = three_meetings().run()
    faces_before = diary.tables["person_faces"]
    diary.wear(30, 35, "pocket").see("C", 45, 50).run()
    diary.tables["person_faces"] = faces_before
    assert diary.wear(30, 35).run().who() == {1: "A", 4: "B", 5: "C"}
    assert diary.statuses() == ["person", "retired", "retired", "person", "person"]


@pytest.mark.parametrize("kind", ["not_a_person", "wearer"])
def test_a_mark_covers_the_whole_person_outlives_a_new_model_and_can_be_undone(kind):
    diary = three_meetings().correct(kind, ("A", 1))
    for shift in (0, 15):
        assert diary.run(shift=shift).interactions() == [(30, 35, 1)]
        assert diary.statuses() == [kind, "person"]
    assert len(diary.correct("person", ("A", 61)).run().interactions()) == 3


def test_a_merge_includes_the_tracks_that_it_does_not_name():
    diary = three_meetings().run().correct("merge", ("A", 1), ("B", 31))
    assert diary.run().who() == {1: "AB"}
    assert diary.statuses() == ["person", "retired"]
    assert diary.run(shift=15).who() == {1: "AB"}


def test_the_latest_of_a_merge_and_a_split_holds():
    diary = three_meetings().correct("split", ("A", 1, 0), ("A", 61, 1))
    assert diary.run().who() == {1: "A", 2: "B", 3: "A"}
    assert diary.correct("merge", ("A", 2), ("A", 62)).run().who() == {1: "A", 2: "B"}
    diary.correct("split", ("A", 3, 0), ("A", 63, 1))
    assert diary.run().who() == {1: "A", 2: "B", 3: "A"}


def test_a_split_can_run_through_a_track():
    diary = Diary().wear(0, 10).see("A", 0, 10).correct("split", ("A", 1, 0), ("A", 9, 1)).run()
    person_of = diary.tables["person_faces"].set_index("photo_id")["person_id"]
    assert diary.tables["person_faces"]["track_id"].nunique() == 1
    assert person_of.nunique() == 2
    assert person_of[str(at(1))] != person_of[str(at(9))]


def test_a_correction_with_no_face_under_it_changes_nothing():
    diary = three_meetings().correct("wearer", ("C", 1)).correct("wearer", ("A", 500))
    assert diary.run().statuses() == ["person", "person"]


def test_a_portrait_is_no_contact_until_a_coder_says_so():
    diary = Diary().wear(0, 60).picture("A", 0, 60).see("B", 20, 30)
    assert diary.run().interactions() == [(20, 30, 1)]
    assert diary.statuses() == ["portrait", "person"]
    assert diary.run(find_portraits=False).interactions() == [(0, 60, 2)]
    assert diary.correct("person", ("A", 5)).run().interactions() == [(0, 60, 2)]


def test_a_portrait_is_found_from_brief_views():
    diary = Diary().wear(0, 70).picture("A", 0, 1).picture("A", 30, 31).picture("A", 60, 60)
    assert diary.run().statuses() == ["portrait"]


def test_the_subject_of_a_portrait_is_still_a_contact():
    diary = Diary().wear(0, 60).picture("A", 0, 60).wear(600, 610).see("A", 600, 610).run()
    assert diary.interactions() == [(600, 610, 1)]


@pytest.mark.parametrize(
    ("every", "minutes", "status"),
    [(30, 2, "person"), (3, 2, "person"), (30, 20, "portrait")],
)
def test_a_brief_sighting_must_be_stiller_to_be_a_portrait(every, minutes, status):
    diary = Diary(every).wear(0, minutes).see("A", 0, minutes, change=0.3)
    assert diary.run().statuses() == [status]


def odd_photo(diary, minute, unlike):
    """A's face, as unlike A as the threshold times this."""
    other = unit(look("Z") - look("A") * (look("Z") @ look("A")))
    cosine = 1 - unlike * THRESHOLDS["facenet-vggface2"].mean
    diary.see("A", minute, minute)
    diary.faces[-1]["embedding"] = unit(cosine * look("A") + np.sqrt(1 - cosine**2) * other)
    return diary


@pytest.mark.parametrize(("minute", "n_people"), [(6, 1), (50, 2)])
def test_an_odd_photo_joins_the_friend_in_the_same_seat_only_on_that_occasion(minute, n_people):
    diary = Diary().wear(0, 60).see("A", 0, 5)
    assert len(odd_photo(diary, minute, 1.0).run(threshold=0.45).who()) == n_people


def test_an_odd_photo_that_a_coder_split_off_stays_apart():
    diary = odd_photo(Diary().wear(0, 60).see("A", 0, 5), 6, 1.0)
    assert len(diary.correct("split", ("A", 0, 0), ("A", 6, 1)).run().who()) == 2


def test_someone_else_in_the_same_seat_is_another_person():
    diary = Diary().wear(0, 20).see("A", 0, 5, x=0).see("B", 6, 11, x=0)
    assert diary.run().who() == {1: "A", 2: "B"}


def test_unrecognisable_faces_create_no_person():
    diary = Diary().wear(0, 70).see("A", 0, 5).see("B", 0, 5, yaw=70).see("B", 60, 65, yaw=70)
    faces = diary.run().tables["person_faces"]
    assert diary.who() == {1: "A"}
    assert faces[faces["person_id"].isna()]["face_set_id"].nunique() == 2
    assert len(diary.tables["encounters"]) == 1


def test_a_profile_goes_to_the_person_of_its_occasion_and_joins_no_other():
    diary = Diary().wear(0, 70).see("A", 0, 2).see("A", 2.5, 5, yaw=75).see("A", 60, 65, yaw=75)
    person_of = diary.run().tables["person_faces"].set_index("photo_id")["person_id"]
    assert person_of[str(at(5))] == person_of[str(at(0))] == "p1-P001"
    assert pd.isna(person_of[str(at(60))])


def test_a_coder_can_give_unidentified_faces_to_a_person_or_mark_them():
    diary = Diary().wear(0, 130).see("A", 0, 5).see("A", 60, 65, yaw=75).see("B", 120, 125, yaw=75)
    diary.correct("merge", ("A", 0), ("A", 60)).correct("not_a_person", ("B", 120)).run()
    assert diary.tables["people"]["n_faces"].tolist() == [22]
    assert diary.tables["person_faces"]["status"].value_counts()["not_a_person"] == 11


def test_the_wearer_in_a_mirror_is_no_contact_and_is_not_added_to_one():
    diary = Diary().wear(0, 190).see("A", 0, 20).see("A", 60, 62).show(60, 62, mirror=0.9)
    diary.see("W", 120, 125).show(120, 125, mirror=0.9).see("W", 180, 181)
    people = diary.run().tables["people"]
    assert people[["status", "n_faces"]].values.tolist() == [
        ["person", 41],
        ["wearer", 5],
        ["wearer", 14],
    ]
    assert diary.correct("person", ("A", 61)).run().tables["people"]["n_faces"][0] == 46


def test_a_portrait_is_found_from_brief_views_on_several_days():
    diary = Diary()
    for start in (0, 1440, 2880):
        diary.wear(start, start + 1).picture("A", start, start + 0.5)
    assert diary.run().statuses() == ["portrait"]


def test_a_relationship_outlives_a_new_detector_and_stays_with_the_larger_part_of_a_split():
    diary = three_meetings().correct("relationship", ("A", 1), ("A", 2), ("A", 61), value="carer")
    assert diary.run(shift=15).tables["people"]["relationship"].tolist() == ["carer", None]
    diary.correct("split", ("A", 1, 0), ("A", 61, 1)).run()
    assert diary.tables["people"]["relationship"].tolist() == ["carer", None, None]
    diary.correct("relationship", ("A", 3)).run()
    assert diary.tables["people"]["relationship"].isna().all()


def test_an_exclusion_inside_a_conversation_leaves_its_partner_one_person():
    diary = Diary().wear(0, 5).wear(20, 25).see("A", 0, 5).see("A", 20, 25, yaw=75).run()
    assert diary.tables["people"]["n_faces"].tolist() == [22]


@pytest.mark.parametrize(
    ("seen", "is_apart", "joins"), [(12, False, True), (2, False, False), (12, True, False)]
)
def test_a_doubtful_face_joins_only_someone_who_is_seen_often(seen, is_apart, joins):
    pairs = Pairs(np.arange(seen), np.full(seen, seen), np.full(seen, -1.0))
    apart = sparse.csr_array([[True, is_apart], [is_apart, True]])
    group_of = np.append(np.zeros(seen, int), 1)
    labels = attach_fragments(np.arange(2), group_of, pairs, np.array([True, False]), apart)
    assert (labels[0] == labels[1]) == joins
