"""The one reader of users' tables: Excel workbooks, and CSV files however they were saved."""

import codecs
import csv
import io
import itertools
import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from upath import UPath

from egolake.core.dates import AmbiguousDate, DateOrder, order_shown, parse_datetime
from egolake.core.errors import EgolakeError
from egolake.core.workbooks import is_workbook, sheets_as_csv

SUFFIXES = (".csv", ".xlsx")
MAX_MEGABYTES = 500
MAX_COLUMNS = 2000
HEADER_WITHIN_LINES = 50
YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", ".")
_OTHER_FORMATS = {
    "an archive or a workbook other than .xlsx": rb"PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b",
    "a statistics package's or a database's file": rb"\$FL[23]|<stata_dta>|PAR1|SQLite format",
    "a PDF or a formatted document": rb"%PDF-|{\\rtf",
    "JSON": rb'{\s*"|\[\s*[{\["]',
    "XML or HTML": rb"<[?!]|<[\w:]+(\s+[\w:]+=|>\s*<)",
    "a file of subtitles or tiers": rb'WEBVTT|1\s+[\d:,]+ --> |File type = "ooText',
}
# How people and spreadsheets name a row that sums up the others, in several languages.
_TOTALS = (
    r"(?:(?:grand |sub)?total[est]?|total g[eé]n[eé]ral|totaal|sum|summe|summ?a|gesamt(?:ergebnis)?"
    r"|ergebnis|итого|合計|合计|总计|集計|합계|mean|average|median|count|n ?= ?\d+)(?: ?:| \(.*\))?"
)
_TOTALS_WITHIN_ROWS = 3
_POINT_GROUPED = r"[+-]?[1-9]\d?\d?\.\d\d\d"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sheet:
    """A user's table, as trimmed text indexed by line number. An absent column reads as empty."""

    name: str
    rows: pd.DataFrame
    separator: str
    headings: Mapping[str, str]
    """Each column's heading as it was typed."""
    header_line: int
    date_order: DateOrder | None
    """How to read 01/02/2024. If None, the sheet's other dates must show it."""

    def __contains__(self, column: str) -> bool:
        return column in self.rows

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def lines(self) -> list[int]:
        return self.rows.index.tolist()

    def error(self, line: Any, problem: str) -> EgolakeError:
        return EgolakeError(f"{self.name}, line {line}: {problem}.")

    @contextmanager
    def errors_at(self, line: Any) -> Iterator[None]:
        """Reports a ValueError as a mistake in this line."""
        try:
            yield
        except ValueError as error:
            raise self.error(line, str(error)) from None

    def require(self, *columns: str) -> None:
        _require(self.name, columns, list(self.rows))

    def text(self, column: str, required: bool = False) -> pd.Series:
        """Python strings; an empty cell is the empty string."""
        codes, values = self._cells(column, required).factorize()
        composed = np.array([unicodedata.normalize("NFC", value) for value in values], object)
        return pd.Series(composed[codes], self.rows.index, object, column)

    def parsed(
        self, column: str, parse: Callable[[str], object], required: bool = False
    ) -> pd.Series:
        """`parse` of each cell, or None for an empty one. Its ValueError should quote the cell."""
        cells = self.text(column, required)
        values: dict[str, object] = {}
        for line, cell in cells[cells != ""].drop_duplicates().items():
            try:
                values[cell] = parse(cell)
            except ValueError as error:
                raise self.error(line, f"{column} {error}") from None
        return pd.Series(list(map(values.get, cells)), cells.index, object, column)

    def choices(self, column: str, allowed: Mapping[str, Any], required: bool = False) -> pd.Series:
        """What each cell stands for, given the allowed spellings in lower case."""

        def parse(cell: str) -> object:
            if cell.lower() not in allowed:
                raise ValueError(f"is {cell!r}, not one of {', '.join(allowed)}")
            return allowed[cell.lower()]

        return self.parsed(column, parse, required)

    def numbers(
        self, column: str, required: bool = False, within: tuple[float, float] = (-np.inf, np.inf)
    ) -> pd.Series:
        """Finite floats, and NaN for an empty cell or one such as NA."""
        cells = self._cells(column)
        # Semicolons come from locales in which 1.200 is twelve hundred.
        may_group = self.separator == ";" and cells.str.fullmatch(_POINT_GROUPED).any()
        try:
            plain = self._plain_numbers(column) if may_group else cells.mask(cells == "")
            values = pc.cast(pa.array(plain), pa.float64())
        except pa.ArrowInvalid:
            values = pc.cast(pa.array(self._plain_numbers(column)), pa.float64())
        numbers = pd.Series(values.to_numpy(zero_copy_only=False), cells.index, name=column)
        bad = ~np.isfinite(numbers) if required else np.isinf(numbers)
        self._refuse(column, bad, "not a number")
        low, high = within
        self._refuse(column, (numbers < low) | (numbers > high), f"outside {low:g} to {high:g}")
        return numbers

    def datetimes(self, column: str, required: bool = False) -> pd.Series:
        """A date, a datetime (with an offset only if the cell has one) or None for each cell."""

        def parse(cell: str) -> date | datetime:
            try:
                return parse_datetime(cell, self.date_order)
            except AmbiguousDate as error:
                if len(self._orders_shown) == 1:
                    return parse_datetime(cell, *self._orders_shown)
                fix = "set ingest.date_order to day_first or month_first"
                raise ValueError(f"{error}, or {fix}") from None

        return self.parsed(column, parse, required)

    def records(self, *columns: pd.Series) -> Iterator[SimpleNamespace]:
        """Each row of these converted columns, with its `line`. NaN becomes None."""
        names = ["line", *(str(column.name) for column in columns)]
        for row in zip(self.lines, *columns, strict=True):
            cells = (None if pd.isna(cell) else cell for cell in row)
            yield SimpleNamespace(**dict(zip(names, cells, strict=True)))

    @cached_property
    def _orders_shown(self) -> set[DateOrder]:
        cells = (value for column in self.rows for value in self.rows[column].unique())
        return {order for value in cells if (order := order_shown(value))}

    def _plain_numbers(self, column: str) -> pd.Series:
        """With a decimal point and no grouping. The column must show which mark is which."""
        cells = self._cells(column)
        cells = pd.Series(pc.utf8_normalize(pa.array(cells), "NFKC"), cells.index, cells.dtype)
        cells = cells.mask(cells.str.lower().isin(_MISSING)).str.replace("\u2212", "-")
        readings = []
        for mark, grouping in ((".", "[, ']"), (",", "[. ']")):
            grouped = cells.str.fullmatch(rf"[+-]?[1-9]\d?\d?(?:{grouping}\d\d\d)+(?:[{mark}]\d*)?")
            plain = cells.mask(grouped.fillna(False), cells.str.replace(grouping, "", regex=True))
            valid = plain.str.fullmatch(_NUMBER.replace(r"\.", f"[{mark}]")).fillna(True)
            readings.append((plain.str.replace(",", "."), valid))
        (point, point_valid), (comma, comma_valid) = readings
        if point_valid.all() and comma_valid.all():
            unsure = (point != comma).fillna(False)
            if self.separator != ";":
                unsure &= cells.str.contains(",").fillna(False)
            fix = "leave out thousands separators, or add a 0 to decimals"
            self._refuse(column, unsure, f"which may be decimals or thousands; {fix}")
        plain, valid = max(readings, key=lambda reading: reading[1].sum())
        self._refuse(column, ~valid, "not a number")
        return plain

    def _cells(self, column: str, required: bool = False) -> pd.Series:
        cells = self.rows.get(column)
        if cells is None:
            cells = pd.Series("", self.rows.index, "string[pyarrow]")
        if required and (empty := cells == "").any():
            raise self.error(empty.idxmax(), f"{column} is empty")
        return cells

    def _refuse(self, column: str, bad: pd.Series, why: str) -> None:
        if bad.any():
            line = bad.idxmax()
            cell = self._cells(column)[line]
            raise self.error(line, f"{column} is {cell!r}, {why}" if cell else f"{column} is empty")


