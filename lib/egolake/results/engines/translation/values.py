"""Typed expressions, and Spark's rules for converting between types.

Types are Arrow's, as in Spark's own results. Inside DuckDB both kinds of timestamp are a plain
TIMESTAMP, which is exact because Spark's session is in UTC.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from egolake.results.engines.translation.syntax import NeedsSpark

NULL, BOOLEAN, STRING, DATE = pa.null(), pa.bool_(), pa.string(), pa.date32()
INT, LONG, DOUBLE = pa.int32(), pa.int64(), pa.float64()
TIMESTAMP, TIMESTAMP_NTZ = pa.timestamp("us", "UTC"), pa.timestamp("us")
INTEGERS, NUMBERS, TIMES = (INT, LONG), (INT, LONG, DOUBLE), (DATE, TIMESTAMP_NTZ, TIMESTAMP)

ASK_SPARK = "error('Spark decides')"
"""For the values on which the engines differ. The query then fails, and goes to Spark."""

_DUCKDB_TYPES = {
    BOOLEAN: "BOOLEAN",
    STRING: "VARCHAR",
    INT: "INTEGER",
    LONG: "BIGINT",
    DOUBLE: "DOUBLE",
    DATE: "DATE",
    TIMESTAMP: "TIMESTAMP",
    TIMESTAMP_NTZ: "TIMESTAMP",
    pa.float32(): "FLOAT",
}
_ISO_TIME = r"[12]\d{3}-\d\d-\d\d([ T]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?)?"
_PLAIN_NUMBER = {
    INT: r"-?[0-9]{1,9}",
    LONG: r"-?[0-9]{1,18}",
    DOUBLE: r"-?[0-9]{1,99}(\.[0-9]+)?",
}


@dataclass(frozen=True)
class Value:
    """An expression in DuckDB's SQL, with the type that Spark gives it."""

    sql: str
    type: pa.DataType
    label: str | None = None
    """The name that Spark gives it as a column without an alias, if that is known."""
    constant: Any = None
    """Its value, if it is a literal."""


def duckdb_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{duckdb_type(kind.value_type)}[]"
    if pa.types.is_map(kind):
        return f"MAP({duckdb_type(kind.key_type)}, {duckdb_type(kind.item_type)})"
    if pa.types.is_decimal(kind):
        return f"DECIMAL({kind.precision}, {kind.scale})"
    if kind not in _DUCKDB_TYPES:
        raise NeedsSpark(f"a value of type {kind}")
    return _DUCKDB_TYPES[kind]


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literal(value: Any) -> Value:
    kind = _type_of(value)
    if kind == NULL:
        return Value("NULL", NULL)
    return Value(f"CAST({quoted(str(value))} AS {duckdb_type(kind)})", kind, constant=value)


def _type_of(value: Any) -> pa.DataType:
    if type(value) is int and abs(value) < 2**63:
        return INT if -(2**31) <= value < 2**31 else LONG
    if type(value) is Decimal:
        _, digits, exponent = value.as_tuple()
        if (precision := max(len(digits), -int(exponent))) <= 18:
            return pa.decimal128(precision, -int(exponent))
    kinds = {type(None): NULL, bool: BOOLEAN, float: DOUBLE, str: STRING, date: DATE}
    if type(value) not in kinds or (isinstance(value, str) and "\0" in value):
        raise NeedsSpark(f"the value {value!r}")
    return kinds[type(value)]


def can_convert(value: Value, kind: pa.DataType) -> bool:
    """Whether Spark converts it without being asked, in a way that DuckDB can repeat."""
    if value.type in (kind, NULL):
        return True
    if pa.types.is_decimal(value.type):
        return kind == DOUBLE
    if value.type == STRING:
        return kind in TIMES and _written_time(value) is not None
    return any(
        value.type in widening and kind in widening[widening.index(value.type) :]
        for widening in (NUMBERS, TIMES)
    )


def convert(value: Value, kind: pa.DataType) -> Value:
    """An implicit cast."""
    if not can_convert(value, kind):
        raise NeedsSpark(f"a {value.type} where a {kind} is expected")
    if value.type == kind:
        return value
    sql = value.sql
    if value.type == STRING and (time := _written_time(value)):
        sql = quoted(str(time.date() if kind == DATE else time))
    elif isinstance(value.constant, Decimal):
        sql = quoted(str(value.constant))
    return replace(value, sql=f"CAST({sql} AS {duckdb_type(kind)})", type=kind)


def _written_time(value: Value) -> datetime | None:
    if isinstance(value.constant, str) and re.fullmatch(_ISO_TIME, value.constant, re.ASCII):
        try:
            return datetime.fromisoformat(value.constant)
        except ValueError:
            return None
    return None


def unified(values: Sequence[Value]) -> list[Value]:
    """All converted to their widest type, as for the branches of CASE or UNION."""
    for kind in dict.fromkeys(value.type for value in values):
        if all(can_convert(value, kind) for value in values):
            return [convert(value, kind) for value in values]
    raise NeedsSpark(f"a mix of {' and '.join(dict.fromkeys(str(v.type) for v in values))}")


def comparable(values: Sequence[Value]) -> list[Value]:
    """Ready to be compared with one another, sorted or grouped."""
    # Both engines compare integers with decimals exactly.
    if all(value.type in INTEGERS or pa.types.is_decimal(value.type) for value in values):
        return list(values)
    if any(pa.types.is_nested(value.type) for value in values):
        raise NeedsSpark("a comparison of arrays or maps")
    return unified(values)


def cast(value: Value, kind: pa.DataType) -> Value:
    """An explicit cast."""
    source, sql = value.type, value.sql
    if can_convert(value, kind):
        return Value(convert(value, kind).sql, kind)
    if source == DOUBLE and kind in INTEGERS:
        sql = f"trunc({sql})"
    elif source == STRING and kind in NUMBERS:
        is_plain = f"regexp_full_match({sql}, '{_PLAIN_NUMBER[kind]}')"
        sql = f"CASE WHEN NOT {is_plain} THEN {ASK_SPARK} ELSE {sql} END"
    elif not (
        (source in (BOOLEAN, LONG) and kind in NUMBERS)
        or (source in (BOOLEAN, INT, LONG, DATE) and kind == STRING)
        or (source in TIMES and kind in TIMES)
    ):
        raise NeedsSpark(f"a cast from {source} to {kind}")
    return Value(f"CAST({sql} AS {duckdb_type(kind)})", kind)


def labelled(template: str, *values: Value) -> str | None:
    labels = [value.label for value in values]
    return None if None in labels else template.format(*labels)
