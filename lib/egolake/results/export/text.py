"""Rows as JSON, and as a table for the terminal."""

import json
import math
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd


def as_json(rows: pd.DataFrame) -> str:
    """A list with one object a row. Missing is null."""
    records = [dict(zip(rows.columns, row, strict=True)) for row in _plain_rows(rows)]
    lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    return f"[{lines}]\n"


def as_table(rows: pd.DataFrame) -> str:
    from tabulate import tabulate  # It takes a tenth of a second, which CSV and JSON can save.

    cells = [[_shown(cell) for cell in row] for row in _plain_rows(rows)]
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in rows.dtypes]
    table = tabulate(
        cells, list(rows.columns), disable_numparse=True, colalign=sides if cells else None
    )
    return table + "\n"


def _plain_rows(rows: pd.DataFrame) -> list[list[Any]]:
    return [[plain(cell) for cell in row] for row in rows.itertuples(index=False, name=None)]


def plain(cell: Any) -> Any:
    """The cell in JSON's types."""
    if isinstance(cell, np.ndarray | list | tuple):
        return [plain(item) for item in cell]
    if isinstance(cell, dict):
        return {str(key): plain(value) for key, value in cell.items()}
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


def flat(cell: Any) -> Any:
    """A list or a map becomes JSON text."""
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _shown(cell: Any) -> str:
    if cell is None:
        return "NULL"
    if isinstance(cell, float):
        return f"{cell:.3g}" if 0 < abs(cell) < 0.01 else f"{cell:.3f}"
    if isinstance(cell, list) and len(cell) > 8:
        return f"[{len(cell)} values]"
    return str(flat(cell))
