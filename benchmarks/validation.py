"""How often the 95% intervals of `egolake validate` hold the truth, in simulated cohorts.

python benchmarks/validation.py

Each scenario is a population of people in two arms, with seven days of ten hours each. Time passes
in spells of 15 minutes, and the model is right or wrong for a whole spell. A trial takes a cohort
from the population and a sample from the cohort, which is coded without error.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from egolake.results.export.text import as_table
from egolake.results.validation import day_inference, moment_inference
from egolake.results.validation.day_inference import CodedDays
from egolake.results.validation.intervals import difference
from egolake.results.validation.moment_design import pick
from egolake.results.validation.moment_inference import CodedMoments
from egolake.results.wording import number
from egolake.training.agreement import Figure, Figures, daily_agreement

POPULATION, DAYS, SPELLS, SPELL_MINUTES = 20_000, 7, 40, 15
DAY_MINUTES = SPELLS * SPELL_MINUTES
AGREEMENT = ("kappa", "precision", "recall", "bias_minutes")
LIMITS = ("lower_limit_minutes", "upper_limit_minutes")


@dataclass(frozen=True)
class Scenario:
    """How common the answer is, and how the model errs. A pair has a value for each arm."""

    share: tuple[float, float] = (0.20, 0.25)
    """Of the time, on the days when it occurs."""
    days_with_it: float = 1
    missed: tuple[float, float] = (0.15, 0.15)
    added: float = 0.025
    """The share of the other time that the model takes for the answer."""
    days_missed: float = 0
    """On these days the model misses nearly all of it."""
    days_added: float = 0
    """On these days the model adds a burst, of `burst` times the day's length."""
    burst: float = 0.15


SCENARIOS = {
    "usual errors": Scenario(),
    "small errors": Scenario(missed=(0.05, 0.05), added=0.008),
    "errors differ by arm": Scenario(missed=(0.30, 0.45), added=0.005),
    "errors in bursts": Scenario(missed=(0.03, 0.03), added=0.002, days_added=0.1),
    "whole days missed": Scenario(missed=(0.03, 0.03), added=0.002, days_missed=0.1),
    "on 15% of days": Scenario(
        (0.1, 0.1), 0.15, (0.1, 0.1), 0.0005, days_missed=0.25, days_added=0.02, burst=0.05
    ),
    "in 1% of the time": Scenario((0.01, 0.01), missed=(0.3, 0.3), added=0.003),
}


class People(NamedTuple):
    """Each person's arm, and [person, day] minutes by the coder, by the model and by both."""

    arm: np.ndarray
    coder: np.ndarray
    model: np.ndarray
    both: np.ndarray

    def take(self, which: np.ndarray) -> "People":
        return People(*(column[which] for column in self))


def population(scenario: Scenario, random: np.random.Generator) -> People:
    arm, shape = np.arange(POPULATION) % 2, (POPULATION, DAYS)

    def varying(mean: float | np.ndarray) -> np.ndarray:
        """A rate that differs between people, and between each person's days."""
        people = np.broadcast_to(mean, POPULATION) * random.gamma(5, 1 / 5, POPULATION)
        return (people[:, None] * random.gamma(5, 1 / 5, shape)).clip(max=0.95)

    def on_some_days(share: float) -> np.ndarray:
        return random.random(shape) < varying(share)

    share = varying(np.array(scenario.share)[arm])
    if scenario.days_with_it < 1:
        share *= on_some_days(scenario.days_with_it)
    coder = random.binomial(SPELLS, share)
    missed = varying(np.array(scenario.missed)[arm])
    both = random.binomial(coder, 1 - np.where(on_some_days(scenario.days_missed), 0.9, missed))
    added = np.where(on_some_days(scenario.days_added), scenario.burst, scenario.added)
    model = both + random.binomial(SPELLS - coder, (20 * varying(1 / 20) * added).clip(max=1))
    return People(arm, *(SPELL_MINUTES * spells for spells in (coder, model, both)))


def true_values(people: People) -> dict[str, float]:
    coder, model, both = (minutes.mean() for minutes in people[1:])
    first, second = (people.coder[people.arm == arm].mean() for arm in (0, 1))
    by_chance = coder * model / DAY_MINUTES
    reach = 1.96 * (people.model - people.coder).std()
    return {
        "mean": coder,
        "first arm": first,
        "difference": second - first,
        "kappa": 2 * (both - by_chance) / (coder + model - 2 * by_chance),
        "precision": both / model,
        "recall": both / coder,
        "bias_minutes": model - coder,
        "lower_limit_minutes": model - coder - reach,
        "upper_limit_minutes": model - coder + reach,
    }


def coded_days(cohort: People, size: int) -> CodedDays:
    """A day of each participant, then a second of each. The cohort is in random order already."""
    n = len(cohort.arm)
    coder = np.where(np.arange(n * DAYS) < size, cohort.coder.T.ravel(), np.nan)
    return CodedDays(np.tile(np.arange(n), DAYS), cohort.model.T.ravel(), coder, np.ones(n * DAYS))


