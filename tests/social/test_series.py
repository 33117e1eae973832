import numpy as np
import pandas as pd
import pytest
from social.diary import START, Diary, look, unit

from egolake.social.series import step as series
from egolake.social.series.tracks import MERGE_FACTOR, SALVAGE_FACTOR, Sightings, find_tracks
from egolake.social.series.windows import sighted_windows


@pytest.mark.parametrize("every", [3, 30, 60])
def test_events_end_at_scene_changes_and_gaps_at_any_photo_rate(every):
    diary = Diary(every).wear(0, 30, "office").wear(30, 45, "park").wear(60, 80, "park").run()
    assert [start for start, _ in diary.spans("events")] == [0, 30, 60]
    assert diary.tables["events"]["n_photos"].sum() == len(diary.photos)


def test_one_odd_photo_is_not_an_event():
    assert Diary().wear(0, 60).wear(30, 30, "ceiling").run().spans("events") == [(0, 60)]


def test_tracks_follow_faces_not_places_and_mark_occlusions():
    diary = Diary().wear(0, 10).see("A", 0, 2, x=0).see("B", 0, 2, x=500)
    rows = diary.see("A", 6, 8, x=500).see("B", 3, 4, x=0).run().tables["track_faces"]
    tracks = rows.groupby("track_id")["face_id"].agg(lambda ids: ids.str[0].fillna(".").sum())
    assert sorted(tracks) == ["AAAAA.......AAAAA", "BBBBB.BBB"]


def test_a_doubtful_face_needs_a_second_sighting():
    diary = Diary().wear(0, 10).see("A", 0, 0).see("B", 5, 5.5).run()
    diary.tables["faces"]["confidence"] = 0.52
    rows = diary.step(series.STEP, day=START.date())["track_faces"]
    assert rows["face_id"].str[0].tolist() == ["B", "B"]


def test_windows_hold_the_signals_with_nan_where_the_face_was_hidden():
    diary = Diary().wear(0, 1).see("A", 0, 1, 90, skip=2).see("B", 0, 0).run()
    assert all(np.isnan(steps).all() for steps in diary.tables["track_windows"]["expression"])
    diary.tables["faces"]["expression_probabilities"] = list(np.eye(8)[[1, 7, 0]])
    tables = diary.step(series.STEP, day=START.date())
    track = tables["track_windows"].sort_values("ended_at").iloc[-1]
    np.testing.assert_array_equal(track["distance_cm"], [90, np.nan, 90])
    np.testing.assert_array_equal(track["expression"], [2, np.nan, 8])
    assert [face is None for face in track["face_ids"]] == [False, True, False]
    (event,) = tables["event_windows"].itertuples()
    np.testing.assert_array_equal(event.scene, np.concatenate(diary.tables["scenes"]["features"]))
    np.testing.assert_array_equal(event.expressions.reshape(3, 8)[:, 1], [0.5, np.nan, 0])


@pytest.mark.parametrize("seed", range(10))
def test_windows_hold_every_sighting_once(seed):
    random = np.random.default_rng(seed)
    is_seen = random.random(random.integers(20, 200)) < random.uniform(0.05, 1)
    windows = sighted_windows(is_seen, 20)
    steps = np.concatenate(windows)
    assert steps[is_seen[steps]].tolist() == np.flatnonzero(is_seen).tolist()
    assert all(len(window) <= 20 and is_seen[window[[0, -1]]].all() for window in windows)


def tracked_names(diary):
    rows = diary.step(series.STEP, day=START.date())["track_faces"].dropna()
    return sorted(rows.groupby("track_id")["face_id"].agg(lambda ids: ids.str[0].sum()))


