"""Rows as CSV that a spreadsheet opens without running any of it."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from egolake.results.export.text import flat, plain

# Where a spreadsheet would start a formula: at the start of the cell, or after anything that it
# may take for the end of a cell or row. Japanese and Chinese Excel also accept full-width signs.
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"""\A(?=\s*{_SIGN}|[\t\r])|(?<=[;\t\r\n])(?=[ "]*{_SIGN})""")
_SIGNED_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+")


def as_csv(rows: pd.DataFrame, header: bool = True, for_r: bool = False) -> str:
    """Missing is an empty cell. Text that looks like a formula gets an apostrophe in front.

    `for_r` writes truth values and times as R and Excel read them.
    """
    lines = [",".join(map(_text, rows.columns))] if header else []
    if not rows.empty:
        # An empty line would be skipped by most readers.
        missing = '""' if rows.shape[1] == 1 else ""
        columns = [_cells(cells, _for_r if for_r else plain, missing) for _, cells in rows.items()]
        lines += pc.binary_join_element_wise(
            *columns, pa.scalar(",", pa.large_string())
        ).to_pylist()
    return "\n".join([*lines, ""])


def _for_r(cell: Any) -> Any:
    value = plain(cell)
    if isinstance(value, bool):
        return str(value).upper()
    return value.replace("T", " ") if value and isinstance(cell, datetime) else value


def _cells(column: pd.Series, convert: Callable[[Any], Any], missing: str) -> pa.Array:
    # A release has millions of rows, but few different values, so each is formatted once.
    if column.dtype != object or pd.api.types.infer_dtype(column) in ("string", "date"):
        codes, values = pd.factorize(column)
    else:
        codes, values = np.arange(len(column)), column
    if column.dtype.kind in "iuf":
        texts = [str(value) for value in values.to_numpy()]
    else:
        texts = [_text(flat(convert(value))) or missing for value in values]
    return pa.array([*texts, missing], pa.large_string()).take(codes % (len(texts) + 1))


def _text(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    if not _SIGNED_NUMBER.fullmatch(cell):
        cell = _FORMULA.sub("'", cell)
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[,"\r\n]', cell) else cell