def read_sheet(
    path: str | os.PathLike[str] | UPath,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    participants: Collection[str] = (),
    continued: str | None = None,
    check_header: Callable[[list[str]], None] | None = None,
) -> Sheet:
    """Reads the table whose header has the `required` columns.

    `Participant ID` and `participantId` are `participant_id` if that is a required or optional
    name; other names become lower snake case, or stay as typed where that would make two alike.
    `aliases` maps other names to ours. If the header has the column `continued`, cells past the
    header's end are kept, in `column_7`, `column_8` and so on. `check_header` can refuse a file by
    its column names before any row is read.

    A row of totals is left out. Give the `participants`, in case one of them is called Sum.
    """
    name, texts = str(path), _read_texts(UPath(path))
    known = {_squash(column): column for column in (*required, *optional)}
    others = {_squash(alias): column for alias, column in (aliases or {}).items()}
    headers = {title: _find_header(name, texts[title], known, others) for title in texts}
    # Sheets of notes may stand beside the table.
    titles = [title for title in texts if {*known.values()} & {*headers[title][2]}] or list(texts)
    if len(titles) > 1:
        raise EgolakeError(
            f"{name} has several sheets that could be the table, such as {titles[0]!r} and "
            f"{titles[1]!r}; put all rows on one sheet, and hide or remove the others."
        )
    skipped, separator, header = headers[titles[0]]
    if check_header:
        check_header(header)
    _require(name, required, header)
    if twice := [column for column in header if column and header.count(column) > 1]:
        raise EgolakeError(f"{name}, line {skipped + 1}: the column {twice[0]} is there twice.")
    lines, records = _split(name, texts.pop(titles[0]), skipped, separator)

    counts = pc.list_value_length(records).to_numpy()
    starts, values = np.cumsum(counts) - counts, pc.utf8_trim_whitespace(records.flatten())
    width = max(int(counts.max()), len(header))
    if width > MAX_COLUMNS:
        raise EgolakeError(f"{name} has more than {MAX_COLUMNS} columns.")
    columns = {}
    filled = np.zeros(len(counts), bool)
    for at in range(width):
        cells = values.take(pa.array(starts + at, mask=counts <= at)).fill_null("")
        has_text = pc.not_equal(cells, "").to_numpy(zero_copy_only=False)
        filled |= has_text
        if at < len(header):
            columns[header[at]] = cells
        elif continued in header and has_text.any():
            columns[f"column_{at + 1}"] = cells
        elif has_text.any():
            raise EgolakeError(
                f"{name}, line {lines[has_text.argmax()]}: the row has more cells than the header; "
                f"name every column, and put quotes around text that contains {separator!r}."
            )
    columns.pop("", None)
    rows = pd.DataFrame({key: pd.array(cells, "string[pyarrow]") for key, cells in columns.items()})
    rows.index = pd.Index(lines, name="line")
    # The header is the first record, and comes again where files were joined.
    is_header = [rows[key].eq(rows[key].iloc[0]).to_numpy(bool) for key in header if key]
    headings = {key: _as_typed(rows[key].iloc[0]) for key in rows}
    rows = _without_totals(name, rows[filled & ~np.all(is_header, axis=0)], participants)
    return Sheet(name, rows, separator, headings, skipped + 1, date_order)


