"""Social patterns from wearable-camera photos."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egolake.results.cohort import Cohort

__version__ = "0.1.0"

# These libraries read their switches on import, and would otherwise report usage to their makers.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open(lake: str | os.PathLike[str]) -> "Cohort":
    """The lake's tables and views as DataFrames, for a notebook."""
    from egolake.lake.store import Lake
    from egolake.results.cohort import Cohort

    return Cohort(Lake.open(lake))
