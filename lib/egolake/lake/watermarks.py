"""Tells when a table has lost rows that no run can make again, such as labels.

Each entry records its time in the table's log, and as the name of a file outside `tables/`. A
table that was deleted, or restored from an earlier backup, has an older time than that file.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from deltalake import CommitProperties, DeltaTable, Transaction
from upath import UPath

from egolake.core.locations import is_remote
from egolake.lake.commits import Change, commit
from egolake.lake.storage import names_in

_APP = "egolake-entries"
"""The log has the time as the version of this application's transaction."""


class Watermarks:
    """The time of a table's latest entry, kept both in its log and in the lake's `entries/`."""

    def __init__(self, table_folder: UPath) -> None:
        self._table = table_folder

    def commit(self, change: Change[None]) -> None:
        """Commits the change. While entries are lost it records no time, which would hide that."""
        last = self.last()

        def with_time(table: DeltaTable, properties: CommitProperties) -> None:
            if (time_us := _time_in(table)) >= last:
                later = max(time.time_ns() // 1000, time_us + 1)
                properties.app_transactions = [Transaction(_APP, later)]
            change(table, properties)

        commit(self._table, with_time)
        if (time_us := self._in_table()) > last:
            self._store(time_us, lambda other: other < time_us)

    def last(self) -> int:
        return max(self._stored(), default=0)

    def lost_until(self) -> datetime | None:
        """When the latest entry was made, if the table lacks it."""
        last = self.last()  # Read before the table, since a writer updates the table first.
        return datetime.fromtimestamp(last / 1e6, UTC) if self._in_table() < last else None

    def accept(self) -> None:
        """Treats the table as complete from now on."""
        time_us = self._in_table()
        self._store(time_us, lambda other: other != time_us)

    @property
    def _folder(self) -> UPath:
        return self._table.parent.parent / "entries" / self._table.name

    def _in_table(self) -> int:
        return _time_in(DeltaTable(str(self._table)))

    def _stored(self) -> list[int]:
        return [int(name) for name in names_in(self._folder) if name.isdigit()]

    def _store(self, time_us: int, is_superseded: Callable[[int], bool]) -> None:
        """Each time has its own file, so that two writers need no lock."""
        if not is_remote(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / str(time_us)).write_bytes(b"")
        for other in filter(is_superseded, self._stored()):
            with suppress(FileNotFoundError):
                (self._folder / str(other)).unlink()


def _time_in(table: DeltaTable) -> int:
    return table.transaction_version(_APP) or 0
