"""Read-only Spark SQL over a lake's tables and views."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark import StorageLevel
from pyspark.errors import ParseException, PySparkException
from pyspark.sql import DataFrame

from egolake.core.errors import EgolakeError
from egolake.lake.contracts import contracts
from egolake.lake.parquet import scan_files
from egolake.lake.spark import session
from egolake.lake.store import Lake
from egolake.results.study_columns import study_columns
from egolake.results.views import functions, views

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    # Named values are then bound in the plan. Delta's parser drops those put into the text.
    "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",
    # Rows from Arrow would otherwise be copied into every plan that uses them.
    "spark.sql.execution.arrow.localRelationThreshold": str(2**16),
    "spark.sql.execution.arrow.maxRecordsPerBatch": str(2**18),
    # There is a small file for each participant, and Spark would give every 32 a task.
    "spark.sql.files.openCostInBytes": str(2**16),
    # These let a query use the way in which the tables in memory are partitioned.
    "spark.sql.requireAllClusterKeysForCoPartition": "false",
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "false",
    # The tables in memory are small, and compressing them takes longer than most queries.
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    # A median per participant would otherwise fall back to sorting from 128 participants on.
    "spark.sql.objectHashAggregate.sortBased.fallbackThreshold": str(2**14),
}
# Small, and behind most views. Arrow opens their many files far faster than Spark does.
_SUMMARIES = {"participant_days", "interactions", "encounters", "wear_periods", "lifestyle_days"}
_KEPT_IN_MEMORY = {*_SUMMARIES, "file_flow"}
_DESCRIBING = {"DescribeRelation", "DescribeQueryCommand", "ShowColumns"}
_CALLING_JAVA = ("reflect", "try_reflect", "java_method")


class Queries:
    """A private Spark session that learns each table or view when a query first needs it."""

    def __init__(self, lake: Lake, versions: Mapping[str, int]) -> None:
        self._lake, self._pinned = lake, versions
        self._spark = session(lake).newSession()
        for name, value in _SETTINGS.items():
            self._spark.conf.set(name, value)
        state = self._spark._jsparkSession.sessionState()
        self._parser = state.sqlParser()
        jvm: Any = self._spark._jvm
        for name in _CALLING_JAVA:
            identifier = jvm.org.apache.spark.sql.catalyst.FunctionIdentifier(
                name, jvm.scala.Some("builtin"), jvm.scala.Some("system")
            )
            state.functionRegistry().dropFunction(identifier)
        self._registered: dict[str, Hashable] = {}

    def frame(self, query: str, values: Mapping[str, Any]) -> DataFrame:
        with plain_errors():
            self._refuse_changes(query)
            self._register_inputs(query)
            return self._spark.sql(query, dict(values))

    def _refuse_changes(self, query: str) -> None:
        kinds = [node.nodeName() for node in _nodes(self._parser.parsePlan(query))]
        only_reads = kinds[0] in _DESCRIBING or self._is_query(query)
        if not only_reads or "ScriptTransformation" in kinds:
            raise EgolakeError(
                "Only SELECT and DESCRIBE can run here, so nothing was changed; "
                "`egolake sql` with no query lists the tables and views."
            )

    def _is_query(self, statement: str) -> bool:
        """Spark's grammar lets only a query follow these words, so no list of commands is kept."""
        try:
            plan = self._parser.parsePlan(f"DESCRIBE QUERY {statement}")
        except ParseException:
            return False
        return plan.nodeName() == "DescribeQueryCommand"

    def _register_inputs(self, sql: str) -> Hashable:
        """Returns a stamp that changes when any of the inputs does."""
        for name, function in functions().items():
            if name in sql.casefold() and name not in self._registered:
                self._spark.sql(function.sql)
                self._registered[name] = None
        named = {
            node.multipartIdentifier().mkString(".").casefold()
            for node in _nodes(self._parser.parsePlan(sql))
            if node.nodeName() in ("UnresolvedRelation", "UnresolvedTableOrView")
        }
        return tuple(self._register(name) for name in sorted(named & {*contracts(), *views()}))

    def _register(self, name: str) -> Hashable:
        view = views().get(name)
        stamp: Any = self._register_inputs(view.sql) if view else self._version(name)
        if self._registered.get(name) != stamp:
            rows = self._spark.sql(view.sql) if view else self._table(name, stamp)
            if name in _KEPT_IN_MEMORY:
                # Nearly every view groups and joins by participant, and then needs no shuffle.
                rows = rows.repartition("participant_id").persist(StorageLevel.MEMORY_ONLY)
            rows.createOrReplaceTempView(name)
            self._registered[name] = stamp
        return stamp

    def _version(self, table: str) -> int:
        return self._pinned[table] if table in self._pinned else self._lake.version(table)

    def _table(self, name: str, version: int) -> DataFrame:
        if name in _SUMMARIES:
            rows = scan_files(self._lake.root, name, self._lake.table(name).files(version))
            return self._spark.createDataFrame(rows.combine_chunks())
        if name != "participants":
            reader = self._spark.read.format("delta").option("versionAsOf", version)
            return reader.load(self._lake.uri(name))
        # Its rows decide which columns it has, so they are read before the query is planned.
        stored = self._lake.read(name, version=version)
        rows = contracts()[name].conform(stored)
        for heading, values in study_columns(stored, taken=stored.columns).items():
            rows = rows.append_column(heading, pa.array(values))
        return self._spark.createDataFrame(rows)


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


def _nodes(plan: Any) -> Iterator[Any]:
    """Every node of a parsed plan, with its subqueries and common table expressions."""
    yield plan
    for children in (plan.children(), plan.innerChildren()):
        for position in range(children.size()):
            yield from _nodes(children.apply(position))