def _without_totals(name: str, rows: pd.DataFrame, participants: Collection[str]) -> pd.DataFrame:
    """A row of totals starts with a word such as Total, and has a number in each further cell.

    It is one of the last rows, or has that word in place of a participant's id.
    """
    is_candidate = np.arange(len(rows)) >= max(len(rows) - _TOTALS_WITHIN_ROWS, 1)
    if "participant_id" in rows:
        ids = rows["participant_id"].drop_duplicates(keep=False)
        is_candidate |= rows.index.isin(ids.index[ids.str.lower().str.fullmatch(_TOTALS)])
    for line, row in rows[is_candidate].iterrows():
        cells = row[row != ""]
        label = cells.iloc[0] if len(cells) else ""
        has_total_as_id = "total" in row.get("participant_id", "").lower()
        if (
            re.fullmatch(_TOTALS, label.lower())
            and (has_total_as_id or cells.iloc[1:].str.contains(r"\d|^#").all())
            and label.lower() not in map(str.lower, participants)
            and (rows[cells.index[0]] == label).sum() == 1  # Or else it is a category.
        ):
            log.warning(f"{name}, line {line}: {label!r} is a row of totals, and is left out.")
            rows = rows.drop(index=line)
    return rows


def choose_table(folder: str, names: Sequence[str]) -> str:
    """The one to read, of files in this folder whose names differ only in suffix or letter case.

    A CSV file may stand beside the workbook that it was saved from, until the workbook is edited.
    """
    first, *others = sorted(names, key=str.lower)
    for other in others:
        if other.lower() == first.lower():
            raise EgolakeError(f"{folder} has both {first} and {other}; keep one.")
        saved, workbook = UPath(folder) / first, UPath(folder) / other
        is_newer = workbook.stat().st_mtime > saved.stat().st_mtime
        if is_newer and {*_read_texts(saved).values()}.isdisjoint(_read_texts(workbook).values()):
            raise EgolakeError(
                f"{folder} has both {first} and a newer {other}; keep the one that is up to date."
            )
        log.warning(f"{folder}/{other} is not read, since {first} is beside it.")
    return first


