"""The Spark session: Delta loaded, quiet, and on loopback unless it is on a cluster."""

import logging
import os
import sys

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from egolake.core.locations import cache_dir, is_remote
from egolake.lake import spark_internals
from egolake.lake.jars import jars
from egolake.lake.store import Lake

DEFAULTS = {
    "spark.app.name": "egolake",
    "spark.master": "local[*]",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    # A window of scene features is about 100 kB, so the usual 4,096 rows would exhaust the heap.
    "spark.sql.parquet.columnarReaderBatchSize": "256",
    # A table's log lists a few files for each participant, and Delta would read it in 50 tasks.
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.showConsoleProgress": "false",
}
_OWN_JVM = {
    "spark.driver.memory": "3g",
    # Local jobs are short and the heavy work is in Python, so the optimising compiler only costs.
    # With that compiler off, Java would limit the code cache to 48 MB, which Spark can fill.
    # The larger stack is a precaution for the deep query plans of some views.
    "spark.driver.defaultJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC -Xss4m"
    ),
}


def context() -> SparkContext:
    """The running context, or a new one. What was given to spark-submit wins over our defaults."""
    if running := spark_internals.running_context():
        return running
    verbose = logging.getLogger("egolake").isEnabledFor(logging.DEBUG)
    spark_internals.connect_to_java(SparkConf(False).setAll(list(_OWN_JVM.items())), verbose)
    # Workers would otherwise run their own python3. `spark.pyspark.python` arrives here too.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf = SparkConf()
    defaults = DEFAULTS | s3_settings() | (_local_defaults() if is_local(conf) else {})
    # Nothing is stored there, but Spark would make the folder in the working directory.
    defaults["spark.sql.warehouse.dir"] = str(cache_dir() / "warehouse")
    for name, value in defaults.items():
        conf.setIfMissing(name, value)
    if not verbose:
        spark_internals.silence_java()
        logging.getLogger("SQLQueryContextLogger").disabled = True
    return SparkContext(conf=conf)


def session(lake: Lake | None = None) -> SparkSession:
    """Spark SQL that reads Delta tables, on object storage too if the lake is there."""
    needed = jars(s3=lake is not None and is_remote(lake.root))
    running = context()
    spark_internals.load_jars(running, needed, on_executors=not is_local(running.getConf()))
    return SparkSession.builder.getOrCreate()


def is_local(conf: SparkConf) -> bool:
    return conf.get("spark.master", "local").partition("[")[0] == "local"


def s3_settings() -> dict[str, str]:
    """Hadoop reads the usual AWS variables for keys, but not those for the region or server."""
    settings = {}
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
        settings = {
            "endpoint": endpoint,
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "aws.credentials.provider": (
                "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider"
            ),
        }
    if region := os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"):
        settings["endpoint.region"] = region
    return {f"spark.hadoop.fs.s3a.{name}": value for name, value in settings.items()}


def _local_defaults() -> dict[str, str]:
    cores = str(os.cpu_count() or 1)
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        # The web UI ignores the bind address.
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": cores,
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": cores,
    }
