"""The rows that a step is handed. Runs, dry runs, promotions and review all get them here."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Protocol

import pandas as pd

from egolake.core.step import Frames, Step
from egolake.lake.parquet import DataFile
from egolake.lake.tables import Table
from egolake.study.labels.sampled import is_moment_label


class Reader(Protocol):
    """Gives one participant's rows of a table, in key order. None means all columns or days."""

    def __call__(
        self, table: str, columns: Sequence[str] | None = None, days: Collection[date] | None = None
    ) -> pd.DataFrame: ...


def input_tables(step: Step) -> list[str]:
    """The tables that `read_inputs` reads for the step."""
    return [*step.reads, *(["sampled_moments"] if "labels" in step.reads else [])]


def read_inputs(
    step: Step,
    section: Any,
    read: Reader,
    day: date | None = None,
    span: tuple[datetime, datetime] | None = None,
    earlier_days: Mapping[str, Collection[date]] | None = None,
) -> Frames:
    """`Work.tables` for a participant, or for one `day` whose photos cover `span`.

    `earlier_days` says which days to read of the tables that the step itself writes.
    """
    tables = {}
    for table, columns in step.reads.items():
        if table == "labels":
            labels = read(table)
            is_wanted = labels.kind.isin(step.kinds(section))
            if is_wanted.any():
                # One photo says nothing of where a bout starts or ends. It is for the check only.
                is_wanted &= ~is_moment_label(labels, read("sampled_moments"))
            if span:
                is_wanted &= (labels.ended_at >= span[0]) & (labels.started_at <= span[1])
            tables[table] = labels.loc[is_wanted, list(columns or labels)].reset_index(drop=True)
        else:
            days = (earlier_days or {}).get(table, [day]) if day else None
            tables[table] = read(table, columns, days)
    return tables


def file_reader(
    find_table: Callable[[str], Table], files: Callable[[str], Sequence[DataFile]]
) -> Reader:
    """Reads the Parquet files that `files` names for a table, without opening its Delta log."""

    def read(
        table: str, columns: Sequence[str] | None = None, days: Collection[date] | None = None
    ) -> pd.DataFrame:
        return find_table(table).read(files(table), columns, days)

    return read


def frame_reader(frames: Frames, otherwise: Reader) -> Reader:
    """Reads these frames in place of the tables of the same names."""

    def read(
        table: str, columns: Sequence[str] | None = None, days: Collection[date] | None = None
    ) -> pd.DataFrame:
        if table not in frames:
            return otherwise(table, columns, days)
        rows = frames[table]
        if days is not None and "day" in rows:
            rows = rows[rows.day.isin(days)]
        return rows[list(columns or rows)].reset_index(drop=True)

    return read
