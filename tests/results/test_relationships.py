"""Contacts and time by relationship, and network size, in the views and the report."""

import pytest
from results import worked
from results.worked import Day, Talk, rows

from egolake.results.cohort import Cohort
from egolake.results.findings import gather
from egolake.results.report.comparisons import comparisons
from egolake.results.report.relationships import relationship_rows

PARTY = Talk(9, 60, "a b c", unidentified=2, stays={"a": (0, 20), "b": (10, 20), "c": (24, 26)})
DAYS = {
    "sorted": [
        Day(0, [PARTY, Talk(12, 10, "s"), Talk(14, 6, "", unidentified=1)]),
        Day(1, [Talk(9, 30, "a x")]),
        Day(2, [Talk(9, 30, "y")], hours=2),
    ],
    "unsorted": [Day(0, [Talk(9, 20, "a")])],
    "alone": [Day(0)],
}
WORDS = {"sorted": {"a": "friend", "b": "friend", "c": "home help", "s": "stranger"}}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    arms = {name: {"arm": "x"} for name in DAYS}
    return Cohort(worked.build(tmp_path_factory.mktemp("sorted") / "lake", DAYS, arms, WORDS))


def test_overlapping_stays_count_once_and_the_rest_is_unidentified(cohort):
    found = cohort.sql("SELECT * FROM relationship_minutes WHERE day = '2025-03-03' ORDER BY 3")
    assert [row[1:] for row in rows(found, "sorted")] == [
        ("friend", 30, 1, 2),
        ("home help", 26, 1, 1),
        ("stranger", 10, 1, 1),
        ("unidentified", 16, 2, None),
    ]


def test_someone_who_has_entered_no_relationship_has_no_figure_rather_than_zero(cohort):
    found = cohort.table("contacts_by_relationship").sort_values("participant_id")
    assert rows(found[found.relationship == "friend"]) == [
        ("alone", "friend", 0, 0, 0, 0),
        ("sorted", "friend", 2, 60, 30, 3),
        ("unsorted", "friend", None, None, None, None),
    ]
    assert ("not_given", 1, 20, 20, 2) in rows(found, "unsorted")


def test_network_size_leaves_out_strangers_short_days_and_the_unidentified(cohort):
    assert sorted(rows(cohort.table("network_sizes"))) == [
        ("alone", 0, 0, 0, 0),
        ("sorted", 4, 1, 2.5, 3),
        ("unsorted", 1, 0, 1, 0),
    ]
    months = cohort.sql("SELECT * FROM people_by_period WHERE period = 'month'")
    assert rows(months[["participant_id", "n_people", "n_unidentified"]], "sorted") == [(6, 3)]


def test_groups_are_compared_by_relationship(cohort):
    findings = gather(cohort)
    means = findings["group_comparisons"].query("study_column == 'arm'").set_index("measure")
    wanted = ["network_size", "minutes_per_hour_with_friend", "contacts_home help"]
    assert rows(means.loc[wanted, ["n", "n_missing", "mean"]]) == [
        (3, 0, 1.667),
        (2, 1, 1.5),
        (2, 1, 0.5),
    ]
    titles = [chart.title for chart in comparisons(findings, "arm")]
    assert "Home help: minutes per usable hour" in titles
    table = relationship_rows(findings["contacts_by_relationship"])
    assert [(row["label"], row["n"]) for row in table] == [
        ("Friend", 2),
        ("Stranger", 2),
        ("Home help", 2),
        ("No relationship entered", 3),
        ("Nobody identified", 3),
    ]
