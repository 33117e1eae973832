import numpy as np
import pytest
from results.worked import FORMULA, ONEIL, rows
from scipy import stats

from egolake.results.views import views

pytestmark = pytest.mark.spark

PATTERN = ["participant_id", "f_formal", "f_informal", "a_formal", "a_informal", "diversity"]


@pytest.fixture(scope="module")
def patterns(cohort):
    return cohort.table("social_patterns")[[*PATTERN, "mean_minutes", "is_provisional"]]


def test_table_5_overall_is_not_diluted_by_a_day_of_six_minutes(patterns):
    assert rows(patterns, "paper") == [(0.833, 2.5, 0.25, 0.75, 0.877, 24, False)]


def test_table_5_per_person_follows_the_formulas_and_offers_the_papers_denominator(cohort):
    ana = cohort.sql("SELECT * FROM person_patterns WHERE person_id = :who", who="ana")
    assert rows(ana[PATTERN], "paper") == [(0.033, 0.133, 0.2, 0.8, 0.825)]
    assert rows(ana[["days_met", "f_formal_when_met", "f_informal_when_met"]]) == [(4, 0.25, 1)]


def test_one_short_day_gives_provisional_figures(patterns):
    assert rows(patterns, ONEIL) == [(0, 2, 0, 1, 0.5, 15, True)]


def test_no_contact_is_zero_but_no_photos_is_missing(patterns):
    assert rows(patterns, "alone") == [(0, 0, None, None, None, None, False)]
    assert rows(patterns, "absent") == [(None,) * 7]


def test_an_hour_with_three_friends_is_one_interaction(patterns):
    assert rows(patterns[["participant_id", "f_informal", "mean_minutes"]], "007") == [(1, 42)]


def test_every_view_has_the_columns_that_it_documents(cohort):
    found = {name: cohort.spark_sql(f"SELECT * FROM {name}").columns for name in views()}
    assert found == {name: list(view.columns) for name, view in views().items()}


def test_margin_is_that_of_the_t_distribution(cohort):
    found = cohort.sql("SELECT id, margin_95(2, id) AS margin FROM range(300) ORDER BY id")
    n = np.arange(2, 300)
    assert found["margin"][:2].isna().all()
    assert found["margin"][2:].to_numpy() == pytest.approx(
        stats.t.ppf(0.975, n - 1) * 2 / np.sqrt(n), rel=1e-5
    )


def test_study_columns_are_real_columns_under_any_heading(cohort):
    found = cohort.sql(
        "SELECT participant_id, `Site name`, age, code, `a.b``c`, study_On_Hold, on_hold "
        "FROM participants"
    )
    assert rows(found, "007") == [(FORMULA, 65, "01", None, None, False)]
    assert rows(found, "alone") == [("Leeds", 9, None, None, "no", False)]
    assert rows(found, ONEIL)[0][3] == "odd"
