"""A release's tables as SPSS files."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from egolake.results.export.tables import ReleaseTable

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


def write_spss(table: ReleaseTable, rows: pa.Table, path: Path) -> None:
    names = spss_names(rows.column_names)
    columns, formats = {}, {}
    answers: dict[str, Any] = {}
    missing: dict[str, Any] = {}
    for name, column in zip(names, rows.columns, strict=True):
        if column.type == pa.bool_():
            answers[name] = {0: "no", 1: "yes"}
        if column.type == pa.bool_() or pa.types.is_integer(column.type):
            column, formats[name] = column.cast(pa.float64()), "F8.0"
        elif column.type == pa.string():
            # SPSS has no system-missing text, so the empty text is declared missing.
            column, missing[name] = column.fill_null(""), [""]
        elif pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp("ns"))
        columns[name] = column.to_pandas()
    units = {name: f" ({unit})" for name, unit in table.units.items() if unit}
    pyreadstat.write_sav(
        pd.DataFrame(columns),
        path,
        file_label=table.name,
        row_compress=True,
        column_labels=[table.meanings[name] + units.get(name, "") for name in rows.column_names],
        variable_value_labels=answers,
        missing_ranges=missing,
        variable_format=formats,
    )
