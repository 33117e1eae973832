"""Corrected means and their intervals, and the random orders that they rest on."""

import numpy as np
import pandas as pd
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy import stats

from benchmarks import validation as simulation
from benchmarks.validation import DAYS, SCENARIOS, coded_days, coded_moments, population, trials
from egolake.results.validation import moment_inference
from egolake.results.validation.day_inference import CodedDays, corrected_mean, expected_widths
from egolake.results.validation.day_sample import LEAST_CODED, in_random_order
from egolake.results.validation.moment_design import pick
from egolake.results.validation.moment_inference import CodedMoments
from egolake.results.validation.sampling import random_part


@pytest.fixture(scope="module")
def people():
    return population(SCENARIOS["errors differ by arm"], np.random.default_rng(0))


def cohorts(people, size, count):
    return [people.take(np.arange(size) + size * number) for number in range(count)]


def test_with_a_day_each_it_is_the_published_method():
    random = np.random.default_rng(0)
    truth = random.gamma(4, 30, 3000)
    model = 0.9 * truth + random.normal(0, 40, 3000)
    coder = np.where(np.arange(3000) < 600, truth, np.nan)
    value, low, high = corrected_mean(CodedDays(np.arange(3000), model, coder, np.ones(3000)))
    given = truth[:600], model[:600], model[600:]
    # Its weight is on the mean of the uncoded alone, and ours on that of everyone.
    weight = stats.linregress(model[:600], truth[:600]).slope * 2400 / 3000
    assert value == pytest.approx(ppi_mean_pointestimate(*given, lam=weight)[0])
    assert high - low == pytest.approx(np.ptp(ppi_mean_ci(*given, alpha=0.05)), rel=0.05)


def test_with_every_day_coded_it_is_the_t_interval_of_the_coders_figures(people):
    [cohort] = cohorts(people, 20, 1)
    rates = cohort.coder.mean(axis=1)
    expected = rates.mean(), *stats.ttest_1samp(rates, 0).confidence_interval()
    assert corrected_mean(coded_days(cohort, 20 * DAYS)) == pytest.approx(expected, rel=1e-3)


def test_few_coded_participants_give_no_interval_and_none_no_estimate(people):
    [cohort] = cohorts(people, 20, 1)
    assert np.isnan(corrected_mean(coded_days(cohort, 4))).tolist() == [False, True, True]
    assert np.isnan(corrected_mean(coded_days(cohort, 0))).all()


def test_a_rare_answer_gets_no_interval_from_20_days_and_never_a_mean_of_0():
    rare = population(SCENARIOS["on 15% of days"], np.random.default_rng(0))
    samples = [coded_days(cohort, 20) for cohort in cohorts(rare, 100, 150)]
    assert any(np.nansum(days.coder) == 0 for days in samples)
    values, lows, _ = np.array([corrected_mean(days) for days in samples]).T
    assert np.isnan(lows).all()
    assert values.min() > 0
    assert values.mean() == pytest.approx(rare.coder.mean(), rel=0.15)


def test_equal_weights_from_separate_people_give_clopper_and_pearsons_interval():
    coder = np.arange(200) < 190
    sample = CodedMoments(np.arange(200), np.ones(200), np.ones(200, bool), coder)
    minutes = np.tile([100.0, 0], (200, 1))
    _, *ends = moment_inference.answer_agreement(sample, minutes, 200)["precision"]
    assert ends == pytest.approx(stats.binomtest(190, 200).proportion_ci(), abs=1e-3)


@pytest.mark.parametrize(
    ("scenario", "design", "size", "n_participants"),
    [
        ("on 15% of days", "moments", 400, 1000),
        ("errors differ by arm", "moments", 400, 40),
        ("whole days missed", "days", 20, 300),
    ],
)
def test_95_percent_intervals_contain_the_true_value(scenario, design, size, n_participants):
    found = trials(SCENARIOS[scenario], n_participants, design, size, 150)
    assert found["given"].min() > 0.9
    # 150 trials of a true 95% fall below this once in 300 times.
    assert found["covers"].min() >= 0.9
    assert abs(found["bias"]["mean"]) < found["width"]["mean"] / 10


def test_intervals_are_as_wide_as_forecast(people):
    random, widths = np.random.default_rng(0), []
    for cohort in cohorts(people, 60, 40):
        n_days = np.full(60, DAYS)
        few, many = (coded_moments(cohort, size, random) for size in (100, 400))
        widths.append(
            [
                expected_widths(coded_days(cohort, 12))[30],
                np.ptp(simulation.from_days(cohort, 30, with_agreement=False)["mean"]),
                np.ptp(moment_inference.corrected_mean(*few, n_days, growth=4)),
                np.ptp(moment_inference.corrected_mean(*many, n_days)),
            ]
        )
    means = np.mean(widths, axis=0)
    assert means[::2] == pytest.approx(means[1::2], rel=0.15)


def test_a_moment_is_drawn_as_often_as_its_inclusion_probability_says():
    random = np.random.default_rng(0)
    counts = np.array([[2, 300], [0, 40], [150, 150], [30, 900]] * 5)
    stands_for = np.zeros(counts.shape)
    for _ in range(1500):
        who, answer, rank, chance = pick(counts, random.random(counts.shape), 40)
        assert (rank < counts[who, answer]).all()
        np.add.at(stands_for, (who, answer), 1 / chance / 1500)
    assert stands_for.reshape(5, 4, 2).mean(axis=0) == pytest.approx(counts[:4], rel=0.05, abs=0.4)
    everything = pick(counts, random.random(counts.shape), 10**5)
    assert list(everything.inclusion_probability) == [1] * counts.sum()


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
    found = random_part(pd.Series(list(is_coded)) == "1", LEAST_CODED)
    assert "".join(found.astype(int).astype(str)) == is_used
