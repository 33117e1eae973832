import json
import time

import pandas as pd
import pytest
from results import worked
from results.worked import ONEIL, Day, rows

import egolake
from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.results.cohort import Cohort

on_spark = pytest.mark.spark


@pytest.fixture(params=["local", pytest.param("spark", marks=on_spark)])
def engine(request):
    return request.param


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
        "SELECT 1; DELETE FROM delta.`{table}`",
    ],
)
def test_nothing_but_a_query_runs(spark, worked_lake, tmp_path, statement):
    cohort = Cohort(worked_lake)
    before = worked_lake.version("interactions")
    with pytest.raises(EgolakeError, match=r"Only SELECT|extra input 'DELETE'"):
        cohort.sql(statement.format(table=worked_lake.uri("interactions"), out=tmp_path / "out"))
    assert worked_lake.version("interactions") == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "select count(*) from Participants; -- all of them",
        "-- delete nobody\nWITH faces AS (FROM participants) SELECT count(*) FROM faces",
        "(SELECT (SELECT count(*) FROM `participants` WHERE 'INSERT INTO;' <> '') AS n)",
    ],
)
def test_queries_run_however_they_are_typed(worked_lake, engine, query):
    assert rows(Cohort(worked_lake, engine=engine).sql(query)) == [(8,)]


@pytest.mark.parametrize("value", [ONEIL, "x' OR 1 = 1 --", "\\'; DELETE FROM files", 7])
def test_a_named_value_stays_a_value(worked_lake, engine, value):
    assert rows(Cohort(worked_lake, engine=engine).sql("SELECT :value AS v", value=value)) == [
        (value,)
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELEC 1", "Syntax error at or near 'SELEC'"),
        ("SELECT zone FROM participants", "`zone` cannot be resolved"),
        ("SELECT * FROM nothing", "`nothing` cannot be found"),
        ("SELECT 1 / (n_photos - 2) AS x FROM participant_days", "Division by zero"),
        ("SELECT int(arm) FROM participants", "cannot be cast"),
        ("SELECT * FROM contacts VERSION AS OF 1", "only tables have versions"),
        ("SELECT * FROM interactions VERSION AS OF 99", "version 99"),
        ("interaction", "did you mean interactions?"),
        ("SELECT timezon FROM participants", "did you mean `timezone`?"),
        ("SELECT * FROM interaction", "did you mean `interactions`?"),
    ],
)
def test_a_mistake_gets_its_cause_in_one_line(spark, capsys, worked_lake, query, cause):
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
def test_csv_and_json_hold_the_result_alone_in_utc(capsys, worked_lake, engine):
    query = (
        "SELECT day, started_at, hour(started_at) AS hour, cohesion, 0.5 AS hour "
        "FROM interactions WHERE participant_id = 'night'"
    )
    assert run_sql(capsys, worked_lake, query, "--format", "csv", "--engine", engine)[:2] == (
        0,
        "day,started_at,hour,cohesion,hour_2\n2025-03-03,2025-03-04T04:00:00Z,4,,0.5\n",
    )
    [row] = json.loads(run_sql(capsys, worked_lake, query, "--format", "json")[1])
    assert list(row.values()) == ["2025-03-03", "2025-03-04T04:00:00Z", 4, None, 0.5]


def test_a_notebook_sees_later_runs_unless_it_is_pinned(tmp_path, engine):
    lake = worked.build(tmp_path / "lake", {ONEIL: [Day(0)], "other": [Day(0)]})
    live = egolake.open(tmp_path / "lake", engine=engine)
    pinned = live.pinned()
    before = lake.version("participant_days")
    query = "SELECT participant_id FROM days_without_contact ORDER BY 1"
    assert rows(live.sql(query)) == [(ONEIL,), ("other",)]
    lake.replace("participant_days", [ONEIL], pd.DataFrame())
    assert rows(live.sql(query)) == [("other",)]
    assert rows(pinned.sql(query)) == [(ONEIL,), ("other",)]
    if engine == "local":
        return
    both = live.sql(
        f"SELECT 'é😀', participant_days.participant_id, now.day "
        f"FROM Participant_Days VERSION AS OF {before} "
        "LEFT JOIN participant_days now USING (participant_id) ORDER BY 2"
    )
    assert rows(both) == [("é😀", ONEIL, None), ("é😀", "other", "2025-03-03")]
    history = live.sql("describe history participant_days limit 2;")
    assert list(history["version"]) == [before + 1, before]


def test_an_earlier_version_of_participants_has_the_studys_columns(spark, worked_lake):
    cohort = Cohort(worked_lake)
    query = "SELECT max(p.age) FROM participants FOR VERSION AS OF {} p"
    assert rows(cohort.sql(query.format(worked_lake.version("participants")))) == [(71,)]
    assert rows(cohort.sql(query.format(0))) == [(None,)]


def test_describe_gives_each_columns_meaning(spark, worked_lake):
    cohort = Cohort(worked_lake)
    for name in ("interactions", "contacts", "participants"):
        described = cohort.sql(f"DESCRIBE {name}").set_index("col_name")["comment"]
        assert described["participant_id"].startswith("The wearer")


def test_a_runs_seconds_are_numbers_in_json(capsys, small_study):
    query = "SELECT step_seconds, step_units FROM runs ORDER BY started_at"
    assert main(["sql", query, "--lake", str(small_study[1].root), "--format", "json"]) == 0
    first = json.loads(capsys.readouterr().out)[0]
    assert first["step_units"]["ingest"] == 2
    assert isinstance(first["step_seconds"]["ingest"], float)


def test_a_csv_from_a_european_spreadsheet_is_joined(capsys, worked_lake, tmp_path):
    diary = tmp_path / "diary.csv"
    diary.write_bytes(
        "\ufeffParticipant ID;Mood (0-10);Asked at;Day;Code\r\n"
        "7;6,5;13.03.2025 13:00;13.03.2025;01\r\n"
        "nobody;;14.03.2025 09:30;14.03.2025;2\r\n".encode()
    )
    query = (
        "SELECT participant_id, mood_0_10 * 2 AS mood, asked_at, code, "
        "social_minutes FROM diary JOIN participant_days USING (participant_id, day)"
    )
    _, out, _ = run_sql(capsys, worked_lake, query, "--with", f"diary={diary}", "--format", "csv")
    assert out.splitlines()[1:] == ["007,13.0,2025-03-13T13:00:00,01,60.0"]


def test_a_small_study_takes_few_tasks_with_a_clusters_settings(spark, worked_lake):
    context = spark.sparkContext
    usual = spark.newSession()
    usual.conf.set("spark.sql.shuffle.partitions", "200")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(spark), "newSession", lambda _: usual)
        context.setJobGroup("counted", "")
        Cohort(worked_lake, engine="spark").table("social_patterns")
        context.setLocalProperty("spark.jobGroup.id", None)
    tracker = context.statusTracker()
    jobs = [tracker.getJobInfo(job) for job in tracker.getJobIdsForGroup("counted")]
    assert 0 < sum(tracker.getStageInfo(s).numTasks for job in jobs for s in job.stageIds) < 50
