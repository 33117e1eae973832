"""Rows as CSV, as JSON and as a table for the terminal."""

import json
import math
import re
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

# What a spreadsheet would run. A plain signed number is harmless, and must stay a number.
_FORMULA = re.compile(r"(?![+-]?[0-9]*\.?[0-9]+\Z)(\s*[=+\-@]|[\t\r])")


def as_csv(rows: pd.DataFrame) -> str:
    """Missing is an empty cell. Text that looks like a formula gets an apostrophe in front."""
    cells = pd.DataFrame({place: _cells(rows.iloc[:, place]) for place in range(rows.shape[1])})
    headings = [_inert(name) for name in rows.columns]
    return cells.to_csv(index=False, header=headings, lineterminator="\n")


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iufb":
        return column
    # A release has millions of rows, with few different ids, days and times among them.
    if pd.api.types.infer_dtype(column) in ("string", "date", "datetime64"):
        codes, values = pd.factorize(column)
        texts = np.array([*(_inert(_plain(cell)) for cell in values), None], object)
        return pd.Series(texts[codes], column.index)
    return pd.Series([_inert(_flat(_plain(cell))) for cell in column], column.index, object)


def as_json(rows: pd.DataFrame) -> str:
    """A list with one object a row. Missing is null."""
    records = [dict(zip(rows.columns, row, strict=True)) for row in _plain_rows(rows)]
    lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    return f"[{lines}]\n"


def as_table(rows: pd.DataFrame) -> str:
    cells = [[_shown(cell) for cell in row] for row in _plain_rows(rows)]
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in rows.dtypes]
    table = tabulate(
        cells, list(rows.columns), disable_numparse=True, colalign=sides if cells else None
    )
    return table + "\n"


def _plain_rows(rows: pd.DataFrame) -> list[list[Any]]:
    return [[_plain(cell) for cell in row] for row in rows.itertuples(index=False, name=None)]


def _plain(cell: Any) -> Any:
    """The cell in JSON's types."""
    if isinstance(cell, np.ndarray | list):
        return [_plain(item) for item in cell]
    if isinstance(cell, dict):
        return {str(key): _plain(value) for key, value in cell.items()}
    if pd.isna(cell):
        return None
    if isinstance(cell, date):
        return cell.isoformat().replace("+00:00", "Z")
    if isinstance(cell, timedelta | np.timedelta64):
        return pd.Timedelta(cell).isoformat()
    if isinstance(cell, np.datetime64):
        return pd.Timestamp(cell).isoformat() + "Z"
    value = cell.item() if isinstance(cell, np.generic) else cell
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return value if isinstance(value, str | int) else str(value)


def _flat(cell: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _shown(cell: Any) -> str:
    if cell is None:
        return "NULL"
    if isinstance(cell, float):
        return f"{cell:.3g}" if 0 < abs(cell) < 0.01 else f"{cell:.3f}"
    if isinstance(cell, list) and len(cell) > 8:
        return f"[{len(cell)} values]"
    return str(_flat(cell))
