import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.day import stretches
from egolake.lifestyle.fluents import expected_fluent, fluent
from egolake.lifestyle.score import score_day
from egolake.lifestyle.settings import LifestyleSettings
from egolake.study.labels.spans import label_at

START = pd.Timestamp("2025-05-15 08:00", tz="UTC")
DEFAULTS = LifestyleSettings()


def day_of(*script, every=30):
    """From (activity, minutes) pairs; None is a gap."""
    names, minutes = zip(*script, strict=True)
    ends = np.cumsum(minutes) * 60
    seconds = np.arange(0, ends[-1], every)
    photos = pd.DataFrame(
        {
            "taken_at": START + pd.to_timedelta(seconds, "s"),
            "activity": np.array(names, object)[ends.searchsorted(seconds, "right")],
        }
    )
    return photos.dropna().reset_index(drop=True)


def score(*script, settings=DEFAULTS, every=30):
    return score_day(day_of(*script, every=every), settings)


@pytest.mark.parametrize("every", [3, 30, 120])
@pytest.mark.parametrize(
    ("name", "relief", "hours"),
    [("hunger", "eating", 5), ("thirst", "drinking", 2), ("fatigue", "resting", 1)],
)
def test_a_fluent_is_zero_in_its_relief_and_half_at_its_onset(name, relief, hours, every):
    photos, _ = score(("working", 90), (relief, 20), ("working", 400), every=every)
    during = photos[photos["activity"] == relief]
    later = during["taken_at"].max() + pd.Timedelta(hours=hours)
    assert (during[name] == 0).all()
    assert photos.set_index("taken_at")[name][later] == pytest.approx(0.5)


def test_the_score_is_one_minus_the_mean_over_time():
    _, day = score(("working", 480), settings=LifestyleSettings(unseen_start_hours=0))
    # The integral of a sigmoid is a softplus.
    means = [(np.logaddexp(0, 8 - onset) - np.logaddexp(0, -onset)) / 8 for onset in (5, 2, 1)]
    assert [day["hunger"], day["thirst"], day["fatigue"]] == pytest.approx(means, abs=1e-3)
    assert day["lifestyle_score"] == pytest.approx(1 - np.mean(means), abs=1e-3)
    assert (day["scored_hours"], day["lifestyle_coverage"]) == (8, 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_rate_of_photos_does_not_matter(seed):
    random = np.random.default_rng(seed)
    names = ["eating", "drinking", "resting", "walking", "working", "working", "tv", None]
    script = [(random.choice(names), random.uniform(0.5, 90)) for _ in range(16)]
    often, seldom = (score(*script, every=every)[1]["lifestyle_score"] for every in (3, 30))
    assert often == pytest.approx(seldom, abs=0.02)


def test_a_burst_of_photos_weighs_no_more_than_its_time():
    script = [("working", 300), ("resting", 30)]
    burst = day_of(*script, every=1).query("activity == 'resting'")
    mixed = pd.concat([day_of(*script).query("activity == 'working'"), burst], ignore_index=True)
    found = score_day(mixed, DEFAULTS)[1]["lifestyle_score"]
    assert found == pytest.approx(score(*script)[1]["lifestyle_score"], abs=0.002)


def test_a_gap_may_or_may_not_hide_lunch():
    seen, missed, skipped = (
        score(("eating", 20), ("working", 240), (lunch, 45), ("working", 240))[1]
        for lunch in ("eating", None, "working")
    )
    assert seen["hunger"] < missed["hunger"] < skipped["hunger"]
    assert missed["lifestyle_score_high"] >= seen["lifestyle_score"]
    assert missed["lifestyle_coverage"] < seen["lifestyle_coverage"]
    assert missed["lifestyle_score_low"] == pytest.approx(skipped["lifestyle_score"], abs=0.02)


def test_a_short_gap_can_hide_a_drink_but_not_a_meal():
    photos, _ = score(("eating", 0.5), ("working", 289.5), (None, 10), ("working", 10))
    after = photos[photos["stretch"] == 1].iloc[0]
    assert after["hunger"] == pytest.approx(0.5)
    assert expit(-2) < after["thirst"] < photos["thirst"].max() - 0.001


def test_gaps_do_not_flatter_a_desk_day():
    breakfast = [("walking", 1), ("drinking", 1), ("eating", 1)]
    whole = score(*breakfast, ("working", 480))[1]
    holed = score(*breakfast, *[("working", 33), (None, 7)] * 12)[1]
    assert whole["lifestyle_score_low"] == pytest.approx(whole["lifestyle_score_high"], abs=0.002)
    assert holed["lifestyle_score"] == pytest.approx(whole["lifestyle_score"], abs=0.02)
    assert holed["lifestyle_score_high"] > 0.7


def test_the_expected_fluent_is_the_mean_of_simulated_days():
    """Breaks come and go at random, and three gaps of an hour hide some."""
    random, seconds = np.random.default_rng(0), np.arange(0, 36_000, 60.0)
    seen = seconds % 12_000 < 8400
    errors = {"expected": [], "worst": [], "best": []}
    for _ in range(300):
        changes = random.exponential([3600, 600] * 40).cumsum()
        resting = changes.searchsorted(seconds) % 2 == 1
        truth, view = fluent(seconds, resting, 1)[seen], (seconds[seen], resting[seen], 1)
        errors["expected"].append(expected_fluent(*view, 300) - truth)
        errors["worst"].append(fluent(*view) - truth)
        errors["best"].append(fluent(*view, 300) - truth)
    bias = {name: np.mean(some) for name, some in errors.items()}
    assert abs(bias["expected"]) < 0.01
    assert bias["best"] < -0.02 < 0.02 < bias["worst"]


def test_a_slow_camera_still_sees_thirst_grow():
    slow = LifestyleSettings(max_gap_minutes=15)
    photos, _ = score(("drinking", 1), ("working", 120), settings=slow, every=600)
    assert photos["thirst"].iloc[-1] == pytest.approx(0.5)


def test_an_activity_with_no_group_is_unobserved_and_named():
    photos, day = score(("working", 200), ("mittagessen", 40), ("working", 200))
    _, with_gap = score(("working", 200), (None, 40), ("working", 200))
    assert day == {**with_gap, "unmapped_activities": "mittagessen"}
    assert photos.query("activity == 'mittagessen'")["hunger"].isna().all()


def test_no_scored_time_gives_no_score():
    _, day = score(("juggling", 60))
    assert "lifestyle_score" not in day
    assert day["lifestyle_coverage"] == 0


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("EATING", "eating"),
        ("Drinking / eating  alone", "eating"),
        ("walking_outdoor", "moving"),
        ("home activity;eating;13030 eating sitting alone", "eating"),
        ("leisure;tv", "resting"),
        ("Work;Eating;canteen", "sedentary"),
        ("Commuting (Sedentary)", "sedentary"),
        ("tv (moving)", "resting"),
        ("not eating", None),
    ],
)
def test_names_find_their_group(name, group):
    assert ActivityGroups({"TV": "resting", "work;eating": "sedentary"}).group(name) == group


