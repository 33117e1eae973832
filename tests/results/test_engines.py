"""DuckDB must give what Spark gives: the same rows, column names and types, or no answer."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pytest
from results import worked
from results.cookbook import FILES, QUERIES, with_its_files
from results.worked import Day, rows

from egolake.core.errors import EgolakeError
from egolake.results.catalog import inputs_first
from egolake.results.cohort import Cohort
from egolake.results.engines import local
from egolake.results.views import views

TIMES = [
    datetime(1969, 12, 31, 23, 59, 58, 500000),
    datetime(2024, 2, 29, 0, 0),
    datetime(2024, 12, 30, 13, 5, 7),
    datetime(2025, 3, 2, 23, 59, 59),
]
# Negative numbers, ties, halves, NULL in every column, and a group (z) with nothing but NULLs.
AWKWARD = pa.table(
    {
        "id": pa.array(range(8), pa.int32()),
        "g": ["x", "x", "x", "y", "y", None, None, "z"],
        "i": pa.array([-7, 0, 7, 7, None, 2, -2, None], pa.int32()),
        "l": [3, -3, 2**40, None, 5, 1, 1, None],
        "d": [1.005, -2.5, 2.675, 0.5, None, -0.04, 1e17, None],
        "s": ["Zoe", "ana", " é😀\xa0", "", None, "12", "12\n", None],
        "b": [True, False, None, True, True, False, False, None],
        "dt": [*(time.date() for time in TIMES), None, date(2021, 1, 3), date(2025, 3, 3), None],
        "ts": pa.array([*TIMES, None, *TIMES[:2], None], pa.timestamp("us", "UTC")),
        "ntz": pa.array([None, *TIMES, *TIMES[:2], None], pa.timestamp("us")),
    }
)
OTHER = pa.table({"w": [1.5, 2.5, None, 4.5], "i": [7, 7, None, 99], "g": ["x", "y", None, "q"]})

SCALARS = """
    i + 1; i - l; i * d; -i; -d; i / 2; l / 0.5e0; d / 0.1; i % 4; l % -2; i DIV 2; pmod(i, 4)
    try_divide(d, i); try_divide(i, 0); abs(i); abs(d); floor(d); ceil(d); floor(i); sqrt(abs(d))
    exp(i); ln(d); pow(d, 2); power(2, i); 0.50; 0.05; -1.5; 3000000000; -2147483648; 2D; 5L; NULL
    round(d); round(d, 1); round(d, 2); round(i, 1); round(i / 8, 2)
    string(i); string(b); string(dt)
    int(b); bigint(d); double(i); CAST(i / 2 AS INT); CAST('12' AS INT)
    try_cast('-1.5' AS DOUBLE)
    i::bigint; date(ts); timestamp(dt); CAST(ts AS TIMESTAMP_NTZ); DATE '2025-03-03'
    TIMESTAMP '2025-03-03 10:00'; TIMESTAMP_NTZ '1970-01-01'; to_date(ts); current_date() > dt
    i = 7; i <> l; i < 0.5; d >= 0.5; s < 'a'; i <=> l; i IS DISTINCT FROM 7; dt < ts; ts = ntz
    dt = '2024-02-29'; dt >= '2024-02-29 10:00'; ts > '2024-02-29'; i BETWEEN 0 AND 7.5
    i NOT BETWEEN l AND NULL; i IN (7, NULL); s NOT IN ('ana', ''); dt IN ('2024-02-29')
    (g, i) IN (('x', 7), ('y', 1)); b IS TRUE; b IS NOT FALSE; i IS NOT NULL; i = 7 IS NULL
    NOT b AND i > 0 OR l = 1; NOT i = 7; s LIKE '_é_%'; s NOT LIKE '%2'; s RLIKE '^[0-9]+$'
    length(s); trim(s); upper(g); lower('AB'); replace(s, 'a', ''); replace(s, '', 'x'); s || g
    concat(g, '-', s); substr(s, 2, 2); substring(s, 3); startswith(s, ''); endswith(s, 'a')
    contains(s, 'é'); coalesce(i, l, 0); coalesce(d, 0.5); nvl(s, g); ifnull(i, d); nullif(i, 7L)
    greatest(i, d); least(i, l, NULL); if(b, i, d); if(b, NULL, s); "text"
    CASE WHEN b THEN 1 WHEN i > 0 THEN l END; CASE g WHEN 'x' THEN 1 WHEN NULL THEN 2 ELSE 3 END
    dt + 1; dt - i; date_add(dt, i); date_sub(dt, 1); datediff(dt, ts); unix_date(dt); year(dt)
    month(ts); day(ntz); weekday(dt); dayofweek(dt); weekofyear(dt); hour(ts); minute(ntz)
    second(ts); unix_seconds(ts); unix_micros(ts); timestamp_seconds(i); timestamp_micros(l)
    trunc(dt, 'week'); trunc(dt, 'MONTH'); trunc(dt, 'year'); date_trunc('hour', ts)
    date_trunc('week', dt); date_trunc('second', ts); date_trunc('day', ntz)
    ts - INTERVAL 90 MINUTES
    ntz + INTERVAL 1 DAY; timestampadd(MINUTE, i, ntz); sequence(i, 2); margin_95(d, i)
    diversity_of(abs(i), 1); (SELECT max(w) FROM other o WHERE o.i = t.i)
    EXISTS (SELECT 1 FROM other o WHERE o.g = t.g)
    row_number() OVER (ORDER BY i, id); rank() OVER (ORDER BY i DESC); ntile(3) OVER (ORDER BY id)
    dense_rank() OVER (PARTITION BY g ORDER BY s NULLS LAST); lag(i) OVER (ORDER BY id)
    lead(l, 2, 0) OVER (ORDER BY id); sum(i) OVER (ORDER BY i); count_if(b) OVER (PARTITION BY g)
    avg(i) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING); median(i) OVER ()
    max(i) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING)
