"""A user's own CSV file as a table to join, with each column's type taken from its cells."""

import logging
import os
from collections.abc import Collection
from datetime import UTC, date, datetime, time

import pandas as pd
import pyarrow as pa

from egolake.core.dates import AmbiguousZone, DateOrder, parse_datetime
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.study.participant import matching_ids

# A leading zero marks a code, and more digits than these would be rounded.
_CODE = r"0\d+|\d{16,}"
_ALIASES = dict.fromkeys(("participant", "subject_id", "subject", "pid"), "participant_id")

log = logging.getLogger(__name__)


def read_user_table(
    path: str | os.PathLike[str], participants: Collection[str], date_order: DateOrder | None
) -> pa.Table:
    sheet = read_sheet(path, [], ["participant_id"], _ALIASES)
    return pa.table(
        {
            name: _ids(sheet, participants)
            if name == "participant_id"
            else _typed(sheet, name, date_order)
            for name in sheet.rows
        }
    )


def _ids(sheet: Sheet, participants: Collection[str]) -> pa.Array:
    """As the lake spells them, since a spreadsheet saves 007 as 7."""
    written = sheet.text("participant_id")
    found = {}
    for line, each in written[written != ""].drop_duplicates().items():
        matches = matching_ids(each, participants)
        if len(matches) > 1:
            raise sheet.error(line, f"participant {each!r} could be {' or '.join(matches)}")
        found[each] = matches[0] if matches else each
    if unknown := sorted(set(found.values()) - set(participants)):
        log.warning(
            f"{sheet.name}: the lake lacks {len(unknown):,} of its participants, "
            f"such as {unknown[0]!r}."
        )
    return pa.array([found.get(each) for each in written], pa.string())


def _typed(sheet: Sheet, name: str, date_order: DateOrder | None) -> pa.Array:
    cells = sheet.text(name)
    given = cells[cells != ""].drop_duplicates()
    text = pa.array(cells.mask(cells == ""), pa.string(), from_pandas=True)
    if given.empty or given.str.fullmatch(_CODE).any():
        return text
    try:
        numbers = sheet.numbers(name)
    except EgolakeError:
        if given.str.fullmatch(r"[+-]?\d+([.,]\d+)?").all():
            raise  # They are numbers, but it is not clear which.
        if all(map(_is_moment, given)):
            return _datetimes(sheet, sheet.datetimes(name, order=date_order))
        return text
    if numbers.isna().all():
        return text
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()
    return pa.array(numbers, pa.int64() if is_whole else pa.float64(), from_pandas=True)


def _is_moment(cell: str) -> bool:
    for order in ("day_first", "month_first"):
        try:
            parse_datetime(cell, order)
        except AmbiguousZone:
            return True
        except (ValueError, OverflowError):
            continue
        return True
    return False


def _datetimes(sheet: Sheet, datetimes: pd.Series) -> pa.Array:
    """Dates, times on a wall clock, or instants where the cells give an offset."""
    given = datetimes.dropna()
    if not any(isinstance(each, datetime) for each in given):
        return pa.array(datetimes, pa.date32())
    times = [each and _as_time(each) for each in datetimes]
    has_offset = given.map(lambda each: _as_time(each).tzinfo is not None)
    if has_offset.all():
        return pa.array(
            [each and each.astimezone(UTC) for each in times], pa.timestamp("us", "UTC")
        )
    if has_offset.any():
        raise sheet.error(
            has_offset.idxmin(), f"{datetimes.name} lacks the offset that others have"
        )
    return pa.array(times, pa.timestamp("us"))


def _as_time(when: date) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time())
