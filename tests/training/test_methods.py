import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA

from egolake.core.statistics import bootstrap_intervals, bootstrap_weights, kappa
from egolake.lake.contracts import contracts
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.results.validation.subjects import all_subjects
from egolake.social.lstm.augmentation import eigenvector_noise, resample_track
from egolake.social.lstm.baselines import HiddenMarkovSvm, hough_votes
from egolake.social.lstm.encoders import o_space_distance, scene_words
from egolake.social.lstm.streaming import (
    mean_and_covariance,
    mean_and_deviation,
    principal_components,
)
from egolake.social.window_labels import track_values
from egolake.training.crf import viterbi
from egolake.training.metrics import binary_metrics, with_intervals


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(2, size=80)
    score = (0.3 * truth + 0.7 * random.random(80)).round(1)
    said = score >= 0.5
    rows = pd.DataFrame({"truth": truth, "prediction": said, "probability": score})
    assert binary_metrics(rows) == pytest.approx(
        {
            "precision": metrics.precision_score(truth, said),
            "recall": metrics.recall_score(truth, said),
            "f1": metrics.f1_score(truth, said),
            "accuracy": metrics.accuracy_score(truth, said),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, said),
            "auc": metrics.roc_auc_score(truth, score),
            "kappa": metrics.cohen_kappa_score(truth, said),
        }
    )


def test_undefined_metrics_are_not_zero():
    found = binary_metrics(pd.DataFrame(0, range(3), ["truth", "prediction", "probability"]))
    assert [name for name, value in found.items() if not np.isnan(value)] == ["accuracy"]


def accuracy(rows):
    return {"accuracy": rows["right"].mean()}


def test_intervals_resample_participants_and_not_windows():
    outcomes = pd.DataFrame({"participant_id": list("abcdef") * 500, "right": [1, 0] * 1500})
    assert with_intervals(outcomes, accuracy) == {"accuracy": (0.5, 0, 1)}
    of_four = with_intervals(outcomes.query("participant_id < 'e'"), accuracy)
    np.testing.assert_equal(of_four["accuracy"], (0.5, np.nan, np.nan))


def test_a_score_that_no_resample_changes_gets_no_interval():
    perfect = pd.DataFrame({"participant_id": list("abcdef"), "right": 1})
    np.testing.assert_equal(with_intervals(perfect, accuracy)["accuracy"], (1, np.nan, np.nan))


@pytest.mark.parametrize(("participants", "at_least"), [(5, 0.9), (10, 0.93), (30, 0.93)])
def test_intervals_cover_the_true_mean(participants, at_least):
    studies = np.random.default_rng(0).normal(size=(participants, 1000))
    means = pd.DataFrame(bootstrap_weights(participants) @ studies / participants)
    low, high = bootstrap_intervals(means, participants).to_numpy()
    assert at_least <= np.mean((low < 0) & (high > 0)) <= 0.97


def test_kappa_equals_scikit_learns_with_weights():
    random = np.random.default_rng(0)
    first, second, minutes = *random.integers(3, size=(2, 50)), random.random(50)
    totals = (np.bincount(answers, minutes) for answers in (first, second))
    expected = metrics.cohen_kappa_score(first, second, sample_weight=minutes)
    assert kappa(minutes[first == second].sum(), *totals) == pytest.approx(expected)
    assert np.isnan(kappa(0.3, [0.1 + 0.2, 0], [0.3, 0]))


def test_each_task_is_as_it_declares():
    subjects = all_subjects(Settings(), pd.DataFrame(columns=["kind", "value"]))
    for name, spec in TASKS.items():
        task = find_task(name)
        assert task.name == name
        assert task.label_kind in [kind.name for kind in spec.label_kinds]
        assert all(column in contracts()[table].columns for table, column in spec.version_columns)
        assert set(spec.subjects) <= subjects.keys()


def test_scene_words_floor_the_normalised_features():
    features = np.array([[30.0, 40, 1], [0, 0, 0]])
    assert scene_words(features, 15).tolist() == [[8, 11, 0], [0, 0, 0]]
    assert scene_words(features, 2).tolist() == [[1, 1, 0], [0, 0, 0]]


def test_streamed_components_equal_scikit_learns():
    rows = np.random.default_rng(0).normal(size=(1500, 12)) * np.arange(12) + 3
    components, _ = principal_components(mean_and_covariance(np.array_split(rows, 37))[1], 0.95)
    assert np.abs(components.T) == pytest.approx(np.abs(PCA(0.95).fit(rows).components_), abs=1e-6)


def test_streamed_means_pass_over_missing_values():
    parts = [np.array([[1, np.nan, np.nan]]), np.array([[3, 4, np.nan], [np.nan, 4, np.nan]])]
    np.testing.assert_equal(mean_and_deviation(parts), ([2, 4, np.nan], [1, 0, np.nan]))


