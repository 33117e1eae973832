"""Losses in the tables that no step writes. A run can only say what to restore."""

from collections.abc import Collection, Sequence

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.step import Step
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, read_files, stored_sizes
from egolake.lake.store import Lake


def manual_tables(steps: Sequence[Step]) -> list[str]:
    """The tables of what people have entered, such as labels and exclusions."""
    derived = {table for step in steps for table in step.writes}
    return sorted(contracts().keys() - derived - {"participants", "runs"})


def intact_files(
    lake: Lake, table: str, participant_id: str | None = None
) -> tuple[list[DataFile], list[DataFile]]:
    """The files that are in storage with the size in the log, and then those that are not."""
    stored = lake.table(table)
    files = [f for f in stored.files() if participant_id in (None, f.participant_id)]
    folders = stored.folders_of(participant_id) if participant_id and files else [stored.folder]
    sizes = {path: size for folder in folders for path, size in stored_sizes(folder).items()}
    is_intact = {file: sizes.get(file.path) == file.size_bytes for file in files}
    return [f for f in files if is_intact[f]], [f for f in files if not is_intact[f]]


def read_intact(lake: Lake, table: str, participant_id: str | None = None) -> pd.DataFrame:
    """The rows that are not lost."""
    return read_files(lake.root, table, intact_files(lake, table, participant_id)[0])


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
        elif broken := intact_files(lake, name)[1]:
            losses[name] = (
                f"The table {name} has lost a file, which no run can make again. Restore "
                f"{broken[0].path}"
            )
    return {name: f"{lost}, or pass --accept-losses." for name, lost in losses.items()}


def accept_losses(lake: Lake, tables: Collection[str]) -> None:
    for name in tables:
        table = lake.table(name)
        table.watermarks.accept()
        table.swap(intact_files(lake, name)[1], [])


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
            table.stamp()
    return losses
