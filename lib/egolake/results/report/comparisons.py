"""The comparisons of groups, and the means that the coded sample corrects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd

from egolake.results.findings import Findings
from egolake.results.groups import matching
from egolake.results.report.charts import Row, Rows, scale_from_zero
from egolake.results.report.relationships import relationship_order
from egolake.results.wording import estimate, natural_sort_key
from egolake.social.people.relationships import RESERVED

# With more, each group is compared only with the first.
MAX_GROUPS_IN_PAIRS = 4


@dataclass(frozen=True)
class Measure:
    """How a measure of `participant_measures` is labelled and drawn."""

    label: str
    counts: str
    """What a participant needs, to be counted in n."""
    digits: int = 1
    limit: float | None = None


MEASURES = {
    "minutes_per_hour": Measure("Social minutes per usable hour", "a valid day"),
    "interactions_per_day": Measure("Interactions per day", "a valid day"),
    "a_informal": Measure(
        "Share of interactions that are informal", "an interaction on a valid day", 2, limit=1
    ),
    "mean_minutes": Measure(
        "Mean length of an interaction, minutes", "an interaction on a valid day"
    ),
    "network_size": Measure("Network size: different people met", "a valid day"),
    "people_per_day": Measure("Different people per day", "a valid day"),
    "lifestyle_score": Measure("Lifestyle score", "a scored valid day", 2, limit=1),
    "cohesion": Measure("Group cohesion", "a scored interaction on a valid day", 2, limit=3),
}


@dataclass(frozen=True)
class Comparison:
    """One chart of group means."""

    name: str
    title: str
    note: str
    means: Rows
    differences: list[tuple[str, str]]
    """Each pair of groups, and their difference."""


def comparisons(findings: Findings, column: str) -> Iterator[Comparison]:
    members = matching(findings["group_members"], study_column=column)
    figures = members.merge(findings["participant_measures"])
    for name, measure in (MEASURES | _relationship_measures(findings)).items():
        of = partial(matching, study_column=column, measure=name)
        people, means = of(figures), of(findings["group_comparisons"])
        corrected = of(findings.validation.means)
        reach = [*people["figure"], *means["ci_high"], *corrected["mean"], *corrected["ci_high"]]
        scale = scale_from_zero([measure.limit] if measure.limit else reach)
        if means["n"].sum():
            note = f"n counts those with {measure.counts}."
            rows = _forest(means, measure, people)
            pairs = differences(of(findings["group_differences"]), measure)
            yield Comparison(name, measure.label, note, Rows(scale, rows), pairs)
        if corrected["mean"].notna().any():
            title = f"{measure.label}, corrected"
            reasons = corrected["no_interval_reason"][corrected["study_group"].notna()].dropna()
            note = f"Some have none: {reasons.iloc[0]}." if len(reasons) else "Quote these."
            pairs = differences(of(findings.validation.differences), measure)
            rows = _forest(corrected, measure)
            yield Comparison(f"{name}-corrected", title, note, Rows(scale, rows), pairs)


def _relationship_measures(findings: Findings) -> dict[str, Measure]:
    words = set(findings["contacts_by_relationship"]["relationship"]) - set(RESERVED)
    counts = "a valid day and relationships entered"
    return {
        f"{prefix}_{word}": Measure(f"{word.capitalize()}: {label}", counts)
        for word in sorted(words, key=relationship_order)
        for prefix, label in (
            ("minutes_per_hour_with", "minutes per usable hour"),
            ("contacts", "different people met"),
        )
    }


def corrected_means(findings: Findings) -> list[dict[str, Any]]:
    """The whole cohort's."""
    rows = matching(findings.validation.means, study_column=None).to_dict("records")
    return [row | {"label": _label(row["measure"], findings.validation.titles)} for row in rows]


def _label(measure: str, titles: dict[str, str]) -> str:
    subject, _, answer = measure.partition("=")
    if answer:
        return f"{titles[subject].capitalize()}: {answer.replace('_', ' ')}, minutes a day"
    return MEASURES[measure].label if measure in MEASURES else "Social minutes a day"


def _forest(means: pd.DataFrame, measure: Measure, people: pd.DataFrame | None = None) -> list[Row]:
    rows = []
    for group in sorted(means.to_dict("records"), key=lambda row: group_order(row["study_group"])):
        name = group["study_group"]
        figures = [] if people is None else matching(people, study_group=name)["figure"].dropna()
        missing = f", {group['n_missing']:,} missing" if group.get("n_missing") else ""
        rows.append(
            Row(
                "not given" if pd.isna(name) else name,
                26,
                group | {"figures": figures},
                [f"n = {group['n']:,}{missing}"],
                estimate(group, measure.digits),
            )
        )
    return rows


def differences(pairs: pd.DataFrame, measure: Measure) -> list[tuple[str, str]]:
    """Each pair of groups, and their difference as it is printed."""
    found = {}
    for row in pairs.itertuples():
        first, second, ends = row.reference_group, row.study_group, (row.ci_low, row.ci_high)
        found[first, second] = {"mean": row.difference, "ci_low": ends[0], "ci_high": ends[1]}
        found[second, first] = {"mean": -row.difference, "ci_low": -ends[1], "ci_high": -ends[0]}
    names = sorted({first for first, _ in found}, key=group_order)
    return [
        (f"{second} minus {first}", estimate(found[first, second], measure.digits, "+"))
        for first, second in combinations(names, 2)
        if first == names[0] or len(names) <= MAX_GROUPS_IN_PAIRS
    ]


def group_order(group: str | None) -> tuple[bool, list[Any]]:
    """A sort key that puts those with a blank cell last."""
    return (True, []) if pd.isna(group) else (False, natural_sort_key(str(group)))
