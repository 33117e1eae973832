"""A user's own CSV file as a table to join, with each column's type taken from its cells."""

import logging
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from egolake.core.dates import AmbiguousZone, DateOrder, parse_datetime
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.study.participant import matching_id
from egolake.study.zones import start_of

# A leading zero marks a code, and more digits than these would be rounded.
_CODE = r"0\d+|\d{16,}"
# Excel saves a date as its number of days since 1900 when the cell has lost its format.
_SERIAL_DATE = r"[3-5]\d{4}([.,]\d+)?"
_DATE_HEADING = r"(^|_)(day|date|datetime|timestamp)$|^date_|_(at|on)$|^time$"
_NOT_A_DATE_HEADING = r"(^|_)(per|a|each|steps?|counts?|n|total|mean|seconds|minutes)_"
_ISO_TIME = r"(19|20|21)\d\d-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_ISO_OFFSET = r"Z|[+-]\d\d:?\d\d"
# GGIR and Java follow the offset with the zone's name, which then adds nothing.
_ZONE_NAME = r"(Z|[+-]\d\d:?\d\d) ?\[[\w/+-]+\]$"
_ALIASES = dict.fromkeys(("participant", "subject_id", "subject", "pid"), "participant_id")

log = logging.getLogger(__name__)


def read_user_table(
    path: str | os.PathLike[str], participants: Collection[str], date_order: DateOrder | None
) -> pa.Table:
    sheet = read_sheet(path, [], ["participant_id"], _ALIASES, date_order, participants)
    return pa.table(
        {
            name: _ids(sheet, participants) if name == "participant_id" else _typed(sheet, name)
            for name in sheet.rows
        }
    )


def _ids(sheet: Sheet, participants: Collection[str]) -> pa.Array:
    """As the lake spells them, since a spreadsheet saves 007 as 7."""
    positions, _ = sheet.rows["participant_id"].factorize()
    # Only the first row of each id is converted, which saves time and memory in a long file.
    distinct = replace(sheet, rows=sheet.rows.iloc[np.unique(positions, return_index=True)[1]])
    ids = distinct.parsed("participant_id", lambda each: matching_id(each, participants) or each)
    if unknown := sorted(set(ids.dropna()) - set(participants)):
        log.warning(
            f"{sheet.name}: the lake lacks {len(unknown):,} of its participants, "
            f"such as {unknown[0]!r}."
        )
    return pa.array(ids, pa.string()).take(positions)


def _typed(sheet: Sheet, name: str) -> pa.Array:
    """Cells stay in Arrow where they can, since a Python string takes many times the memory."""
    if sheet.rows[name].str.endswith("]").any() and sheet.rows[name].str.match(_ISO_TIME).any():
        bare = sheet.rows[name].str.replace(_ZONE_NAME, r"\1", regex=True)
        sheet = replace(sheet, rows=sheet.rows.assign(**{name: bare}))
    cells = sheet.rows[name]
    given = cells[cells != ""]
    if given.empty or given.str.fullmatch(f"(?:{_CODE})").any():
        return _text(cells)
    if (times := _iso_times(cells)) is not None:
        return times
    is_date_heading = re.search(_DATE_HEADING, name) and not re.search(_NOT_A_DATE_HEADING, name)
    if is_date_heading and given.str.fullmatch(_SERIAL_DATE).all():
        return _datetimes(sheet, name)
    try:
        numbers = sheet.numbers(name)
    except EgolakeError:
        if given.str.fullmatch(r"[+-]?\d+([.,]\d+)?").all():
            raise  # They are numbers, but it is not clear which.
        if all(map(_is_date_or_time, given.drop_duplicates())):
            return _datetimes(sheet, name)
        return _text(cells)
    if numbers.isna().all():
        return _text(cells)
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()
    return pa.array(numbers, pa.int64() if is_whole else pa.float64(), from_pandas=True)


def _text(cells: pd.Series) -> pa.Array:
    return pc.utf8_normalize(pa.array(cells.mask(cells == "")), "NFC").cast(pa.string())


def _iso_times(cells: pd.Series) -> pa.Array | None:
    """Long files come from devices, whose times Arrow can read all at once."""
    given = cells.mask(cells == "")
    for offset, zone in (("", None), (f"({_ISO_OFFSET})", "UTC")):
        if given.str.fullmatch(_ISO_TIME + offset).all():
            with suppress(pa.ArrowInvalid):
                return pa.array(given).cast(pa.timestamp("us", zone))
    return None


def _is_date_or_time(cell: str) -> bool:
    for order in ("day_first", "month_first"):
        try:
            parse_datetime(cell, order)
        except AmbiguousZone:
            return True
        except ValueError:
            continue
        return True
    return False


def _datetimes(sheet: Sheet, name: str) -> pa.Array:
    """Dates, times on a wall clock, or instants where the cells give an offset."""
    datetimes = sheet.datetimes(name)
    given = datetimes.dropna()
    if not any(isinstance(each, datetime) for each in given):
        return pa.array(datetimes, pa.date32())
    times = [each and start_of(each) for each in datetimes]
    has_offset = given.map(lambda each: start_of(each).tzinfo is not None)
    if has_offset.all():
        return pa.array(
            [each and each.astimezone(UTC) for each in times], pa.timestamp("us", "UTC")
        )
    if has_offset.any():
        raise sheet.error(
            has_offset.idxmin(), f"{datetimes.name} lacks the offset that others have"
        )
    return pa.array(times, pa.timestamp("us"))