def test_the_latest_label_holds_and_ends_are_inclusive():
    times = pd.Series(pd.date_range(START, periods=6, freq="min"))
    labels = pd.DataFrame(
        [("new", times[2], times[3], times[1]), ("old", times[1], times[4], times[0])],
        columns=["value", "started_at", "ended_at", "entered_at"],
    )
    assert label_at(times, labels).tolist() == [None, "old", "new", "new", "old", None]


def test_the_model_is_given_whole_stretches_and_no_gaps():
    photos = day_of(("working", 20), (None, 6), ("working", 2))
    (_, first), (_, second) = stretches(photos["taken_at"], {"scene": np.arange(44)}, 5)
    assert (first["scene"].tolist(), second["scene"].tolist()) == ([*range(40)], [40, 41, 42, 43])
    assert second["seconds"].ravel().tolist() == [0, 30, 60, 90]


def test_every_real_day_is_scored(shared_data):
    rows = pd.read_csv(shared_data / "activities.csv")
    rows["taken_at"] = pd.to_datetime(rows["time"], utc=True)
    by_day = rows.groupby(["participant_id", rows["time"].str[:10]])
    days = pd.DataFrame(score_day(photos, DEFAULTS)[1] for _, photos in by_day)
    assert len(days) == 78
    assert days["unmapped_activities"].isna().all()
    low, high = days["lifestyle_score_low"] - 1e-9, days["lifestyle_score_high"] + 1e-9
    assert days["lifestyle_score"].between(low, high).all()


def test_a_short_day_scores_as_the_whole_day_does(shared_data):
    rows = pd.read_csv(shared_data / "activities.csv")
    rows["taken_at"] = pd.to_datetime(rows["time"], utc=True)
    hours, changes = pd.Timedelta(hours=5), []
    for _, day in rows.groupby(["participant_id", rows["time"].str[:10]]):
        times, whole = day["taken_at"], score_day(day, DEFAULTS)[1]
        if whole["lifestyle_coverage"] >= 0.5:
            cuts = day[times <= times.min() + hours], day[times >= times.max() - hours]
            scores = np.array([score_day(cut, DEFAULTS)[1]["lifestyle_score"] for cut in cuts])
            changes.append(scores - whole["lifestyle_score"])
    assert len(changes) >= 15
    assert np.abs(np.mean(changes, axis=0)).max() <= 0.03