def test_a_friends_profiles_are_no_second_person_but_a_neighbours_are():
    diary = Diary().wear(0, 10).see("A", 0, 5, skip=2).see("B", 0.5, 2.5, skip=2)
    diary.see("C", 1, 3, skip=2).run()
    assert tracked_names(diary) == ["AAAAAA", "BBB", "CCC"]
    faces = diary.tables["faces"]
    faces.loc[~faces["face_id"].str.startswith("A"), "yaw"] = 80
    assert tracked_names(diary) == ["AAAAAA", "CCC"]
    faces.loc[faces["face_id"].str.startswith("B"), "height"] = 300
    assert tracked_names(diary) == ["AAAAAA", "BBB", "CCC"]


def test_one_shared_photo_does_not_make_a_second_person_of_unclear_faces():
    diary = Diary().wear(0, 10).see("A", 0, 4, skip=2).see("B", 0.5, 2.5, skip=2)
    faces = diary.see("B", 3, 3).run().tables["faces"]
    assert tracked_names(diary) == ["AAAAA", "BBBB"]
    faces.loc[faces["face_id"].str.startswith("B"), "yaw"] = 80
    assert tracked_names(diary) == ["AAAAA"]


def test_distant_passers_by_do_not_stop_a_bag_of_profiles_being_dropped():
    diary = Diary().wear(0, 10).see("A", 0, 6, skip=2).see("B", 0.5, 2.5, skip=2)
    faces = diary.see("B", 3, 5, skip=2).run().tables["faces"]
    is_unclear = faces["face_id"].str.startswith("B")
    faces.loc[is_unclear, "yaw"] = 80
    assert tracked_names(diary) == ["AAAAAAA", "BBBBBB"]
    faces.loc[is_unclear & faces.duplicated("photo_id", keep=False), "height"] = 25
    assert tracked_names(diary) == ["AAAAAAA", "BBB"]


def test_unclear_faces_go_to_a_friend_whom_they_resemble_except_in_the_friends_own_photos():
    diary = Diary().wear(0, 10).see("A", 0, 4, skip=2, noise=0).see("B", 0.5, 2.5, skip=2)
    faces = diary.see("B", 3, 3).run().tables["faces"]
    is_profile = faces["face_id"].str.startswith("B")
    faces.loc[is_profile, "yaw"] = 80
    profile = unit(look("B") + 0.4 * look("A"))
    assert 0.5 * MERGE_FACTOR < 1 - profile @ look("A") < 0.5 * SALVAGE_FACTOR
    faces["embedding"] = [profile if turned else look("A") for turned in is_profile]
    assert tracked_names(diary) == ["ABABABAA"]


def test_an_unclear_face_long_after_does_not_prolong_a_track():
    diary = Diary().wear(0, 10).see("A", 0, 1).see("A", 7, 7).run()
    assert tracked_names(diary) == ["AAAA"]
    diary.tables["faces"].loc[3, "confidence"] = 0.65
    assert tracked_names(diary) == ["AAA"]


@pytest.mark.parametrize("seed", range(10))
def test_identical_twins_who_keep_moving_are_two_tracks(seed):
    random = np.random.default_rng(seed)
    frames = np.repeat(np.arange(12), 2)
    embeddings = [unit(look("A") + random.normal(0, 0.04, 128)) for _ in frames]
    faces = pd.DataFrame(random.uniform(0, 2000, (24, 2)), columns=["x", "y"]).assign(
        photo=frames, taken_at=pd.to_datetime(30 * frames, unit="s"), embedding=embeddings
    )
    faces = faces.assign(width=80, height=80, confidence=1.0, yaw=0)
    tracks = find_tracks(Sightings(faces), 0.45, 600)
    assert [frames[track].tolist() for track in tracks] == [list(range(12))] * 2


def test_a_dim_friend_right_after_a_passer_by_is_kept():
    diary = Diary().wear(0, 10).see("A", 0, 1).see("B", 1.5, 4).run()
    faces = diary.tables["faces"]
    faces.loc[faces["face_id"].str.startswith("B"), "confidence"] = 0.6
    assert tracked_names(diary) == ["AAA", "BBBBBB"]
