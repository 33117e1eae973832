"""Finds losses in the tables that no step writes, for which a run can only say what to restore.

A lost file is found by comparing storage with the table's log. A table that was deleted, or
restored from an earlier backup, is found by its watermark.
"""

from collections.abc import Collection, Sequence

from egolake.core.errors import EgolakeError
from egolake.core.step import Step
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake


def manual_tables(steps: Sequence[Step]) -> list[str]:
    """The tables of what people have entered, such as labels and exclusions."""
    derived = {table for step in steps for table in step.writes}
    return sorted(contracts().keys() - derived - {"participants", "runs"})


def find_losses(lake: Lake, tables: Collection[str]) -> dict[str, str]:
    """For each table that has lost rows, a sentence on what to restore."""
    losses = {}
    for name in tables:
        table = lake.table(name)
        if until := table.watermarks.lost_until():
            losses[name] = (
                f"The table {name} has lost entries, which no run can make again. Restore "
                f"{table.folder} from a backup made after {until:%Y-%m-%d %H:%M} UTC"
            )
        elif lost_files := table.lost(table.files()):
            losses[name] = (
                f"The table {name} has lost a file, which no run can make again. Restore "
                f"{min(file.path for file in lost_files)}"
            )
    return {name: f"{lost}, or pass --accept-losses." for name, lost in losses.items()}


def accept_losses(lake: Lake, tables: Collection[str]) -> None:
    for name in tables:
        table = lake.table(name)
        table.watermarks.accept()
        table.replace_files(table.lost(table.files()), [])


def check_entries(lake: Lake, steps: Sequence[Step], accept: bool) -> dict[str, str]:
    """Returns the losses that the run must report. Raises if exclusions are lost."""
    tables = manual_tables(steps)
    losses = find_losses(lake, tables)
    if accept:
        accept_losses(lake, losses)
        return {}
    if "exclusions" in losses:
        raise EgolakeError(" ".join(["Nothing was analysed.", *losses.values()]))
    for table in map(lake.table, tables):
        if not table.watermarks.last() and table.files():
            table.set_watermark()
    return losses
