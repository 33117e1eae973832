"""Social time is part of observed time in every view, on random days with awkward gaps."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from results.worked import store_totals
from social.diary import Diary

from egolake.lake.store import Lake
from egolake.results.cohort import Cohort
from egolake.results.views import views
from egolake.social.interactions import step as summary

WAITS = {0: 0.03, 7: 0.2, 31: 0.45, 100: 0.1, 150: 0.1, 290: 0.1, 1200: 0.017, 30000: 0.003}
"""Seconds between photos, and how often."""
OFFSETS = [(0, 0), (60, 120), (345, 345), (-210, 540), (540, -300), (0, 0)]
"""Before and after a wearer's clock changes."""
OBSERVED = {"usable_hours": 60, "observed_minutes": 1, "minutes": 1}
CONTEXTS = ["social_minutes", "accompanied_minutes", "among_others_minutes", "alone_minutes"]
ROUNDING = 1e-4


def random_wearer(seed):
    """Summarised by the real step. The first is always in company."""
    random, n = np.random.default_rng(seed), 1500
    waits = random.choice(list(WAITS), n, p=list(WAITS.values())).cumsum()
    times = pd.Timestamp("2025-03-28 20:00", tz="UTC") + pd.to_timedelta(waits, "s")
    offsets = np.repeat(OFFSETS[seed], n // 2)
    days = (times + pd.to_timedelta(offsets - 240, "min")).date
    photos = pd.DataFrame({"photo_id": [f"{i:04d}" for i in range(n)], "day": days})
    timed = photos.assign(taken_at=times, utc_offset_minutes=offsets)

    def in_runs(*values):
        return random.choice(values, n)[(random.random(n) < 0.05).cumsum()]

    usable = random.random(n) > 0.1
    fixed = {"path": "", "time_source": "exif", "camera": "", "orientation": 1}
    diary = Diary().store("photos", timed.assign(is_usable=usable, **fixed))
    company = photos.assign(in_company=in_runs(True, not seed), probability=0.5, model_version=1)
    diary.store("company", company[usable & in_runs(True, True, True, False)])
    window = {"event_id": "", "formal_probability": 0.0, "model_version": 1}
    whole = {"started_at": times[0], "ended_at": times[-1]}
    diary.store(
        "event_scores", [window | whole | {"day": d, "window_id": str(d)} for d in set(days)]
    )
    starts = random.integers(n - 60, size=6)
    spans = {
        "label_id": list("abcdef"),
        "started_at": times[starts],
        "ended_at": times[starts + 59],
    }
    said = {"kind": "interacting", "value": ["yes", "no" if seed else "yes"] * 3, "source": ""}
    diary.store("labels", spans | said | {"entered_at": times[:6]})
    activity, setting = in_runs("eating", "resting"), in_runs("indoors", "outdoors")
    named = timed.assign(activity=activity, activity_group=activity, source="model")
    answers = photos.assign(taken_at=times, question="setting", answer=setting, source="model")
    diary.store("activities", named[usable]).store("answers", answers[usable])
    tables = diary.summarise(valid_day_hours=2).tables
    return {table: tables[table] for table in ("activities", "answers", *summary.STEP.writes)}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    lake, ids = Lake.create(tmp_path_factory.mktemp("random") / "lake"), list("abcdef")
    tables = defaultdict(list)
    for seed, each in enumerate(ids):
        for table, rows in random_wearer(seed).items():
            tables[table].append(rows.assign(participant_id=each))
    for table, parts in tables.items():
        lake.replace(table, ids, pd.concat(parts))
    store_totals(lake)
    arms = [{"arm": "xy"[place % 2]} for place in range(len(ids))]
    details = {"timezone": "UTC", "timezone_assumed": False, "on_hold": False, "attributes": arms}
    lake.replace("participants", ids, pd.DataFrame({"participant_id": ids} | details))
    cohort = Cohort(lake, engine="local")
    timed = [
        name
        for name, view in views().items()
        if any(
            "minutes_per" in each or each in ("social_minutes", "measure") for each in view.columns
        )
    ]
    return {name: cohort.sql(f"SELECT * FROM {name}") for name in timed} | {
        "participant_days": lake.read("participant_days"),
        "short epochs": cohort.with_epochs(90).table("epochs"),
    }


def test_no_view_has_more_social_than_observed_time(found):
    for name, rows in found.items():
        rates = [column for column in rows if column.endswith("minutes_per_hour")]
        if "measure" in rows:
            rows, rates = rows[rows["measure"] == "minutes_per_hour"], ["mean", "difference"]
        if rates:
            figures = rows.filter([*rates, "ci_low", "ci_high"]).astype(float).abs()
            assert not (figures > 60 + ROUNDING).any(axis=None), name
        for column in OBSERVED.keys() & set(rows) if "social_minutes" in rows else ():
            excess = rows["social_minutes"] - OBSERVED[column] * rows[column]
            assert excess.max() <= ROUNDING, name
    assert found["time_of_day"]["minutes_per_hour"].max() == 60
    daily = found["time_use"]
    assert (daily["social_minutes_per_day"] <= daily["minutes_per_day"] + ROUNDING).all()


@pytest.mark.parametrize(
    "name",
    [
        "time_of_day",
        "epochs",
        "short epochs",
        "epoch_moments",
        "epoch_activities",
        "activity_minutes",
        "answer_minutes",
    ],
)
def test_views_add_up_to_the_days(found, name):
    def totals(rows):
        [column] = OBSERVED.keys() & set(rows)
        sums = rows.groupby("participant_id")[[column, *CONTEXTS]].sum()
        return sums.to_numpy() * [OBSERVED[column], 1, 1, 1, 1]

    assert totals(found[name]) == pytest.approx(totals(found["participant_days"]), abs=ROUNDING)


def test_the_stored_hours_are_those_of_the_epochs(found):
    epochs = found["epoch_moments"]
    local = epochs["started_at"] + pd.to_timedelta(epochs["utc_offset_minutes"], "min")
    expected = epochs.groupby(["participant_id", local.dt.hour])[CONTEXTS].sum()
    stored = found["time_of_day"].set_index(["participant_id", "hour"]).sort_index()
    assert list(stored.index) == list(expected.index)
    assert stored[CONTEXTS].to_numpy() == pytest.approx(expected.to_numpy())


def test_epochs_never_overlap_or_hold_more_than_five_minutes(found):
    epochs = found["epochs"]
    assert not epochs.duplicated(["participant_id", "started_at"]).any()
    assert epochs["observed_minutes"].max() == 5
    assert (epochs["social_minutes"].isna() == (epochs["observed_minutes"] == 0)).all()
    seen = epochs[epochs["observed_minutes"] > 0]
    assert list(seen["eating_minutes"] + seen["resting_minutes"]) == pytest.approx(
        list(seen["observed_minutes"])
    )
