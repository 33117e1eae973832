"""Runs the cookbook's own text. The cohort behind the expected rows is in worked.py."""

import numpy as np
import pytest
from results.cookbook import QUERIES, with_its_files
from results.worked import ONEIL, rows
from scipy import stats

WELCH = stats.ttest_ind([2.5, 7.5], [8, 4.2, 0], equal_var=False).confidence_interval()


def mean_and_margin(*values):
    return np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


def interval(*values):
    mean, margin = mean_and_margin(*values)
    return tuple(np.round([mean, max(mean - margin, 0), mean + margin], 3))


# A dictionary checks the participants that it names; a list is the whole result.
EXPECTED = {
    "How often do they interact?": {
        "paper": [(30, 0.833, 2.5, 3.333)],
        "weekender": [(4, 0.25, 0.5, 0.75)],
    },
    "With whom most often?": {
        "paper": [("ana", 5, 120)],
        "weekender": [("a", 2, 40)],
        "alone": [],
    },
    "Is it mostly formal or informal with that person?": {
        "paper": [("ana", 0.2, 0.8, 0.825)],
        "weekender": [("a", 0.5, 0.5, 1)],
    },
    "With how many people in a month?": {
        "007": [("2025-03-01", 21, 3)],
        "alone": [("2025-03-01", 3, 0)],
        "paper": [("2025-03-01", 29, 34), ("2025-04-01", 2, 3)],
    },
    "How often do they see one person?": {
        "007": [("a", 21, 21, 1), ("b", 14, 21, 0.667), ("c", 14, 21, 0.667)],
        ONEIL: [("a", 1, 1, 2), ("b", 1, 1, 1)],
    },
    "Who has too few valid days?": [
        (ONEIL, 2, 1, 0),
        ("absent", 0, 0, 0),
        ("alone", 8, 4, 2),
        ("night", 2, 1, 1),
        ("reset", 4, 2, 0),
    ],
    "Whose clock looks wrong?": [
        ("alone", 0, 0, 1),
        ("night", 0.375, 0, 0),
        ("reset", 0, 1, 0),
    ],
    "Social minutes per usable hour, by arm": [
        (None, 0, 1, None, None, None),
        ("control", 3, 0, *interval(8, 4.2, 0)),
        ("walking", 2, 2, *interval(2.5, 7.5)),
    ],
    "How large is the difference between arms?": [
        ("walking", "control", 0.933, *np.round(WELCH, 3))
    ],
    "Do they move more in company?": [(None, 1, 5), ("alone", 1, 20), ("interacting", 2, 100)],
    "How much of a day are they alone?": {"weekender": [(4, 25, 30, 15, 530)]},
    "Where do they spend the day?": [
        ("weekender", "cafe_or_restaurant", 30, 15),
        ("weekender", "home", 570, 480),
    ],
    "When were the meals, where, and in what company?": [
        ("weekender", "2025-03-07", 9, 30, "cafe_or_restaurant", "interacting"),
        ("weekender", "2025-03-07", 13, 30, "cafe_or_restaurant", "alone"),
    ],
    "How social was the week before each questionnaire wave?": [
        ("007", 1, 3, 7, 6),
        ("007", 2, 7, 7, 0.6),
        ("007", 3, 6, 0, None),
    ],
    "Do they eat alone or with others?": [("weekender", 2, 15, 0, 0, 15)],
    "How much time outdoors and at a screen, by arm?": [
        ("walking", "outdoors", 1, 30, None),
        ("walking", "screen", 1, 570, None),
    ],
    "The same for groups of your own": [
        (False, 1, 0, None),
        (True, 2, *np.round(mean_and_margin(8, 4.2), 3)),
    ],
    "Which valid days had no interaction?": [
        ("alone", "2025-03-03", 10),
        ("alone", "2025-03-04", 10),
        ("weekender", "2025-03-06", 10),
    ],
    "Are weekends more social than weekdays?": [
        (3, 4.535, 6, *np.round(mean_and_margin(0, 7.8 - 1776 / 220, 6 - 4 / 3), 3))
    ],
    "At what time of day?": [
        *((hour, 1, 30 if hour == 0 else 0) for hour in range(3)),
        (8, 6, 0),
        (9, 5, round((24 + 10 + 160 / 5) / 5, 3)),
        (10, 5, (24 + 20) / 5),
        (11, 5, 24 / 5),
        (12, 4, (8 + (14 * 30 + 7 * 6) / 21) / 4),
        (13, 4, 14 * 30 / 21 / 4),
        *((hour, 4, 0) for hour in range(14, 18)),
        *((hour, 1, 30 if hour == 23 else 0) for hour in range(19, 24)),
    ],
    "Who was seen on three or more days?": {
        "007": [("a", 21), ("b", 14), ("c", 14)],
        "weekender": [],
    },
    "How many people are new, and how many recurring?": {
        "007": [("2025-03-03", 3, 0), ("2025-03-10", 0, 3), ("2025-03-17", 0, 1)],
        "weekender": [("2025-03-03", 3, 0), ("2025-03-17", 0, 1)],
        ONEIL: [("2025-03-03", 2, 0)],
    },
    "How does contact change from week to week?": {
        "007": [(1, 7, 6, None), (2, 7, 6, 0), (3, 7, 0.6, -5.4)],
        "weekender": [(1, 3, 3, None), (3, 1, 1, None)],
    },
    "Whose contact has dropped well below their own baseline?": [
        ("007", "2025-03-23", 6, 0.6, 0.1)
    ],
    "Are a wearer's more social days their healthier ones?": [
        ("weekender", 3, 0.625, 0.65, 0.5, 1)
    ],
    "Are informal groups more cohesive than formal ones?": [("formal", 1, 3), ("informal", 1, 1.5)],
}


@pytest.mark.parametrize("question", sorted({*QUERIES, *EXPECTED}))
def test_recipe(cohort, question, tmp_path):
    cohort = with_its_files(cohort, QUERIES[question], tmp_path)
    result, expected = cohort.sql(QUERIES[question]), EXPECTED[question]
    if isinstance(expected, dict):
        assert {who: rows(result, who) for who in expected} == expected
    else:
        assert rows(result) == expected
