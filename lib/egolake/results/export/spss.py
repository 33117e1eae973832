"""A release's tables as SPSS files."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyreadstat

from egolake.results.export.sheets import Sheet

_RESERVED = ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")


def spss_names(names: Iterable[str]) -> list[str]:
    """SPSS wants short names of letters, digits and underscores that differ beyond letter case."""
    used, chosen = set(_RESERVED), []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "_", plain).strip("_")[:56]
        stem = stem if stem[:1].isalpha() else f"v{stem}"
        candidate, count = stem, 1
        while candidate.lower() in used:
            count += 1
            candidate = f"{stem}_{count}"
        used.add(candidate.lower())
        chosen.append(candidate)
    return chosen


def write_spss(sheet: Sheet, rows: pa.Table, path: Path) -> None:
    names = spss_names(rows.column_names)
    columns = dict(zip(names, rows.columns, strict=True))
    kinds = {name: column.type for name, column in columns.items()}
    pyreadstat.write_sav(
        pd.DataFrame({name: _values(column) for name, column in columns.items()}),
        path,
        file_label=sheet.name,
        row_compress=True,
        column_labels=[_label(sheet, name) for name in rows.column_names],
        variable_value_labels={
            name: {0: "no", 1: "yes"} for name, kind in kinds.items() if kind == pa.bool_()
        },
        # SPSS has no system-missing text, so the empty text is declared missing.
        missing_ranges={name: [""] for name, kind in kinds.items() if kind == pa.string()},
        variable_format={
            name: "F8.0"
            for name, kind in kinds.items()
            if kind == pa.bool_() or pa.types.is_integer(kind)
        },
    )


def _values(column: pa.ChunkedArray) -> pd.Series:
    if column.type == pa.bool_() or pa.types.is_integer(column.type):
        column = column.cast(pa.float64())
    elif column.type == pa.string():
        column = column.fill_null("")
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("ns"))
    return column.to_pandas()


def _label(sheet: Sheet, name: str) -> str:
    unit = sheet.units.get(name)
    return sheet.meanings[name] + (f" ({unit})" if unit else "")
