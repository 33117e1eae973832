"""The lake from a Spark that is not egolake's."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pyspark
import pytest
from pyspark.errors import PySparkException
from results import worked
from results.worked import ONEIL, Day, rows

import egolake
from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.lake.contracts import contracts
from egolake.lake.jars import jars
from egolake.lake.spark import DEFAULTS
from egolake.lake.store import Lake
from egolake.results.catalog import statements
from egolake.results.cohort import Cohort, to_pandas
from egolake.results.views import views

ODD_HEADING = "It's ${HOME};\n-- `odd`"
OWN_VIEW = """\ufeff/*
grain: participant
meaning: The study's own; it rests on ours.
columns:
  hours: Observed hours
  participant_id: The wearer
*/
WITH a_view AS (SELECT * FROM wear_summary)
SELECT participant_id, usable_hours AS hours -- it's all days;
FROM a_view WHERE participant_id <> '--';
"""
NEEDED = """
    participants participant_days wear_periods moments activities answers interactions encounters
    hourly_totals wear_summary time_of_day epochs epoch_moments epoch_answers epoch_people
"""


def add_own_view(lake, name="a_view", text=OWN_VIEW):
    folder = lake.root / "schemas" / "views"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.sql").write_text(text, "utf-8")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    attributes = {ONEIL: {"arm": "walking", "age": "71", "odd": "x"}}
    lake = worked.build(
        tmp_path_factory.mktemp("built") / "lake", {ONEIL: [Day(0)], "other": [Day(0)]}, attributes
    )
    people = lake.read("participants")
    lake.replace(
        "participants", [ONEIL, "other"], people.assign(headings=[{"odd": ODD_HEADING}] * 2)
    )
    add_own_view(lake)
    return lake


@pytest.fixture
def lake(built, tmp_path):
    return Lake.open(shutil.copytree(built.root.path, tmp_path / "it's a lake"))


def printed(capsys, lake, *options):
    assert main(["catalog", "--lake", str(lake.root), *options]) == 0
    return capsys.readouterr().out


def test_only_statements_end_a_line_with_a_semicolon(capsys, lake):
    script = printed(capsys, lake, "--schema", "study")
    *found, rest = re.split(r";[ \t]*\n", script)
    assert ([each.strip() for each in found], rest) == (statements(lake, "study"), "")


def test_a_schema_is_a_plain_name(lake):
    with pytest.raises(EgolakeError, match="cannot name a schema"):
        statements(lake, "a; b")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("contacts", OWN_VIEW, "has the name of another"), ("bare", "SELECT 1", "must open with")],
)
def test_a_faulty_view_of_the_study_is_named(lake, name, text, cause):
    add_own_view(lake, name, text)
    with pytest.raises(EgolakeError, match=cause):
        views(lake)


@pytest.mark.spark
def test_a_plain_spark_sql_shell_knows_everything_by_name(capsys, lake, tmp_path):
    before = {name: lake.version(name) for name in contracts()}
    queries = """
        SHOW TABLES;
        SELECT participant_id, arm, age + 1, n_days, hours, diversity_of(1, 1)
        FROM participants JOIN social_patterns USING (participant_id)
        JOIN egolake.a_view USING (participant_id) WHERE arm IS NOT NULL;
        SELECT 'at first', count(*) FROM participant_days VERSION AS OF 0;
        DESCRIBE interactions;
        DESCRIBE participants;
    """
    (tmp_path / "script.sql").write_text(printed(capsys, lake) + queries, "utf-8")
    settings = {
        name: DEFAULTS[name] for name in ("spark.sql.extensions", "spark.sql.catalog.spark_catalog")
    } | {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        # The tables have a few rows, so generating code for them would take longer than it saves.
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.adaptive.enabled": "false",
    }
    home = Path(pyspark.__file__).parent
    shell = subprocess.run(
        [home / "bin" / "spark-sql", "--jars", ",".join(map(str, jars())), "-f", "script.sql"]
        + [f"--conf={name}={value}" for name, value in settings.items()],
        cwd=tmp_path,
        env=os.environ | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert shell.returncode == 0, shell.stderr[-3000:]
    lines = [[cell.strip() for cell in line.split("\t")] for line in shell.stdout.splitlines()]
    assert {*contracts(), *views(lake)} <= {line[0] for line in lines}
    assert [ONEIL, "walking", "72", "1", "10.0"] in [x[:5] for x in lines]
    assert ["at first", "0"] in lines
    assert ["category", "string", contracts()["interactions"].columns["category"].meaning] in lines
    assert ["odd", "string", "It's ${HOME};"] in lines
    assert {name: lake.version(name) for name in contracts()} == before


@pytest.mark.spark
def test_a_registered_session_agrees_in_any_zone_and_follows_later_nights(
    spark, cohort, tmp_path, lake, monkeypatch
):
    def needed_statements(lake, schema):
        """The shell's test runs them all, and each takes Spark about half a second."""
        unread = {*contracts(), *views()} - set(NEEDED.split())
        created = r"CREATE (?:TABLE IF NOT EXISTS|OR REPLACE VIEW) `(\w+)`"
        return [s for s in statements(lake, schema) if not unread & set(re.findall(created, s))]

    monkeypatch.setattr("egolake.results.catalog.statements", needed_statements)
    full = Lake.open(shutil.copytree(cohort.lake.root.path, tmp_path / "full"))
    add_own_view(full)
    theirs = spark.newSession()
    theirs.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")
    theirs.conf.set("spark.sql.shuffle.partitions", "1")
    # A location of its own keeps Spark's warehouse folder out of the working directory.
    theirs.sql(f"CREATE SCHEMA registered LOCATION '{tmp_path / 'warehouse'}'")
    egolake.register(theirs, full.root, "registered")
    for name in ("time_of_day", "epochs"):
        ours = cohort.arrow(f"FROM {name}")
        found = rows(to_pandas(theirs.table(name).toArrow().cast(ours.schema)))
        assert sorted(found, key=str) == sorted(rows(to_pandas(ours)), key=str) != []
    full.replace("participant_days", ["alone"], pd.DataFrame())
    assert theirs.sql("SELECT hours FROM a_view WHERE participant_id = 'alone'").first() == (0,)
    with pytest.raises(PySparkException, match="shows another lake"):
        egolake.register(theirs, lake.root, "registered")


@pytest.mark.parametrize("engine", ["local", pytest.param("spark", marks=pytest.mark.spark)])
def test_egolakes_own_sql_knows_the_studys_view(lake, engine):
    assert rows(Cohort(lake, engine=engine).table("a_view")) == [(10, ONEIL), (10, "other")]
    assert "a_view" in list(Cohort(lake).tables()["name"])
