import json
import time

import pandas as pd
import pytest
from results import worked
from results.worked import ONEIL, Day, rows

import egolake
from egolake.cli import main
from egolake.core.errors import EgolakeError

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def run_sql(capsys, lake, query, *options):
    status = main(["sql", query, "--lake", str(lake.root), *options])
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM interactions",
        "/* SELECT */ update interactions set minutes = 0",
        "DELETE FROM delta.`{table}`",
        "WITH x AS (SELECT * FROM interactions) INSERT INTO delta.`{table}` SELECT * FROM x",
        "FROM interactions INSERT INTO delta.`{table}` SELECT *",
        "INSERT OVERWRITE DIRECTORY '{out}' USING csv SELECT 1",
        "FROM interactions INSERT OVERWRITE DIRECTORY '{out}' SELECT 1",
        "CREATE TABLE copy USING parquet LOCATION '{out}' AS SELECT 1",
        "BEGIN DELETE FROM delta.`{table}`; END",
        "EXECUTE IMMEDIATE 'DELETE FROM delta.`{table}`'",
        "VACUUM delta.`{table}`",
        "RESTORE delta.`{table}` TO VERSION AS OF 0",
        "SET spark.sql.session.timeZone = Asia/Tokyo",
        "SELECT (SELECT TRANSFORM(1) USING 'mkdir {out}' AS made)",
        "SELECT 1; DELETE FROM delta.`{table}`",
    ],
)
def test_nothing_but_a_query_runs(cohort, worked_lake, tmp_path, statement):
    before = worked_lake.version("interactions")
    with pytest.raises(EgolakeError, match=r"Only SELECT|extra input 'DELETE'"):
        cohort.sql(statement.format(table=worked_lake.uri("interactions"), out=tmp_path / "out"))
    assert worked_lake.version("interactions") == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("function", ["reflect", "try_reflect", "IDENTIFIER('java_method')"])
def test_a_query_cannot_call_java(cohort, function):
    with pytest.raises(EgolakeError, match="Cannot resolve routine"):
        cohort.sql(f"SELECT {function}('java.lang.Math', 'abs', -1)")


@pytest.mark.parametrize(
    "query",
    [
        "select count(*) from Participants; -- all of them",
        "-- delete nobody\nWITH faces AS (FROM participants) SELECT count(*) FROM faces",
        "(SELECT (SELECT count(*) FROM `participants` WHERE 'INSERT INTO;' <> ''))",
    ],
)
def test_queries_run_however_they_are_typed(cohort, query):
    assert rows(cohort.sql(query)) == [(8,)]


@pytest.mark.parametrize("value", [ONEIL, "x' OR 1 = 1 --", "\\'; DELETE FROM files", 7])
def test_a_named_value_stays_a_value(cohort, value):
    assert rows(cohort.sql("SELECT :value", value=value)) == [(value,)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELEC 1", "Syntax error at or near 'SELEC'"),
        ("SELECT timezon FROM participants", "Did you mean one of the following? [`timezone`"),
        ("SELECT * FROM interaction", "`interaction` cannot be found"),
        ("SELECT int(arm) FROM participants", "cannot be cast"),
        ("interaction", "did you mean interactions?"),
    ],
)
def test_a_mistake_gets_its_cause_in_one_line(capsys, worked_lake, query, cause):
    status, out, err = run_sql(capsys, worked_lake, query)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.fixture
def far_east(monkeypatch, spark):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    time.tzset()
    spark.conf.set("spark.sql.session.timeZone", "Pacific/Auckland")
    yield
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("far_east")
def test_csv_and_json_hold_the_result_alone_in_utc(capsys, worked_lake):
    query = (
        "SELECT day, started_at, hour(started_at) AS hour, cohesion, 0.5 AS hour "
        "FROM interactions WHERE participant_id = 'night'"
    )
    assert run_sql(capsys, worked_lake, query, "--format", "csv")[:2] == (
        0,
        "day,started_at,hour,cohesion,hour_2\n2025-03-03,2025-03-04T04:00:00Z,4,,0.5\n",
    )
    [row] = json.loads(run_sql(capsys, worked_lake, query, "--format", "json")[1])
    assert list(row.values()) == ["2025-03-03", "2025-03-04T04:00:00Z", 4, None, 0.5]


def test_a_notebook_sees_later_runs_unless_it_is_pinned(tmp_path):
    lake = worked.build(tmp_path / "lake", {ONEIL: [Day(0)], "other": [Day(0)]})
    live = egolake.open(tmp_path / "lake")
    pinned = live.pinned()
    query = "SELECT participant_id FROM days_without_contact ORDER BY 1"
    assert rows(live.sql(query)) == [(ONEIL,), ("other",)]
    lake.replace("participant_days", [ONEIL], pd.DataFrame())
    assert rows(live.sql(query)) == [("other",)]
    assert rows(pinned.sql(query)) == [(ONEIL,), ("other",)]
