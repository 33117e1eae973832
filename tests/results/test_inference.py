"""Corrected means, and the random order that they rest on."""

import numpy as np
import pandas as pd
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy import stats

from benchmarks.validation import coded, coverage, simulated_days
from egolake.results.validation.inference import (
    corrected_mean,
    expected_widths,
    participant_figures,
)
from egolake.results.validation.sampling import in_random_order, random_part


def mean_of(days):
    return corrected_mean(participant_figures(days))


def test_with_a_day_each_it_is_the_published_method():
    random = np.random.default_rng(0)
    truth = random.gamma(4, 30, 3000)
    model = 0.9 * truth + random.normal(0, 40, 3000)
    days = pd.DataFrame({"participant_id": range(3000), "truth": truth, "model": model, "per": 1})
    value, low, high = mean_of(coded(days, 600)).figure()
    given = truth[:600], model[:600], model[600:]
    # Its weight is on the mean of the uncoded alone, and ours on that of everyone.
    weight = stats.linregress(model[:600], truth[:600]).slope * 2400 / 3000
    assert value == pytest.approx(ppi_mean_pointestimate(*given, lam=weight)[0])
    assert high - low == pytest.approx(np.ptp(ppi_mean_ci(*given, alpha=0.05)), rel=0.05)


def test_with_every_day_coded_it_is_the_t_interval_of_the_coders_figures():
    days = simulated_days(20, 0)
    totals = days.groupby("participant_id")[["truth", "per"]].sum()
    rates = totals["truth"] / totals["per"]
    expected = rates.mean(), *stats.ttest_1samp(rates, 0).confidence_interval()
    assert mean_of(coded(days, len(days))).figure() == pytest.approx(expected, rel=1e-3)


def test_the_same_days_twice_are_no_more_evidence():
    days = coded(simulated_days(20, 0), 10)
    assert mean_of(pd.concat([days, days])) == pytest.approx(mean_of(days))


def test_few_coded_participants_give_no_interval_and_none_no_estimate():
    days = simulated_days(20, 0)
    assert np.isnan(mean_of(coded(days, 4)).figure()).tolist() == [False, True, True]
    assert np.isnan(mean_of(coded(days, 0)).figure()).all()


def test_intervals_cover_where_the_models_own_do_not_and_are_as_wide_as_forecast():
    cohorts = [simulated_days(60, seed) for seed in range(300)]
    found = coverage(cohorts, 30)
    assert found["covers"]["corrected"].between(0.92, 0.98).all()
    assert (found["covers"]["model alone"] < 0.3).all()
    assert (found["width"]["corrected"] < 0.7 * found["width"]["coded days alone"]).all()
    forecast = np.mean([expected_widths(coded(days, 12))[30] for days in cohorts[:60]])
    assert forecast == pytest.approx(found["width"]["corrected", "cohort"], rel=0.15)


def test_everyone_gives_a_day_before_anyone_gives_two_and_each_day_has_the_same_chance():
    days = pd.DataFrame({"participant_id": list("aabbbbbbcc"), "day": range(10)})
    orders = [in_random_order(days, seed) for seed in range(300)]
    assert all(order["participant_id"].head(3).is_unique for order in orders)
    firsts = np.bincount([order["day"].iloc[0] for order in orders])
    assert stats.chisquare(firsts, [50] * 2 + [50 / 3] * 6 + [50] * 2).pvalue > 0.01
    without_a = in_random_order(days[2:], 0)
    assert list(without_a["day"]) == [day for day in orders[0]["day"] if day > 1]


@pytest.mark.parametrize(
    ("is_coded", "is_used"),
    [
        ("11111000", "11111000"),
        ("10111100", "10111100"),
        ("11000101", "11000000"),
        ("00101101", "00000000"),
    ],
)
def test_days_picked_from_among_the_drawn_are_no_random_sample(is_coded, is_used):
    found = random_part(pd.Series(list(is_coded)) == "1")
    assert "".join(found.astype(int).astype(str)) == is_used