def from_days(cohort: People, size: int, with_agreement: bool = True) -> Figures:
    days = coded_days(cohort, size)

    def of_arm(arm: int) -> Figure:
        own = CodedDays(*(column[cohort.arm[days.participant] == arm] for column in days))
        codes = np.unique(own.participant, return_inverse=True)[1]
        return day_inference.corrected_mean(own._replace(participant=codes))

    figures = _means(day_inference.corrected_mean(days), of_arm(0), of_arm(1))
    if not with_agreement:
        return figures
    totals = {name: getattr(cohort, name).T.ravel()[:size] for name in ("coder", "model", "both")}
    rows = pd.DataFrame(totals | {"all": DAY_MINUTES}, days.participant[:size])
    agreement = daily_agreement(rows, "minutes")
    return figures | {name: agreement[name] for name in AGREEMENT + LIMITS}


def coded_moments(
    cohort: People, size: int, random: np.random.Generator
) -> tuple[CodedMoments, np.ndarray]:
    """The sample, and each participant's minutes with and without the model's yes.

    There is a photo every minute.
    """
    coder, model, both = (minutes.sum(axis=1) for minutes in cohort[1:])
    counts = np.column_stack([model, DAYS * DAY_MINUTES - model])
    coders_yes = np.column_stack([both, coder - both])
    who, answer, _, chance = pick(counts, random.random(counts.shape), size)
    is_yes = random.random(len(who)) * counts[who, answer] < coders_yes[who, answer]
    return CodedMoments(who, 1 / chance, answer == 0, is_yes), counts


def from_moments(cohort: People, size: int, random: np.random.Generator) -> Figures:
    sample, minutes = coded_moments(cohort, size, random)

    def mean(is_member: np.ndarray) -> Figure:
        own = sample.where(is_member[sample.participant])
        own = own._replace(participant=(is_member.cumsum() - 1)[own.participant])
        n_days = np.full(is_member.sum(), DAYS)
        return moment_inference.corrected_mean(own, minutes[is_member], n_days)

    agreement = moment_inference.answer_agreement(sample, minutes, DAYS * len(minutes))
    means = _means(mean(cohort.arm >= 0), mean(cohort.arm == 0), mean(cohort.arm == 1))
    return means | {name: agreement[name] for name in AGREEMENT}


def _means(whole: Figure, first: Figure, second: Figure) -> Figures:
    return {"mean": whole, "first arm": first, "difference": difference(second, first)}


def trials(
    scenario: Scenario, n_participants: int, design: str, size: int, n_trials: int, seed: int = 0
) -> pd.DataFrame:
    """For each figure: how often it has an interval, how often that covers, its width and error."""
    random = np.random.default_rng(seed)
    people = population(scenario, random)
    truth, found = true_values(people), []
    for _ in range(n_trials):
        cohort = people.take(random.integers(POPULATION, size=n_participants))
        figures = (
            from_days(cohort, size) if design == "days" else from_moments(cohort, size, random)
        )
        found.append([*figures.values(), (figures["mean"].value - cohort.coder.mean(),) * 3])
    value, low, high = np.array(found)[:, :-1].T
    true = np.array([truth[name] for name in figures])[:, None]
    n_given = (~np.isnan(low)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        columns = {
            "given": n_given / n_trials,
            "covers": ((low <= true) & (true <= high)).sum(axis=1) / n_given,
            "width": np.nansum(high - low, axis=1) / n_given,
            "bias": np.nanmean(value - true, axis=1),
        }
    table = pd.DataFrame(columns, list(figures))
    table.loc["mean", "error"] = np.sqrt(np.mean(np.square(np.array(found)[:, -1, 0])))
    return table


def _rows(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    designs = [("moments", size) for size in args.moments] + [("days", size) for size in args.days]
    for design, size in designs:
        for name in args.scenarios:
            for n in args.participants:
                table = trials(SCENARIOS[name], n, design, size, args.trials, args.seed + n)
                yield (
                    {"sample": f"{size} {design}", "scenario": name, "n": n}
                    | {
                        figure.removesuffix("_minutes"): _coverage(row["covers"], row["given"])
                        for figure, row in table.iterrows()
                    }
                    | {
                        f"mean {each}": number(table[each]["mean"], 1)
                        for each in ("width", "error", "bias")
                    }
                )


def _coverage(covers: float, given: float) -> str:
    if not given:
        return "none"
    return f"{100 * covers:.1f}" + (f" of {given:.0%}" if given < 0.995 else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--participants", type=int, nargs="+", default=[40, 200, 1000])
    parser.add_argument("--moments", type=int, nargs="*", default=[400])
    parser.add_argument("--days", type=int, nargs="*", default=[20])
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--seed", type=int, default=1)
    print(as_table(pd.DataFrame(_rows(parser.parse_args())).fillna("")))
    print(
        "Each figure's column has the percentage of intervals that hold the truth, and how often\n"
        "one is given. The width, the bias and the root mean square error (against the cohort's\n"
        "own truth) are those of the corrected mean, in minutes a day."
    )


if __name__ == "__main__":
    main()
