"""Whether corrected 95% intervals hold the truth, and how many coded days they save.

python benchmarks/validation.py

The cohorts are simulated. The model misses 30% of the social minutes in one arm and 45% in the
other, more for some people and days than for others, and finds a few that were not there.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.results.export.text import as_table
from egolake.results.validation.inference import (
    Estimate,
    corrected_mean,
    expected_widths,
    participant_figures,
)
from egolake.results.validation.sampling import in_random_order

SOCIAL_SHARE, RECALL = np.array([0.20, 0.25]), np.array([0.70, 0.55])
TRUTH = {
    "cohort": 60 * SOCIAL_SHARE.mean(),
    "first arm": 60 * SOCIAL_SHARE[0],
    "second arm": 60 * SOCIAL_SHARE[1],
    "difference": 60 * (SOCIAL_SHARE[1] - SOCIAL_SHARE[0]),
}
"""Social minutes per usable hour."""


def simulated_days(n_participants: int, seed: int) -> pd.DataFrame:
    """Four to ten valid days of each participant, in the order that `egolake sample` draws."""
    random = np.random.default_rng(seed)

    def around(mean: np.ndarray, steadiness: float) -> np.ndarray:
        return random.beta(mean * steadiness, (1 - mean) * steadiness)

    arms = random.integers(2, size=n_participants)
    who = np.arange(n_participants).repeat(random.integers(4, 11, n_participants))
    hours = random.uniform(6, 14, len(who))
    truth = 60 * hours * around(around(SOCIAL_SHARE[arms], 20)[who], 12)
    found = truth * around(around(RECALL[arms], 30)[who], 20)
    false = 60 * hours * around(np.full(len(who), 0.005), 100)
    days = {"participant_id": who.astype(str), "day": np.arange(len(who)), "arm": arms[who]}
    return in_random_order(
        pd.DataFrame(days).assign(per=hours, truth=truth, model=found + false), seed
    )


def coded(days: pd.DataFrame, n_days: int) -> pd.DataFrame:
    return days.assign(coder=days["truth"].where(np.arange(len(days)) < n_days))


def plain_mean(figures: pd.Series) -> Estimate:
    return Estimate(figures.mean(), figures.sem() ** 2, figures.count() - 1)


def trial(days: pd.DataFrame, n_days: int) -> Iterator[dict[str, object]]:
    people = participant_figures(coded(days, n_days))
    arms = [own for _, own in people.groupby(days.groupby("participant_id")["arm"].first())]
    methods = {
        "corrected": corrected_mean,
        "model alone": lambda own: plain_mean(own["model"]),
        "coded days alone": lambda own: plain_mean(own["coder"]),
    }
    for method, mean in methods.items():
        first, second = map(mean, arms)
        estimates = mean(people), first, second, second.minus(first)
        for (name, truth), estimate in zip(TRUTH.items(), estimates, strict=True):
            value, low, high = estimate.figure()
            yield {
                "method": method,
                "of": name,
                "covers": np.nan if np.isnan(low) else float(low <= truth <= high),
                "bias": value - truth,
                "width": high - low,
            }


def coverage(cohorts: list[pd.DataFrame], n_days: int) -> pd.DataFrame:
    rows = pd.DataFrame(row for days in cohorts for row in trial(days, n_days))
    return rows.groupby(["method", "of"], sort=False).mean()


def days_without_the_model(cohorts: list[pd.DataFrame], n_days: int, width: float) -> int:
    """The fewest coded days that alone give the cohort's mean an interval this narrow."""

    def mean_width(count: int) -> float:
        means = (plain_mean(participant_figures(coded(days, count))["coder"]) for days in cohorts)
        return np.mean([high - low for _, low, high in map(Estimate.figure, means)])

    low, high = n_days, min(map(len, cohorts))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if mean_width(middle) <= width else (middle, high)
    return high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--participants", type=int, default=100)
    parser.add_argument("--days", type=int, default=30, help="coded days")
    args = parser.parse_args()
    cohorts = [simulated_days(args.participants, seed) for seed in range(args.trials)]
    table = coverage(cohorts, args.days)
    print(as_table(table.reset_index()))
    width, few = table["width"]["corrected", "cohort"], cohorts[:100]
    needed = days_without_the_model(few, args.days, width)
    print(f"Coded days alone need {needed} days for the interval that {args.days} give corrected.")
    forecast = np.mean([expected_widths(coded(days, 10))[args.days] for days in few])
    print(f"From 10 coded days its width was forecast as {forecast:.2f}, and it was {width:.2f}.")


if __name__ == "__main__":
    main()
