"""The Spark session: Delta loaded, quiet, and on loopback unless it is on a cluster."""

import logging
import os
import sys
from tempfile import TemporaryFile
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.jars import find_java, jars
from egolake.lake.store import Lake

DEFAULTS = {
    "spark.app.name": "egolake",
    "spark.master": "local[*]",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    # A window of scene features is about 100 kB, so the usual 4,096 rows would exhaust the heap.
    "spark.sql.parquet.columnarReaderBatchSize": "256",
    "spark.ui.showConsoleProgress": "false",
}


def context() -> SparkContext:
    """The running context, or a new one. What was given to spark-submit wins over our defaults."""
    if SparkContext._active_spark_context:
        return SparkContext._active_spark_context
    verbose = logging.getLogger("egolake").isEnabledFor(logging.DEBUG)
    if "PYSPARK_GATEWAY_PORT" in os.environ or SparkContext._gateway:
        SparkContext._ensure_initialized()
    else:
        _launch_jvm(verbose)
    conf = SparkConf()
    defaults = DEFAULTS | _s3_endpoint()
    if is_local(conf):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults |= _local_defaults()
    for name, value in defaults.items():
        conf.setIfMissing(name, value)
    if not verbose:
        _silence()
    return SparkContext(conf=conf)


def session(lake: Lake | None = None) -> SparkSession:
    """Spark SQL that reads Delta tables, on object storage too if the lake is there."""
    needed = jars(s3=lake is not None and is_remote(lake.root))
    running: Any = context()
    # Under spark-submit the JVM is already running, so `spark.jars` would come too late.
    loader = running._jvm.java.lang.Thread.currentThread().getContextClassLoader()
    for jar in needed:
        loader.addURL(running._jvm.java.net.URL(jar.as_uri()))
        if not is_local(running.getConf()):
            running._jsc.addJar(jar.as_uri())
    return SparkSession.builder.getOrCreate()


def is_local(conf: SparkConf) -> bool:
    return conf.get("spark.master", "local").partition("[")[0] == "local"


def _launch_jvm(verbose: bool) -> None:
    find_java()
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    conf = SparkConf(loadDefaults=False).set("spark.driver.memory", "2g")
    # Local jobs are short and the heavy work is in Python, so the optimising compiler only costs.
    conf.set("spark.driver.defaultJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    with TemporaryFile("w+") as log:
        output = sys.__stderr__ if verbose else log
        try:
            gateway = launch_gateway(conf, {"stdout": output, "stderr": output})
        except PySparkRuntimeError:
            log.seek(0)
            cause = " ".join(log.read().split()[:40])
            raise EgolakeError(f"Spark needs Java 17 or 21, and did not start: {cause}") from None
    SparkContext._ensure_initialized(gateway=gateway)


def _silence() -> None:
    jvm: Any = SparkContext._jvm
    utils = getattr(getattr(jvm.org.apache.spark.util, "Utils$"), "MODULE$")
    utils.initializeLogIfNecessary(False, True)  # Spark would otherwise reset the level later.
    utils.setLogLevel(jvm.org.apache.logging.log4j.Level.OFF)
    logging.getLogger("SQLQueryContextLogger").disabled = True


def _local_defaults() -> dict[str, str]:
    cores = str(os.cpu_count() or 1)
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        # The web UI ignores the bind address.
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": cores,
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": cores,
        "spark.databricks.delta.snapshotPartitions": "1",
    }


def _s3_endpoint() -> dict[str, str]:
    """Hadoop reads the usual AWS variables for keys, but not the one for another server."""
    if not (endpoint := os.environ.get("AWS_ENDPOINT_URL")):
        return {}
    return {
        "spark.hadoop.fs.s3a.endpoint": endpoint,
        "spark.hadoop.fs.s3a.endpoint.region": os.environ.get("AWS_REGION", "us-east-1"),
        "spark.hadoop.fs.s3a.path.style.access": "true",
        "spark.hadoop.fs.s3a.aws.credentials.provider": (
            "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider"
        ),
    }
