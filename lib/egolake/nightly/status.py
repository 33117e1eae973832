"""How fresh a lake is, and what the last run did."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake.erasure import undeletable
from egolake.lake.failures import ReadOnly
from egolake.lake.lock import Busy
from egolake.lake.state import read_state
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.nightly.participant_reviews import unreleased_reviews
from egolake.nightly.planning.inputs import Options
from egolake.nightly.previews.planned_work import plan_without_writing
from egolake.nightly.running.history import KILLED, SUCCESSFUL, past_runs
from egolake.nightly.settings import Settings
from egolake.nightly.summary import left_out_sentences, with_numbers


@dataclass
class Status:
    """What `egolake status` reports. The lake is healthy if there are no `problems`."""

    last_run: dict[str, Any] | None = None
    """Its row of `runs`, without the settings."""
    last_success: datetime | None = None
    running_since: datetime | None = None
    participants: int = 0
    latest_day: date | None = None
    waiting: dict[str, int] = field(default_factory=dict)
    """For each step, an upper bound on the number of units that a run would redo now."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is waiting for the study's staff, though nothing is wrong."""

    def describe(self) -> str:
        lines = []
        if run := self.last_run:
            did = ""
            if run.get("photos") is not None:
                did = f": {counted(run['photos'], 'photo')}, {counted(run['days'], 'day')}"
            lines.append(f"Last run: {_shown(run['started_at'])}, {run['outcome']}{did}.")
        if self.last_success:
            lines.append(f"Last success: {_shown(self.last_success)}.")
        if self.running_since:
            lines.append(f"A run has been going since {_shown(self.running_since)}.")
        if self.latest_day:
            wearers = counted(self.participants, "participant")
            lines.append(f"The lake has photos of {wearers}, up to {self.latest_day}.")
        return "\n".join([*lines, *self.notes, *(self.problems or ["Nothing is wrong."])])


def status_of(lake: Lake, settings: Settings, max_age: timedelta) -> Status:
    if not lake.table("runs").exists():
        return Status(
            problems=[f"The table {lake.uri('runs')} is lost; restore it, or run `egolake run`."]
        )
    runs, status = past_runs(lake), Status()
    if len(runs):
        last = with_numbers(runs.tail(1)).convert_dtypes().iloc[0]
        status.last_run = {name: _plain(value) for name, value in last.items()}
    if len(good := runs[runs.outcome.isin(SUCCESSFUL)]):
        status.last_success = good.ended_at.iloc[-1].to_pydatetime()
    if (run := read_state(lake.root).running) and run["run_id"] not in set(runs.run_id):
        started_at = datetime.fromisoformat(run["started_at"])
        if _is_locked(lake):
            status.running_since = started_at
        else:
            killed = {"outcome": "killed", "reason": KILLED}
            status.last_run = {"run_id": run["run_id"], "started_at": started_at, **killed}
    days = [list(done.days) for done in lake.receipts.load().values() if done.days]
    status.participants, status.latest_day = len(days), max(map(max, days), default=None)

    if status.last_run and status.last_run["outcome"] not in SUCCESSFUL:
        status.problems.append(f"The last run failed. {status.last_run['reason'] or ''}".strip())
    if not status.last_success:
        status.problems.append("Stale: no run has succeeded.")
    elif (age := datetime.now(UTC) - status.last_success) > max_age:
        status.problems.append(f"Stale: no run has succeeded for {age / timedelta(hours=1):.0f} h.")
    for blocked in undeletable(lake, lake.withdrawn()):
        status.problems.append(f"An erasure is not complete: {blocked}.")
    if lake.has_run() and not status.running_since:
        _add_waiting(status, lake, settings)
    return status


def _add_waiting(status: Status, lake: Lake, settings: Settings) -> None:
    status.problems += check_freshness(lake).problems
    status.notes += unreleased_reviews(lake)
    try:
        plan, damage = plan_without_writing(lake.photos_root, lake, settings, Options())
    except EgolakeError as error:
        if not any(str(error) in problem for problem in status.problems):
            status.problems.append(str(error))
        return
    status.problems += [*damage, *left_out_sentences(plan.inputs.left_out)]
    work = plan.expected_work()
    status.waiting = {step: len(units) for step, units in work.items()}
    if work:
        whose = counted(len({name for units in work.values() for name, _ in units}), "participant")
        status.problems.append(
            f"Stale: a run would update {whose}, starting at {next(iter(work))}."
        )


def _is_locked(lake: Lake) -> bool:
    try:
        with lake.lock():
            return False
    except (Busy, ReadOnly):  # A reader cannot try the lock, and sees only the last run's age.
        return True


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime()
    return None if pd.isna(value) else getattr(value, "item", lambda: value)()


def _shown(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC"
