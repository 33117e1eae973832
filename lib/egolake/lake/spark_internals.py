"""Every use of Spark's private API, each with the reason why no public way serves.

pyspark is pinned to one version. Check this file when that changes.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.errors import ParseException, PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from egolake.core.errors import EgolakeError
from egolake.lake.jars import find_java


def running_context() -> SparkContext | None:
    """`getOrCreate` cannot ask without starting one, and the nightly job has no SQL session."""
    return SparkContext._active_spark_context


def connect_to_java(launch_conf: SparkConf, verbose: bool) -> None:
    """Joins spark-submit's JVM, or launches one.

    Until then `SparkConf` does not show what spark-submit was given, and the public way to connect
    also starts the context. Nor can that way keep the JVM's output off the terminal.
    """
    if "PYSPARK_GATEWAY_PORT" in os.environ or SparkContext._gateway:
        SparkContext._ensure_initialized()
        return
    find_java()
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with TemporaryFile("w+") as log:
        output = sys.__stderr__ if verbose else log
        try:
            gateway = launch_gateway(launch_conf, {"stdout": output, "stderr": output})
        except PySparkRuntimeError:
            log.seek(0)
            cause = " ".join(log.read().split()[:40])
            raise EgolakeError(f"Spark needs Java 17 or 21, and did not start: {cause}") from None
    SparkContext._ensure_initialized(gateway=gateway)


def silence_java() -> None:
    """`setLogLevel` comes after start-up has been logged; `spark.log.level` announces itself."""
    jvm: Any = SparkContext._jvm
    utils = getattr(getattr(jvm.org.apache.spark.util, "Utils$"), "MODULE$")
    utils.initializeLogIfNecessary(False, True)  # Spark would otherwise reset the level later.
    utils.setLogLevel(jvm.org.apache.logging.log4j.Level.OFF)


def load_jars(context: SparkContext, jars: Sequence[Path], on_executors: bool) -> None:
    """Under spark-submit the JVM is running before our code, so `spark.jars` comes too late.

    So does `ADD JAR`: it needs a session, which looks for Delta's classes as it is made.
    """
    running: Any = context
    loader = running._jvm.java.lang.Thread.currentThread().getContextClassLoader()
    for jar in jars:
        loader.addURL(running._jvm.java.net.URL(jar.as_uri()))
        if on_executors:
            running._jsc.addJar(jar.as_uri())


@dataclass(frozen=True)
class TimeTravel:
    """`table VERSION AS OF 3`, or the like, and where it stands in a statement."""

    table: str
    clause: str
    start: int
    end: int
    has_alias: bool


@dataclass(frozen=True)
class Statement:
    """What Spark's parser finds in one SQL statement."""

    kind: str
    """`Query`, or Spark's name for the command, such as `DescribeRelation`."""
    tables: set[str]
    """The tables and views that it names, in lower case."""
    time_travels: list[TimeTravel]


def parse(spark: SparkSession, sql: str) -> Statement:
    """Publicly, SQL is parsed only as it runs, when its tables must already exist."""
    parser = spark._jsparkSession.sessionState().sqlParser()
    plan = parser.parsePlan(sql)
    tables, time_travels = set(), []
    for parent, kind, node in _nodes(plan):
        if kind in ("UnresolvedRelation", "UnresolvedTable", "UnresolvedTableOrView"):
            tables.add(_name(node))
        elif kind == "RelationTimeTravel":
            start, _ = _span(node.relation())
            clause_start, end = _span(node)
            table, clause = _name(node.relation()), sql[clause_start:end]
            time_travels.append(TimeTravel(table, clause, start, end, parent == "SubqueryAlias"))
    try:
        # The grammar lets only a query follow these words, so no list of commands is needed.
        is_query = parser.parsePlan(f"DESCRIBE QUERY {sql}").nodeName() == "DescribeQueryCommand"
    except ParseException:
        is_query = False
    return Statement("Query" if is_query else plan.nodeName(), tables, time_travels)


def _nodes(plan: Any, parent: str = "") -> Iterator[tuple[str, str, Any]]:
    """Every node of a parsed plan, with its subqueries and common table expressions."""
    kind = plan.nodeName()
    yield parent, kind, plan
    for children in (plan.children(), plan.innerChildren()):
        for position in range(children.size()):
            yield from _nodes(children.apply(position), kind)


def _name(node: Any) -> str:
    return node.multipartIdentifier().mkString(".").casefold()


def _span(node: Any) -> tuple[int, int]:
    return node.origin().startIndex().get(), node.origin().stopIndex().get() + 1
