"""The minutes of an average day in each of the four social contexts."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from egolake.results.findings import Findings
from egolake.results.groups import matching
from egolake.results.report.comparisons import group_order
from egolake.results.wording import estimate, number

COLUMNS = {
    "interacting": "social_minutes",
    "accompanied": "accompanied_minutes",
    "among_others": "among_others_minutes",
    "alone": "alone_minutes",
}


class ContextRow(NamedTuple):
    """A line of the table: whom it describes, how many they are, and a cell for each context."""

    label: str
    n: int
    cells: list[str]


def cohort_contexts(findings: Findings) -> Iterator[ContextRow]:
    """For everyone and for each group, over valid days. Each participant counts once."""
    days = findings["participant_days"]
    people = _known(days[days["is_valid"]]).groupby("participant_id")[list(COLUMNS.values())].mean()
    if people.empty:
        return
    means = findings.validation.means.dropna(subset="mean")
    yield from _rows("Everyone", people, matching(means, study_column=None))
    members = findings["group_members"].merge(people, left_on="participant_id", right_index=True)
    for column, heading in findings.compared.items():
        groups = dict(list(matching(members, study_column=column).groupby("study_group")))
        for name in sorted(groups, key=group_order):
            own = matching(means, study_column=column, study_group=name)
            yield from _rows(f"{heading}: {name}", groups[name], own)


def participant_contexts(days: pd.DataFrame) -> Iterator[ContextRow]:
    """Over the valid days or, with none, over the short ones."""
    valid = days[days["is_valid"]]
    if len(days := _known(valid if len(valid) else days)):
        yield _uncorrected("Valid days" if len(valid) else "Short days", days)


def _known(days: pd.DataFrame) -> pd.DataFrame:
    return days.dropna(subset=list(COLUMNS.values()))


def _rows(label: str, people: pd.DataFrame, means: pd.DataFrame) -> Iterator[ContextRow]:
    """The participants' uncorrected row, and one for their corrected `means` if there are any."""
    yield _uncorrected(label, people)
    corrected = {row["measure"]: row for row in means.to_dict("records")}
    found = [corrected.get(f"social_context={context}") for context in COLUMNS]
    if n := max((row["n"] for row in found if row), default=0):
        cells = [estimate(row, 0) if row else number(None) for row in found]
        yield ContextRow(f"{label}, corrected", n, cells)


def _uncorrected(label: str, rows: pd.DataFrame) -> ContextRow:
    means = rows[list(COLUMNS.values())].mean()
    cells = [f"{number(mean)} ({mean / (means.sum() or 1):.0%})" for mean in means]
    return ContextRow(label, len(rows), cells)
