"""The `runs` table: one row a night, also for a night that failed or was killed."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

import pandas as pd

from egolake.lake.documents import write_document
from egolake.lake.store import Lake
from egolake.nightly.summary import Summary


@contextmanager
def recorded(lake: Lake, summary: Summary) -> Iterator[None]:
    marker = lake.root / "running.json"
    if marker.exists():
        _add(lake, json.loads(marker.read_text()), None, "killed", Summary())
    run = {"run_id": uuid4().hex, "started_at": datetime.now(UTC).isoformat()}
    write_document(marker, json.dumps(run))
    outcome = "failed"
    try:
        yield
        if not summary.mostly_failed:
            outcome = "succeeded" if summary.step_units else "unchanged"
    finally:
        _add(lake, run, datetime.now(UTC), outcome, summary)
        marker.unlink()


def last_versions(lake: Lake) -> dict[str, str]:
    """The versions behind the last run that finished."""
    runs = lake.read("runs", columns=["started_at", "outcome", "versions"])
    finished = runs[runs.outcome.isin(["succeeded", "unchanged"])].sort_values("started_at")
    return finished.versions.iloc[-1] if len(finished) else {}


def _add(
    lake: Lake, run: dict[str, Any], ended_at: datetime | None, outcome: str, summary: Summary
) -> None:
    row = {
        "run_id": run["run_id"],
        "started_at": datetime.fromisoformat(run["started_at"]),
        "ended_at": ended_at,
        "outcome": outcome,
    }
    if ended_at:  # What a killed run had done is not known.
        row |= {
            "participants": len(summary.participants),
            "days": len(summary.days),
            "photos": summary.photos,
            "failed_files": len(summary.failures),
            "step_units": {step: str(units) for step, units in summary.step_units.items()},
            "step_seconds": {step: f"{took:.1f}" for step, took in summary.step_seconds.items()},
            "versions": summary.versions,
        }
    lake.add("runs", pd.DataFrame([row]))