def test_noise_follows_the_eigenvalues_and_spares_expressions():
    steps = np.ones((20_000, 3))
    noisy = eigenvector_noise(steps, np.diag([4.0, 1.0]), 0.01, np.random.default_rng(0))
    assert noisy[:, :2].std(axis=0) == pytest.approx([0.04, 0.01], rel=0.03)
    assert (noisy[:, 2] == 1).all()
    assert (steps == 1).all()


@pytest.mark.parametrize(("is_interacting", "share_in_range"), [(True, 2 / 3), (False, 1 / 3)])
def test_resampling_mixes_in_values_from_both_ranges(is_interacting, share_in_range):
    random = np.random.default_rng(0)
    series = {"distance_cm": np.array([[500.0], [np.nan]]), "yaw": np.array([[0.0], [np.nan]])}
    tracks = [resample_track(series, is_interacting, random) for _ in range(300)]
    lengths = [len(track["yaw"]) for track in tracks]
    distance, yaw = (np.concatenate([track[name] for track in tracks]) for name in series)
    invented = distance != 500
    assert (min(lengths), max(lengths)) == (10, 40)
    assert invented.mean() == pytest.approx(0.3, abs=0.02)
    assert (distance[invented] <= 150).mean() == pytest.approx(share_in_range, abs=0.04)
    assert ((distance <= 150) == (np.abs(yaw) <= 30))[invented].all()


def test_votes_meet_for_someone_who_faces_the_wearer_across_the_o_space():
    votes = hough_votes(np.array([150.0, 150, 300]), np.array([0.0, 85, 0]))
    assert votes.tolist() == [1, 0, 0]
    assert o_space_distance(np.array([100.0, 100]), np.array([0, -90])) == pytest.approx([25, 125])


@pytest.mark.parametrize("length", range(1, 7))
def test_viterbi_equals_brute_force(length):
    random = np.random.default_rng(length)
    emissions, transition = random.normal(size=(length, 2)), random.normal(size=(2, 2))

    def score(path):
        return emissions[range(length), path].sum() + transition[path[:-1], path[1:]].sum()

    best = max(map(list, itertools.product((0, 1), repeat=length)), key=score)
    assert viterbi(emissions, transition).tolist() == best


def test_hm_svm_classifies_series_better_than_their_frames_allow():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    series = [random.normal(label - 0.5, 1, (15, 1)) for label in labels]
    model = HiddenMarkovSvm.fit(series[:100], labels[:100])
    said = np.array([model.score(one) >= 0.5 for one in series[100:]])
    assert (said == labels[100:]).mean() > 0.85  # A single frame gives 0.69.


def at(minute):
    return pd.Timestamp("2025-05-15", tz="UTC") + pd.Timedelta(minutes=minute)


def span(value, first, last, entered=0):
    times = {"started_at": at(first), "ended_at": at(last), "entered_at": at(entered)}
    return {"value": value, "photo_id": None, "point_x": np.nan, "point_y": np.nan, **times}


def point(value, photo, x, entered=0):
    where = {"photo_id": f"p{photo}", "point_x": x, "point_y": 50}
    return {**span(value, photo, photo, entered), **where}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([span("yes", 0, 2)], ["yes", None, "yes", None]),
        ([span("yes", 0, 0)], [None] * 4),
        ([span("yes", 0, 5), span("no", 3, 5, entered=1)], ["yes", "no", "yes", "no"]),
        ([point("yes", 1, 50)], ["yes", "yes", None, None]),
        ([point("yes", 1, 150)], [None] * 4),
        ([point("no", 1, 250), span("yes", 0, 5, entered=1)], ["yes", "yes", "no", "no"]),
        ([point("yes", 1, 50), point("no", 4, 50)], ["yes", "no", None, None]),
        ([point("yes", 1, 50), point("no", 1, 60, entered=1)], ["no", "no", None, None]),
        ([point("yes", 1, 50), span("no", 0, 5, entered=1)], ["no"] * 4),
        ([point("yes", 1, 50, entered=1), span("no", 0, 5)], ["yes", "no", "no", "no"]),
    ],
)
def test_windows_take_the_labels_of_their_times_and_faces(labels, expected):
    """Two people, left and right, in six photos: two windows each."""
    photos = pd.DataFrame({"photo_id": f"p{n}", "taken_at": at(n)} for n in range(6))
    faces = pd.DataFrame(
        {"photo_id": f"p{n}", "face_id": f"{who}{n}", "x": x, "y": 0, "width": 100, "height": 100}
        for n in range(6)
        for who, x in (("left", 0), ("right", 200))
    )
    windows = pd.DataFrame(
        {
            "track_id": who,
            "started_at": at(steps[0]),
            "ended_at": at(steps[-1]),
            "photo_ids": [f"p{n}" for n in steps],
            "face_ids": [None if n == 3 else f"{who}{n}" for n in steps],
        }
        for who in ("left", "right")
        for steps in (range(3), range(3, 6))
    )
    rows = pd.DataFrame(labels).assign(label_id=range(len(labels)))
    assert track_values(windows, photos, faces, rows) == expected
    assert track_values(windows[:0], photos, faces[:0], rows) == []
