"""The `runs` table: one row for each run, including those that failed or were killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.commits import committing_for
from egolake.lake.failures import plain_failures
from egolake.lake.state import read_state, update_state
from egolake.lake.store import Lake
from egolake.nightly.checks.losses import accept_losses, find_losses
from egolake.nightly.settings import Settings
from egolake.nightly.summary import Summary

SUCCESSFUL = ("succeeded", "unchanged")
KILLED = "It was killed, or its machine went down."
MAX_REASON_LENGTH = 2000


@contextmanager
def recording_run(lake: Lake, summary: Summary, settings: Settings) -> Iterator[None]:
    """Adds the row of the run in the block however it ends, and that of one that was killed."""
    if find_losses(lake, ["runs"]):
        accept_losses(lake, ["runs"])
        summary.notes.append("The `runs` table has lost rows. Only a backup can restore them.")
    if killed := read_state(lake.root).running:
        _add(lake, killed | {"outcome": "killed", "reason": KILLED})
    run = {
        "run_id": summary.run_id,
        "started_at": datetime.now(UTC).isoformat(),
        "settings": settings.model_dump_json(),
    }
    update_state(lake.root, running=run)
    with committing_for(summary.run_id):
        try:
            with plain_failures():
                yield
        except BaseException as error:
            summary.error = error_message(error)
            raise
        finally:
            ended = {"ended_at": datetime.now(UTC), "table_versions": _table_versions(lake)}
            _add(lake, run | summary.counts() | ended)
            update_state(lake.root, running=None)


def error_message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted."
    if isinstance(error, EgolakeError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"[:MAX_REASON_LENGTH]


def past_runs(lake: Lake) -> pd.DataFrame:
    """Oldest first."""
    runs = lake.read_intact("runs").drop(columns=["participant_id", "settings"])
    return runs.sort_values("started_at")


def last_versions(lake: Lake) -> dict[str, str]:
    """The versions of egolake and of the models in the last run that succeeded."""
    runs = past_runs(lake)
    finished = runs[runs.outcome.isin(SUCCESSFUL)]
    return finished.versions.iloc[-1] if len(finished) else {}


def _table_versions(lake: Lake) -> dict[str, int]:
    tables = (lake.table(name) for name in lake.contracts() if name != "runs")
    return {table.contract.name: table.version() for table in tables if table.exists()}


def _add(lake: Lake, run: dict[str, Any]) -> None:
    row = {
        name: {key: str(item) for key, item in value.items()} if isinstance(value, dict) else value
        for name, value in run.items()
    }
    lake.add(
        "runs", pd.DataFrame([row | {"started_at": datetime.fromisoformat(run["started_at"])}])
    )
