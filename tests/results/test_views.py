import numpy as np
import pandas as pd
import pytest
from results import worked
from results.worked import FORMULA, ONEIL, Day, Talk, rows
from scipy import stats

from egolake.core.errors import EgolakeError
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.views import views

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


@pytest.mark.parametrize("name", views())
def test_every_view_runs_without_java_and_has_the_columns_that_it_documents(cohort, name):
    assert cohort.arrow(views()[name].sql).column_names == list(views()[name].columns)


def test_margin_is_that_of_the_t_distribution(cohort):
    found = cohort.sql(
        "SELECT id, margin_95(2, id / 4) AS margin FROM (SELECT 1 AS one) "
        "LATERAL VIEW explode(sequence(0, 998)) AS id ORDER BY id"
    )
    n = np.arange(8, 999) / 4
    assert found["margin"][:8].isna().all()
    assert found["margin"][8:].to_numpy() == pytest.approx(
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


def test_each_person_has_a_median_duration(cohort):
    found = cohort.sql("SELECT * FROM person_patterns WHERE person_id = 'a'")
    assert rows(found[["participant_id", "mean_minutes", "median_minutes"]], "007") == [(42, 60)]


def test_epochs_tell_alone_from_not_worn(cohort):
    epochs = cohort.table("epochs")
    assert set(epochs.groupby(["participant_id", "day"]).size()) == {288}
    shown = ["observed_minutes", "social_minutes", "activity", "eating_minutes", "outdoor_minutes"]
    day = epochs[epochs["participant_id"] == "weekender"][288:576]
    day = day.set_index(day["started_at"].dt.tz_convert("Europe/Madrid").dt.strftime("%H:%M"))
    assert (day.index[0], day.index[-1]) == ("04:00", "03:55")
    assert rows(day.loc[["07:55", "08:55", "09:25", "13:00"], shown]) == [
        (0, None, None, None, None),
        (5, 0, "screen", 0, 0),
        (5, 5, "eating", 5, 5),
        (5, 0, "eating", 5, 5),
    ]
    unnamed = epochs[(epochs["participant_id"] == "007") & (epochs["social_minutes"] > 0)]
    assert rows(unnamed[shown].tail(2)) == [(5, 5, None, None, None), (5, 1, None, None, None)]


def test_a_day_without_an_activity_has_zero_minutes_of_it_but_an_unnamed_day_has_no_row(cohort):
    assert rows(cohort.table("activity_minutes")) == [
        ("weekender", "2025-03-06", "eating", "eating", 0, 0, 0, 0, 0),
        ("weekender", "2025-03-06", "screen", "sedentary", 600, 0, 420, 120, 60),
        ("weekender", "2025-03-07", "eating", "eating", 60, 30, 30, 0, 0),
        ("weekender", "2025-03-07", "screen", "sedentary", 540, 0, 540, 0, 0),
    ]


def test_time_that_is_not_an_interaction_need_not_be_alone(cohort):
    kinds = [f"{kind}_minutes_per_day" for kind in ("accompanied", "among_others", "alone")]
    at_home = cohort.sql("SELECT * FROM time_use WHERE answer = 'home'")
    assert rows(at_home[["minutes_per_day", *kinds]]) == [(570, 60, 30, 480)]


def test_contexts_are_missing_until_the_first_run_after_an_upgrade(tmp_path):
    lake = worked.build(tmp_path / "lake", {"a": [Day(0, meals=[9]), Day(1, meals=[])]})
    lake.replace("moments", ["a"], lake.read("moments").assign(social_context=None))
    worked.store_totals(lake)
    cohort = Cohort(lake, engine="local")
    for name in ("activity_minutes", "answer_minutes", "time_use", "time_of_day", "epochs"):
        found = cohort.table(name)
        assert found.filter(regex="^(alone|accompanied|among|social_context)").isna().all(axis=None)
        assert found.filter(regex="^social_minutes").notna().any(axis=None)


def test_epochs_have_the_context_people_place_and_the_studys_questions(tmp_path):
    day = Day(0, [Talk(9, 10, "b a")], meals=[9], contexts={10: "among_others"})
    lake = worked.build(tmp_path / "lake", {"p": [day]})
    question = {"yes": "a photo of a cup", "no": "a photo of a table"}
    lake.record_inputs("photos", Settings(questions={"hot drink": question, "day": question}))
    answers = lake.read("answers")
    drinks = answers.query("question == 'setting'").assign(question="hot drink")
    drinks["answer"] = np.where(drinks["answer"] == "outdoors", "yes", "no")
    lake.replace("answers", ["p"], pd.concat([answers, drinks]))
    lake.replace("participants", ["p"], lake.read("participants").assign(day_starts_at="07:30"))

    epochs = Cohort(lake, engine="local").with_epochs(30).table("epochs")
    epochs.index = epochs["started_at"].dt.tz_convert("Europe/Madrid").dt.strftime("%H:%M:%S")
    assert (len(epochs), epochs.index[0], epochs.index[-1]) == (2880, "07:30:00", "07:29:30")
    shown = ["observed_minutes", "social_context", "n_people", "person_ids", "place", "hot drink"]
    assert rows(epochs.loc[["07:59:30", "09:09:30", "09:10:00", "10:00:00"], shown]) == [
        (0, None, None, None, None, None),
        (0.5, "interacting", 2, "a b", "cafe_or_restaurant", "yes"),
        (0.5, "alone", 0, None, "cafe_or_restaurant", "yes"),
        (0.5, "among_others", 0, None, "home", "no"),
    ]
    assert epochs["study_day"].isna().all()


@pytest.mark.parametrize("seconds", [0, -30, 7, 7200, 0.5])
def test_an_epoch_must_divide_an_hour(cohort, seconds):
    with pytest.raises(EgolakeError, match="divides an hour"):
        cohort.with_epochs(seconds)


def test_groups_keep_blank_cells_cut_quantities_and_differ_as_welch_says(tmp_path):
    minutes = dict(zip("abcdefgh", [10, 30, 80, 480, 200, 420, 460, 60], strict=True))
    cells = {
        "arm": ["x", "x", "x", "y", "y", "y", "y", ""],
        "age": ["9", "71", "65", "NA", "80", "65", "30,5", "100"],
        "site": ["1", "1", "2", "2", "3", "3", "3", "3"],
        "code": ["01", "02", "03", "04", "05", "06", "07", "08"],
        "income": ["950", "1,200", "30,000", "800", "2,500", "990", "700", "12,000"],
        "most": ["1", "2", "3", "3", "3", "", "", ""],
    }
    own = {
        each: {name: column[place] for name, column in cells.items() if column[place]}
        for place, each in enumerate(minutes)
    }
    days = {each: [Day(0, [Talk(8, length, "a")], hours=8)] for each, length in minutes.items()}
    cohort = Cohort(worked.build(tmp_path / "lake", days, own), engine="local")

    members = cohort.table("group_members").dropna(subset="study_column")
    members = members.pivot(index="participant_id", columns="study_column", values="study_group")
    young, old = "65 or less", "over 65"
    assert list(members["age"]) == [young, old, young, None, old, young, young, old]
    assert (list(members["site"]), list(members["code"])) == (cells["site"], cells["code"])
    assert list(members["income"]) == cells["income"]
    typed = cohort.sql("SELECT sum(age), max(income) FROM participants")
    assert rows(typed) == [(420.5, "990")]
    assert list(members["most"][:3]) == ["2 or less", "2 or less", "over 2"]

    which = "WHERE study_column = 'arm' AND measure = 'minutes_per_hour'"
    means = cohort.sql(f"SELECT * FROM group_comparisons {which} ORDER BY study_group")
    assert rows(means[["study_group", "n"]]) == [(None, 1), ("x", 3), ("y", 4)]
    assert (means["ci_low"][1], means["ci_high"][2]) == (0, 60)
    [pair] = cohort.sql(f"SELECT * FROM group_differences {which}").itertuples()
    rates = pd.Series(minutes) / 8
    welch = stats.ttest_ind(rates[3:7], rates[:3], equal_var=False).confidence_interval()
    assert (pair.study_group, pair.reference_group, pair.difference) == ("y", "x", 43.75)
    assert (pair.ci_low, pair.ci_high) == pytest.approx((welch.low, 60), rel=1e-5)