"""
AGGREGATES = """
    count(*); count(i); count(DISTINCT i); count_if(b); sum(i); sum(l); sum(d); sum(DISTINCT l)
    avg(i); mean(d); median(i); percentile(i, 0.25); stddev(i); stddev_samp(l); stddev_pop(i)
    variance(i); covar_samp(i, id); min(s); max(s); min(ts); max(b); bool_or(b); bool_and(b)
    max_by(b, id); min_by(s, id); max_by(id, struct(i, id)); min_by(id, struct(i, id))
    sum(i) FILTER (WHERE b); count(*) FILTER (WHERE i > 0); sum(i) / count(i)
"""


def listed(expressions):
    each = [part.strip() for line in expressions.strip().splitlines() for part in line.split(";")]
    return ", ".join(f"{expression} AS `{expression}`" for expression in each)


TRANSLATED = {
    "scalars": f"SELECT id, {listed(SCALARS)} FROM t ORDER BY id",
    "aggregates": f"SELECT g, {listed(AGGREGATES)} FROM t GROUP BY g ORDER BY g",
    "no rows": f"SELECT {listed(AGGREGATES)}, corr(i, id) FROM t WHERE id < 0",
    "names": (
        "SELECT G, T.b, count(*), COUNT(DISTINCT I), Sum(t.i), avg(i + 1), median(i), min(s), "
        "max(dt), stddev(i), count_if(b), bool_or(b), bool_and(b), round(avg(d), 2), 1, 'a', "
        "round(sum(d)), sum(i) / 60, abs(min(i)) * 2 - 1, coalesce(max(l), 0), max(year(dt)), "
        "max(month(dt)), max(hour(ts)), max(length(s)), max(i % 2), (g) FROM t "
        "GROUP BY ALL ORDER BY 1 DESC, b NULLS LAST"
    ),
    "in": (
        "SELECT id FROM t WHERE i IN (SELECT i FROM other) AND g NOT IN (SELECT lower('Y')) "
        "UNION ALL SELECT id FROM t WHERE i NOT IN (SELECT i FROM other) ORDER BY id"
    ),
    # Spark fails on this beside DISTINCT aggregates.
    "listagg": (
        "SELECT g, listagg(s, '-') WITHIN GROUP (ORDER BY id DESC) AS x FROM t "
        "GROUP BY g ORDER BY g"
    ),
    "correlation": "SELECT corr(i, id) FROM t",
    "using": "SELECT * FROM t JOIN other USING (i, G) ORDER BY id",
    "outer joins": (
        "SELECT *, t.i, o.i FROM t FULL JOIN other o USING (i) RIGHT JOIN (SELECT w FROM other) "
        "USING (w) ORDER BY w, id"
    ),
    "semi and anti joins": (
        "SELECT * FROM t LEFT SEMI JOIN other USING (g) LEFT ANTI JOIN other o ON o.i = t.i "
        "ORDER BY id"
    ),
    "comma": "SELECT o.*, id FROM t, other o WHERE t.i = o.i ORDER BY id, w LIMIT 3 OFFSET 1",
    "alias or input": "SELECT -i AS i, count(*) AS n FROM t GROUP BY i HAVING n < 2 ORDER BY i",
    "by alias": "SELECT i % 2 AS odd FROM t GROUP BY odd HAVING max(id) > 0 ORDER BY -odd",
    "union": (
        "WITH t AS (SELECT i, g FROM t) SELECT DISTINCT * FROM t UNION ALL "
        "(SELECT w, NULL FROM other) UNION SELECT 7, 'x' ORDER BY i DESC, 2"
    ),
    "lateral views": (
        "SELECT id, e.k, name, x FROM t LATERAL VIEW explode(sequence(i, 1)) e AS k "
        "LATERAL VIEW stack(2, 'i', double(i), 'd', d) AS name, x ORDER BY id, k, name"
    ),
    "stored types": "SELECT *, attributes['arm'] AS a FROM participants ORDER BY participant_id",
    "empty table": "SELECT * FROM faces",
    "values": "SELECT :a AS a, :b AS b, :c AS c, :d AS d, :e AS e, :f AS f",
}
VALUES = {"a": "it's \\", "b": 2**40, "c": 0.1, "d": date(2025, 3, 3), "e": True, "f": None}


def assert_same(ours, sparks, is_sorted):
    def plain(table):
        found = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
        return found if is_sorted else sorted(found, key=sort_key)

    def sort_key(row):
        return [f"{cell:.6f}" if isinstance(cell, float) else str(cell) for cell in row]

    def is_equal(a, b):
        # The order in which numbers are added changes the last digits, on Spark alone too.
        if isinstance(a, float) and isinstance(b, float):
            return str(a) == str(b) or (a != b and math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-12))
        return a == b

    def types(table):
        return [
            (field.name, str(field.type).replace("element", "item").replace(" not null", ""))
            for field in table.schema
        ]

    assert types(ours) == types(sparks)
    assert len(ours) == len(sparks)
    differences = [
        (name, a, b)
        for pair in zip(plain(ours), plain(sparks), strict=True)
        for name, a, b in zip(ours.column_names, *pair, strict=True)
        if not is_equal(a, b)
    ]
    assert differences == []


@pytest.fixture(scope="module")
def with_files(cohort, tmp_path_factory):
    every_file = " ".join(f"FROM {name} " for name in FILES)
    return with_its_files(cohort, every_file, tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="module")
def spark_cohort(spark, with_files):
    """Spark computes each large table and view once, and later queries read its result."""
    cohort = replace(with_files, engine="spark")
    for name in ("moments", "activities", "answers", "people"):
        keep_result(cohort, name)
    return cohort


def keep_result(cohort, name):
    cohort.spark_sql(f"FROM {name}").localCheckpoint().createOrReplaceTempView(name)


def test_the_deepest_view_is_the_same_in_one_plan(spark, cohort):
    query = "SELECT * FROM group_differences"
    assert_same(cohort.arrow(query), replace(cohort, engine="spark").arrow(query), is_sorted=False)


@pytest.mark.parametrize("name", list(inputs_first(views())))
def test_a_view_is_the_same(cohort, spark_cohort, name):
    query = f"SELECT * FROM {name}"
    ours = cohort.arrow(query)
    assert len(ours), "worked.py gives this view no rows to compare"
    keep_result(spark_cohort, name)
    assert_same(ours, spark_cohort.arrow(query), is_sorted=False)


@pytest.mark.parametrize("question", QUERIES)
def test_a_cookbook_query_is_the_same(with_files, spark_cohort, question):
    ours, sparks = (each.arrow(QUERIES[question]) for each in (with_files, spark_cohort))
    assert_same(ours, sparks, is_sorted=True)


def test_the_minutes_before_prompts_are_the_same(cohort, spark_cohort, tmp_path):
    (file := tmp_path / "prompts.csv").write_text(
        "participant_id,at\nweekender,2025-03-07 09:35\n007,2025-03-03 12:41\n007,2025-03-03 23:00"
    )
    pd.testing.assert_frame_equal(cohort.before_prompts(file), spark_cohort.before_prompts(file))


@pytest.fixture(scope="module")
def awkward(cohort):
    return replace(cohort, joined={"t": AWKWARD, "other": OTHER})


@pytest.fixture(scope="module")
def awkward_on_spark(spark, awkward):
    return replace(awkward, engine="spark")


@pytest.mark.parametrize("name", TRANSLATED)
def test_a_construct_is_the_same(awkward, awkward_on_spark, name):
    ours, sparks = (c.arrow(TRANSLATED[name], **VALUES) for c in (awkward, awkward_on_spark))
    assert_same(ours, sparks, is_sorted=True)


def test_every_translated_function_is_compared():
    from egolake.results.engines.translation import functions

    known = {*functions._SCALARS, *functions._GENERIC, *functions.CASTS, *functions.AGGREGATES}
    compared = " ".join([*TRANSLATED.values(), *(view.sql for view in views().values())])
    names = {name for name in known | functions.ONLY_IN_WINDOWS if name.isidentifier()}
    assert {name for name in names if f"{name}(" not in compared} == {"div", "negative"}


@pytest.mark.parametrize(
    "query",
    [
        "SELECT i * 1.5 AS x FROM t",
        "SELECT avg(0.5) AS x FROM t",
        "SELECT if(b, 1.0, 0) AS x FROM t",
        "SELECT round(d, -1) AS x FROM t",
        "SELECT string(d) AS x FROM t",
        "SELECT s = 12 AS x FROM t",
        "SELECT dt - dt AS x FROM t",
        "SELECT dt = '2024-2-29' AS x FROM t",
        "SELECT upper('ß') AS x",
        "SELECT s RLIKE '^.$' AS x FROM t",
        "SELECT try_cast('1d' AS DOUBLE) AS x",
        "SELECT 1 / i AS x FROM t",
        "SELECT 'a\\n' AS x",
        "SELECT 'O''Neil' AS x",
        "SELECT i > 0 FROM t",
        "SELECT i IN (SELECT i FROM other) AS x FROM t",
        "SELECT first(i) AS x FROM t",
        "SELECT lag(i) IGNORE NULLS OVER (ORDER BY id) AS x FROM t",
        "SELECT i + 1 AS j, j * 2 AS k FROM t",
        "SELECT sum(i) AS i FROM t GROUP BY g HAVING i > 0",
        "SELECT g, count(*) AS n FROM t GROUP BY ROLLUP (g)",
        "SELECT g, count(*) AS n FROM t GROUP BY g WITH CUBE",
        "SELECT * EXCEPT (i) FROM t",
        "SELECT * FROM t NATURAL JOIN other",
        "SELECT * FROM t TABLESAMPLE (50 PERCENT)",
        "SELECT * FROM t ORDER BY ALL",
        "SELECT * FROM t SORT BY i",
        "SELECT i FROM t INTERSECT SELECT i FROM other",
        "SELECT * FROM interactions VERSION AS OF 1",
        "SELECT * FROM read_csv('participants.csv')",
        "DESCRIBE interactions",
        "DELETE FROM interactions",
    ],
)
def test_what_is_not_known_to_be_the_same_is_left_to_spark(awkward, query):
    with pytest.raises(EgolakeError, match="needs Spark"):
        awkward.sql(query)


def test_egolake_chooses_spark_when_it_has_to(spark, worked_lake, monkeypatch):
    cohort = Cohort(worked_lake)
    assert rows(cohort.sql("SELECT upper('ß'), 3 * 0.5")) == [("SS", 1.5)]
    monkeypatch.setattr(local, "MAX_ROWS", 7)
    with pytest.raises(EgolakeError, match="as large as participants"):
        replace(cohort, engine="local").sql("SELECT count(*) FROM participants")
    assert rows(cohort.sql("SELECT count(*) FROM participants")) == [(8,)]


def test_any_participants_id_is_read_from_its_folders_name(tmp_path):
    ids = ["a+b c", "NULL", "x=1", "50%25", "[ab]*?", "年"]
    lake = worked.build(tmp_path / "a=b's lake", {each: [Day(0, hours=0.1)] for each in ids}, {})
    cohort = Cohort(lake, engine="local")
    for table in ("participant_days", "moments"):
        assert list(cohort.table(table)["participant_id"].unique()) == sorted(ids)
    first = cohort.sql("SELECT min(taken_at) AS t FROM moments WHERE participant_id = :p", p=ids[0])
    assert first["t"][0] == pd.Timestamp(datetime(2025, 3, 3, 7, tzinfo=UTC))
