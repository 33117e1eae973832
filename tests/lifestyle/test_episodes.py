import numpy as np
import pandas as pd
import pytest

from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.episodes import episodes

START = pd.Timestamp("2025-05-15 18:00", tz="UTC")


def moments_of(*script, every=30):
    """From (activity, minutes) pairs; None is a gap."""
    names, minutes = zip(*script, strict=True)
    ends = np.cumsum(minutes) * 60
    seconds = np.arange(0, ends[-1], every)
    rows = pd.DataFrame({"activity": np.array(names, object)[ends.searchsorted(seconds, "right")]})
    rows["taken_at"] = START + pd.to_timedelta(seconds, "s")
    return rows.dropna(ignore_index=True).assign(
        photo_id=lambda rows: rows.index,
        activity_group=lambda rows: rows["activity"].map(ActivityGroups({}).group),
        minutes=every / 60,
        utc_offset_minutes=0,
        place=None,
        social_context="alone",
        interaction_id=None,
    )


def diary(*script, every=30):
    rows = episodes(moments_of(*script, every=every))
    return list(zip(rows["activity"], rows["minutes"].round(6), strict=True))


@pytest.mark.parametrize("every", [2, 30, 60])
def test_one_dinner_is_one_meal(every):
    dinner = [("eating", 10), (None, 7), ("eating", 5), ("housework", 2), ("eating", 8)]
    dinner += [("drinking", 4), ("socialising", 6), ("eating", 5), (None, 12), ("eating", 3)]
    found = diary(("cooking", 20), *dinner, ("screen", 30), every=every)
    assert found == [("cooking", 20), ("eating", 43), ("screen", 30)]


@pytest.mark.parametrize(
    "script",
    [
        [("eating", 10), (None, 16), ("eating", 10)],
        [("screen", 60), ("walking", 4), ("screen", 60)],
        [("screen", 60), ("drinking", 4), ("screen", 60)],
        [("eating", 1), ("socialising", 10), ("eating", 1)],
    ],
)
def test_a_long_break_starts_another_episode(script):
    assert diary(*script) == [bout for bout in script if bout[0]]


def test_place_and_company_are_those_of_most_of_the_time():
    moments = moments_of(("walking", 10), ("eating", 5), every=60)
    moments["place"] = ["shop"] * 3 + ["street"] * 7 + [None] * 5
    moments["interaction_id"] = ["a"] + [None] * 6 + ["b"] * 8
    moments.loc[moments["interaction_id"].notna(), "social_context"] = "interacting"
    walk, meal = episodes(moments).itertuples()
    assert (walk.place, walk.social_context, walk.interaction_id) == ("street", "alone", "b")
    assert (walk.social_minutes, meal.social_context) == (4, "interacting")
    assert pd.isna(meal.place)
    assert (meal.started_at, meal.ended_at) == (walk.ended_at, START + pd.Timedelta(minutes=15))


@pytest.mark.parametrize("seed", range(10))
def test_episodes_hold_every_minute_once(seed):
    random = np.random.default_rng(seed)
    names = ["eating", "drinking", "walking", "juggling", None]
    moments = moments_of(*[(random.choice(names), random.exponential(5)) for _ in range(60)])
    twins = moments.sample(40, random_state=seed).assign(photo_id=-1, activity="walking", minutes=0)
    rows = episodes(pd.concat([moments, twins.assign(activity_group="moving")]))
    assert rows["minutes"].sum() == moments["minutes"].sum()
    assert rows["started_at"].is_unique
    assert (rows["started_at"].iloc[1:].to_numpy() >= rows["ended_at"].iloc[:-1].to_numpy()).all()
