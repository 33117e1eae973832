"""Runs read-only queries on Spark."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from egolake.core.errors import EgolakeError
from egolake.lake.spark import session
from egolake.lake.spark_internals import Statement, parse
from egolake.results.catalog import STORED_PARTICIPANTS, comments, participants
from egolake.results.engines.sources import SUMMARIES, Sources
from egolake.results.sql_text import identifier
from egolake.results.views import View

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",
    # Named values are then bound in the plan. Delta's parser drops those put into the text.
    "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",
    # Rows from Arrow would otherwise be copied into every plan that uses them.
    "spark.sql.execution.arrow.localRelationThreshold": str(2**16),
    "spark.sql.execution.arrow.maxRecordsPerBatch": str(2**18),
    # There is a small file for each participant, and Spark would give every 32 a task.
    "spark.sql.files.openCostInBytes": str(2**16),
    # These let a query reuse the partitioning of the cached tables.
    "spark.sql.requireAllClusterKeysForCoPartition": "false",
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "false",
    # The tables in memory are small, and compressing them takes longer than most queries.
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    # A median per participant would otherwise fall back to sorting from 128 participants on.
    "spark.sql.objectHashAggregate.sortBased.fallbackThreshold": str(2**14),
}
_BEHIND_OTHER_VIEWS = {"file_flow", "time_of_day", "contact_rates", "group_members"}
_KEPT_IN_MEMORY = {*SUMMARIES, *_BEHIND_OTHER_VIEWS} - {"participants"}
_READING = {"Query", "DescribeRelation", "DescribeColumn", "DescribeQueryCommand", "ShowColumns"}
_ABOUT_A_TABLE = re.compile(
    r"\s*DESC(?:RIBE)?\s+(HISTORY|DETAIL)\s+`?(\w+)`?([\s;].*)?", re.I | re.S
)
# A cluster's usual 200 partitions would make thousands of tasks of a few rows each.
_PARTICIPANTS_PER_TASK = 25


class SparkEngine:
    """A private Spark session that defines each table or view when a query first needs it.

    The definitions are those of `egolake catalog`, but stay out of any metastore.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources, self._lake, self._views = sources, sources.lake, sources.views
        self._spark = session(self._lake).newSession()
        for name, value in (_SETTINGS | self._parallelism()).items():
            self._spark.conf.set(name, value)
        for name, rows in sources.joined.items():
            self._from_arrow(rows).createOrReplaceTempView(name)
        self._registered: dict[str, Hashable] = {}

    def arrow(self, query: str, values: Mapping[str, Any]) -> pa.Table:
        with plain_errors():
            return self.frame(query, values).toArrow()

    def frame(self, query: str, values: Mapping[str, Any]) -> DataFrame:
        with plain_errors():
            if about := _ABOUT_A_TABLE.fullmatch(query):
                what, table, rest = about.groups("")
                return self._spark.sql(f"DESCRIBE {what} {self._address(table.casefold())}{rest}")
            statement = parse(self._spark, query)
            if statement.kind not in _READING:
                raise EgolakeError(
                    "Only SELECT and DESCRIBE can run here, so nothing was changed; "
                    "`egolake sql` with no query lists the tables and views."
                )
            self._register_inputs(query, statement)
            return self._spark.sql(self._by_address(query, statement), dict(values))

    def _parallelism(self) -> dict[str, str]:
        wanted = len(self._lake.participants()) // _PARTICIPANTS_PER_TASK + 1
        tasks = str(min(wanted, int(str(self._spark.conf.get("spark.sql.shuffle.partitions")))))
        return {
            "spark.sql.shuffle.partitions": tasks,
            "spark.sql.leafNodeDefaultParallelism": tasks,
        }

    def _by_address(self, query: str, statement: Statement) -> str:
        """A temporary view has no earlier versions, so those are read from the table's folder."""
        for travel in sorted(statement.time_travels, key=lambda travel: -travel.start):
            if travel.table not in {*self._lake.contracts(), *self._views}:
                continue
            source = f"{self._address(travel.table)} {travel.clause}"
            if travel.table == "participants":
                source = f"({participants(self._lake.read('participants'), source).sql})"
            alias = "" if travel.has_alias else f" AS {travel.table}"
            query = f"{query[: travel.start]}{source}{alias}{query[travel.end :]}"
        return query

    def _address(self, table: str) -> str:
        if table not in self._lake.contracts():
            raise EgolakeError(
                f"{table} is not a table, and only tables have versions; "
                "`egolake sql` with no query lists them."
            )
        return f"delta.{identifier(self._lake.uri(table))}"

    def _register_inputs(self, sql: str, statement: Statement, *within: str) -> Hashable:
        """Returns a stamp that changes when any of the inputs does.

        `within` lists the views being defined. There, their names mean common table expressions.
        """
        for name, function in self._sources.functions.items():
            if name in sql.casefold() and name not in self._registered:
                self._spark.sql(function.sql)
                self._registered[name] = None
        known = {*self._lake.contracts(), *self._views} - {*within}
        return tuple(self._register(name, *within) for name in sorted(statement.tables & known))

    def _register(self, name: str, *within: str) -> Hashable:
        if view := self._views.get(name):
            stamp: Any = self._register_inputs(
                view.sql, parse(self._spark, view.sql), *within, name
            )
        else:
            stamp = self._sources.version(name)
        if self._registered.get(name) != stamp:
            rows = self._view(view) if view else self._table(name, stamp)
            if name in _KEPT_IN_MEMORY:
                # Nearly every view groups and joins by participant, and then needs no shuffle.
                rows = rows.repartition("participant_id").persist(StorageLevel.MEMORY_ONLY)
            rows.createOrReplaceTempView(name)
            self._registered[name] = stamp
        return stamp

    def _view(self, view: View) -> DataFrame:
        return _commented(self._spark.sql(view.sql), view.columns)

    def _table(self, name: str, version: int) -> DataFrame:
        if name not in SUMMARIES:
            reader = self._spark.read.format("delta").option("versionAsOf", version)
            return reader.load(self._lake.uri(name))
        stored = self._sources.scan(name, version)
        if name == "participants":
            self._from_arrow(stored).createOrReplaceTempView(STORED_PARTICIPANTS)
            return self._view(participants(stored.to_pandas(maps_as_pydicts="strict")))
        return _commented(self._from_arrow(stored), comments(name))

    def _from_arrow(self, rows: pa.Table) -> DataFrame:
        frame = self._spark.createDataFrame(rows.combine_chunks())
        # Spark would read a timestamp without a time zone as UTC.
        local = [field.name for field in rows.schema if field.type == pa.timestamp("us")]
        casts = {name: frame[identifier(name)].cast("timestamp_ntz") for name in local}
        return frame.withColumns(casts) if casts else frame


def _commented(rows: DataFrame, columns: Mapping[str, str]) -> DataFrame:
    return rows.select(
        *(
            rows[identifier(name)].alias(name, metadata={"comment": comment})
            for name, comment in columns.items()
        )
    )


@contextmanager
def plain_errors() -> Iterator[None]:
    """Spark's cause, without its plan and stack trace."""
    try:
        yield
    except PySparkException as error:
        raise EgolakeError(_cause(str(error))) from None
    except Py4JJavaError as error:
        root = error.java_exception
        while root.getCause():
            root = root.getCause()
        raise EgolakeError(_cause(root.getMessage() or root.toString())) from None


def _cause(message: str) -> str:
    line = message.strip().partition("\n")[0]
    if line.startswith("[TABLE_OR_VIEW_NOT_FOUND]"):
        return line.partition("] ")[2].partition(" cannot be found")[0] + (
            " cannot be found; `egolake sql` with no query lists them."
        )
    # The session's settings are not the user's to change, so the advice to do so goes too.
    noise = r'^\[[A-Z_.0-9]+\] | ?SQLSTATE: \w+;?| If necessary set ".*? this error\.'
    return re.sub(noise, "", line).rstrip(";")