def _read_texts(path: UPath) -> dict[str, str]:
    """By title, the text of each sheet. A CSV file is one sheet with no title."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise EgolakeError(f"{path} is larger than {MAX_MEGABYTES} MB; split it.")
        data = path.read_bytes()
        if is_workbook(data):
            sheets = sheets_as_csv(str(path), data) or {"": ""}
            return {title: _tidied(text) for title, text in sheets.items()}
        start = data[:200].removeprefix(codecs.BOM_UTF8).lstrip()
        for kind, form in _OTHER_FORMATS.items():
            if re.match(form, start):
                raise EgolakeError(
                    f"{path} is {kind}, a format that egolake does not read; "
                    "export or save it as 'CSV UTF-8' or as an Excel workbook (.xlsx)."
                )
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise EgolakeError(f"Cannot read {path}: {error.strerror or 'no such file'}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EgolakeError(
            f"{path}, line {line}: this is not UTF-8 text; save the file as 'CSV UTF-8'."
        ) from None
    return {"": _tidied(text)}


def _tidied(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").replace("\xa0", " ")


def _squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).lower())


def _snake_case(name: str) -> str:
    # Vowel signs, as in Devanagari, are not letters to `re`.
    signs = "".join(each for each in name if unicodedata.category(each).startswith("M"))
    return re.sub(rf"[^\w{signs}]+", "_", name).strip("_")


def _as_typed(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFC", heading).split())


def _column_names(
    cells: Iterable[str], known: Mapping[str, str], aliases: Mapping[str, str]
) -> list[str]:
    typed = [_as_typed(cell) for cell in cells]
    plain = [unicodedata.normalize("NFKC", cell).lower() for cell in typed]
    names = [known.get(_squash(cell)) or _snake_case(cell) for cell in plain]
    spellings = Counter(name for name, _ in set(zip(names, plain, strict=True)))
    for at, name in enumerate(names):
        if not name or (spellings[name] > 1 and _squash(name) not in {*known, *aliases}):
            names[at] = typed[at]
    for alias, column in aliases.items():
        squashed = [_squash(name) for name in names]
        if column not in names and alias in squashed:
            names[squashed.index(alias)] = column
    while names and not names[-1]:
        names.pop()
    return names


def _find_header(
    name: str, text: str, known: Mapping[str, str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The lines to skip, the separator and the column names."""
    candidates = []
    for skipped, line in enumerate(text[:100_000].split("\n")[:HEADER_WITHIN_LINES]):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if names := _column_names(cells, known, aliases):
                candidates.append((skipped, separator, names))
    if not candidates:
        raise EgolakeError(f"{name} is empty.")

    def score(candidate: tuple[int, str, list[str]]) -> tuple[int, ...]:
        skipped, _, names = candidate
        return len(set(known.values()) & set(names)), len(names) > 1, -skipped, len(names)

    return max(candidates, key=score)


def _require(name: str, required: Sequence[str], names: Sequence[str]) -> None:
    if missing := [column for column in required if column not in names]:
        raise EgolakeError(
            f"{name} has no column {', '.join(missing)}; its header needs {', '.join(required)}, "
            "so add or rename one."
        )


def _split(name: str, text: str, skipped: int, separator: str) -> tuple[np.ndarray, pa.Array]:
    """The records from the header on, each with the line on which it starts."""
    if '"' not in text:
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()[skipped:]
        return np.arange(len(lines)) + skipped + 1, pc.split_pattern(lines, separator)
    # A space after a closing quote is harmless, but would fail the strict check for open quotes.
    text = re.sub(f'" +(?=[{separator}\n])', '"', text)
    source = itertools.islice(io.StringIO(text, newline="\n"), skipped, None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    ends = [0]
    batches: list[pa.Array] = []
    try:
        while True:
            batch = []
            for record in itertools.islice(reader, 500):
                batch.append(record)
                ends.append(reader.line_num)
            if not batch:
                return np.array(ends[:-1]) + skipped + 1, pa.concat_arrays(batches)
            batches.append(pa.array(batch, pa.list_(pa.large_string())))
    except csv.Error:
        line = ends[-1] + skipped + 1
        raise EgolakeError(f"{name}, line {line}: a quotation mark is not closed.") from None
