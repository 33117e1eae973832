"""Social patterns from wearable-camera photos."""

import atexit
import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from egolake.results.cohort import Cohort, Engine
    from egolake.training.registry.wrapper import SeriesModel

__version__ = "0.3.0"

# These libraries read their switches on import, and would otherwise report usage to their makers.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open(lake: str | os.PathLike[str], engine: "Engine" = "auto") -> "Cohort":
    """The lake's tables and views as DataFrames. `engine="spark"` runs every query on Spark."""
    from egolake.nightly.migrations import open_to_read
    from egolake.results.cohort import Cohort

    atexit.register((until_exit := ExitStack()).close)
    cohort = Cohort(until_exit.enter_context(open_to_read(lake)), engine=engine)
    cohort.warn_if_stale()
    return cohort


def _load_pyfunc(bundle: str) -> "SeriesModel":
    """What `mlflow.pyfunc.load_model` calls. Saved models name its module, so it never moves."""
    from egolake.nightly import catalogue  # noqa: F401  Registers the saved models' classes.
    from egolake.training.registry.wrapper import SeriesModel

    return SeriesModel(Path(bundle))


def register(spark: "SparkSession", lake: str | os.PathLike[str], schema: str = "egolake") -> None:
    """Makes the lake's tables, views and functions known to your own session, which needs Delta.

    They go into `schema`, which becomes the session's current one.
    """
    from egolake.nightly.migrations import open_lake
    from egolake.results.catalog import statements

    for statement in statements(open_lake(lake), schema):
        spark.sql(statement)
