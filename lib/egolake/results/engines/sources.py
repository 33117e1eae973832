"""What a query can read, whichever engine runs it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pyarrow as pa

from egolake.lake.store import Lake
from egolake.results.study_columns import without_keys
from egolake.results.views import Function, View

SUMMARIES = {
    "participants",
    "participant_days",
    "interactions",
    "encounters",
    "wear_periods",
    "lifestyle_days",
    "daily_totals",
    "hourly_totals",
}
"""Small tables that most views read. Arrow reads their many files once, for all later queries."""


@dataclass(frozen=True)
class Sources:
    """A lake's tables at certain versions, with the views, functions and the user's own tables."""

    lake: Lake
    pinned: Mapping[str, int]
    joined: Mapping[str, pa.Table]
    views: Mapping[str, View]
    functions: Mapping[str, Function]
    left_out: Collection[str]
    """Columns of participants.csv that queries do not see."""

    def version(self, table: str) -> int:
        return self.pinned[table] if table in self.pinned else self.lake.version(table)

    def scan(self, name: str, version: int) -> pa.Table:
        """A whole table, in memory."""
        table = self.lake.table(name)
        rows = table.scan(table.files(version)).sort_by(table.contract.sort_keys)
        if name == "participants" and self.left_out:
            participants = rows.to_pandas(maps_as_pydicts="strict")
            return table.contract.conform(without_keys(participants, self.left_out))
        return rows
