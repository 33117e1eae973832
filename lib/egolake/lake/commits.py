"""Commits to a Delta table, which other writers may be changing at the same moment."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from deltalake import CommitProperties, DeltaTable
from deltalake.exceptions import CommitFailedError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.failures import reporting_full_disk
from egolake.lake.spark_paths import open_with_encoded_paths

ATTEMPTS = 12
Outcome = TypeVar("Outcome")
Change = Callable[[DeltaTable, CommitProperties], Outcome]
_run_id: ContextVar[str | None] = ContextVar("run_id", default=None)


@contextmanager
def committing_for(run_id: str) -> Iterator[None]:
    """DESCRIBE HISTORY shows the id as the `userMetadata` of each commit in the block."""
    token = _run_id.set(run_id)
    try:
        yield
    finally:
        _run_id.reset(token)


def commit(folder: UPath, change: Change[Outcome]) -> Outcome:
    """Makes the change again, on the newer table, if another writer's commit came first."""
    metadata = {"userMetadata": run_id} if (run_id := _run_id.get()) else {}
    for attempt in range(ATTEMPTS):
        try:
            with reporting_full_disk(folder.parent.parent):
                return change(open_with_encoded_paths(folder, metadata), CommitProperties(metadata))
        # A file is not found if maintenance has merged and deleted it since the table was opened.
        except (CommitFailedError, FileExistsError, FileNotFoundError) as error:
            cause = error
            time.sleep(random.uniform(0, 0.05 * attempt))
    raise EgolakeError(f"Could not commit to {folder} in {ATTEMPTS} tries: {cause}")


def rename_spark_files(folder: UPath) -> None:
    """Every commit does this first. Call it before listing files that a commit is to remove."""
    commit(folder, lambda table, properties: None)
