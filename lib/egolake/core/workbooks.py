"""Turns the sheets of an Excel workbook into CSV text, for the one reader of users' tables."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from datetime import datetime, time, timedelta
from typing import Any

from egolake.core.errors import EgolakeError

MAX_UNPACKED_MEGABYTES = 100


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def sheets_as_csv(name: str, data: bytes) -> dict[str, str]:
    """The text of each visible sheet that is not empty, by its title. Row 7 becomes line 7."""
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
            raise EgolakeError(
                f"{name} unpacks to more than {MAX_UNPACKED_MEGABYTES} MB; save it as 'CSV UTF-8'."
            )
        # openpyxl warns of each feature that it would lose on saving, such as a drop-down list.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            texts = {sheet.title: _as_csv(sheet) for sheet in visible}
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        LookupError,
        ValueError,
        SyntaxError,
        TypeError,
    ):
        raise EgolakeError(f"{name} is a damaged workbook; save it again.") from None
    return {title: text for title, text in texts.items() if text.strip()}


def _as_csv(sheet: Any) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut off rows.
    for row in sheet.iter_rows():
        cells = ["" if cell.value is None else _as_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        writer.writerow(cells)
    return text.getvalue()


def _as_text(cell: Any) -> str:
    value, shown_as = cell.value, cell.number_format or ""
    if isinstance(value, datetime):
        if value.time() == time() and "h" not in shown_as.lower():
            return value.date().isoformat()
        # A time is stored as a fraction of a day, so 10:00 can come back as 09:59:59.999.
        if "s.0" not in shown_as:
            value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return value.isoformat(" ")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        digits = len(shown_as) if re.fullmatch("0+", shown_as) else 0  # As for the id 007.
        return f"{value:.15g}".zfill(digits) if isinstance(value, float) else f"{value:0{digits}}"
    return " ".join(str(value).splitlines())
