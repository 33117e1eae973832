"""The functions of Spark SQL that have an exact equivalent in DuckDB."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa

from egolake.results.engines.translation.syntax import NeedsSpark
from egolake.results.engines.translation.values import (
    ASK_SPARK,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    INTEGERS,
    LONG,
    NULL,
    STRING,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    Value,
    can_convert,
    cast,
    comparable,
    convert,
    duckdb_type,
    labelled,
    unified,
)

Signature = tuple[tuple[pa.DataType, ...], pa.DataType, str]
"""The arguments' types, the result's type, and DuckDB's SQL. The first that fits is used."""

MICROSECONDS = {"second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6, "day": 86400 * 10**6}
CASTS = {
    "int": INT,
    "bigint": LONG,
    "double": DOUBLE,
    "string": STRING,
    "date": DATE,
    "timestamp": TIMESTAMP,
}

# Spark raises an error for a division by zero, where DuckDB would go on.
_DIVISOR = f"CASE WHEN {{1}} = 0 AND {{0}} IS NOT NULL THEN {ASK_SPARK} ELSE {{1}} END"
# The engines disagree on the case of a few letters, such as ß.
_ASCII = f"CASE WHEN strlen({{0}}) > length({{0}}) THEN {ASK_SPARK} ELSE {{0}} END"


def _numeric(template: str, *kinds: pa.DataType) -> list[Signature]:
    return [((kind, kind), kind, template) for kind in kinds]


def _date_part(template: str) -> list[Signature]:
    return [((DATE,), INT, template), ((TIMESTAMP,), INT, template)]


_SCALARS: dict[str, list[Signature]] = {
    "+": [*_numeric("{0} + {1}", INT, LONG, DOUBLE), ((DATE, INT), DATE, "{0} + {1}")],
    "-": [*_numeric("{0} - {1}", INT, LONG, DOUBLE), ((DATE, INT), DATE, "{0} - {1}")],
    "*": _numeric("{0} * {1}", INT, LONG, DOUBLE),
    "/": _numeric(f"{{0}} / {_DIVISOR}", DOUBLE),
    "%": _numeric(f"{{0}} % {_DIVISOR}", INT, LONG),
    "div": _numeric(f"{{0}} // {_DIVISOR}", LONG),
    "negative": [((kind,), kind, "-{0}") for kind in (INT, LONG, DOUBLE)],
    "try_divide": _numeric("{0} / nullif({1}, 0)", DOUBLE),
    "pmod": _numeric(
        f"({{0}} % {{1}} + CASE WHEN {{1}} <= 0 THEN {ASK_SPARK} ELSE {{1}} END) % {{1}}", INT, LONG
    ),
    "abs": [((kind,), kind, "abs({0})") for kind in (INT, LONG, DOUBLE)],
    "floor": [((LONG,), LONG, "{0}"), ((DOUBLE,), LONG, "floor({0})")],
    "ceil": [((LONG,), LONG, "{0}"), ((DOUBLE,), LONG, "ceil({0})")],
    "sqrt": [((DOUBLE,), DOUBLE, f"CASE WHEN {{0}} < 0 THEN {ASK_SPARK} ELSE sqrt({{0}}) END")],
    "exp": [((DOUBLE,), DOUBLE, "exp({0})")],
    "ln": [((DOUBLE,), DOUBLE, "CASE WHEN {0} > 0 THEN ln({0}) END")],
    "pow": _numeric("pow({0}, {1})", DOUBLE),
    "power": _numeric("pow({0}, {1})", DOUBLE),
    "lower": [((STRING,), STRING, f"lower({_ASCII})")],
    "upper": [((STRING,), STRING, f"upper({_ASCII})")],
    "length": [((STRING,), INT, "length({0})")],
    "trim": [((STRING,), STRING, "trim({0}, ' ')")],
    "replace": [((STRING,) * 3, STRING, "replace({0}, {1}, {2})")],
    "startswith": [((STRING, STRING), BOOLEAN, "starts_with({0}, {1})")],
    "endswith": [((STRING, STRING), BOOLEAN, "ends_with({0}, {1})")],
    "contains": [((STRING, STRING), BOOLEAN, "contains({0}, {1})")],
    "current_date": [((), DATE, "make_timestamp(epoch_us(now()))")],
    "to_date": [((TIMESTAMP,), DATE, "{0}")],
    "date_add": [((DATE, INT), DATE, "{0} + {1}")],
    "date_sub": [((DATE, INT), DATE, "{0} - {1}")],
    "datediff": [((TIMESTAMP, TIMESTAMP), INT, "CAST({0} AS DATE) - CAST({1} AS DATE)")],
    "unix_date": [((DATE,), INT, "{0} - DATE '1970-01-01'")],
    "year": _date_part("year({0})"),
    "month": _date_part("month({0})"),
    "day": _date_part("day({0})"),
    "weekday": _date_part("isodow({0}) - 1"),
    "dayofweek": _date_part("dayofweek({0}) + 1"),
    "weekofyear": _date_part("weekofyear({0})"),
    "hour": [((TIMESTAMP,), INT, "hour({0})")],
    "minute": [((TIMESTAMP,), INT, "minute({0})")],
    "second": [((TIMESTAMP,), INT, "second({0})")],
    "unix_micros": [((TIMESTAMP,), LONG, "epoch_us({0})")],
    "unix_seconds": [((TIMESTAMP,), LONG, "floor(epoch_us({0}) / 1e6)")],
    "timestamp_micros": [((LONG,), TIMESTAMP, "make_timestamp({0})")],
    "timestamp_seconds": [((LONG,), TIMESTAMP, "make_timestamp({0} * 1000000)")],
    "sequence": [
        ((kind, kind), pa.list_(kind), "generate_series({0}, {1}, if({0} <= {1}, 1, -1))")
        for kind in INTEGERS
    ],
}
# These keep a decimal a decimal, with rules for its precision that are not repeated here.
_EXACT_ON_DECIMALS = {"+", "-", "*", "/", "try_divide", "abs", "negative", "floor", "ceil"}

# `{over}` stands for the FILTER and OVER clauses, and `{all}` for DISTINCT.
_AGGREGATES: dict[str, list[Signature]] = {
    "count_if": [((BOOLEAN,), LONG, "count(CASE WHEN {0} THEN 1 END){over}")],
    "sum": [((LONG,), LONG, "sum({all}{0}){over}"), ((DOUBLE,), DOUBLE, "sum({all}{0}){over}")],
    "avg": [((DOUBLE,), DOUBLE, "avg({0}){over}")],
    "mean": [((DOUBLE,), DOUBLE, "avg({0}){over}")],
    "median": [((DOUBLE,), DOUBLE, "quantile_cont({0}, 0.5){over}")],
    "percentile": _numeric("quantile_cont({0}, {1}){over}", DOUBLE),
    "stddev": [((DOUBLE,), DOUBLE, "stddev_samp({0}){over}")],
    "stddev_samp": [((DOUBLE,), DOUBLE, "stddev_samp({0}){over}")],
    "stddev_pop": [((DOUBLE,), DOUBLE, "stddev_pop({0}){over}")],
    "variance": [((DOUBLE,), DOUBLE, "var_samp({0}){over}")],
    "covar_samp": _numeric("covar_samp({0}, {1}){over}", DOUBLE),
    "corr": _numeric(
        f"if(isnan(corr({{0}}, {{1}}){{over}}), {ASK_SPARK}, corr({{0}}, {{1}}){{over}})", DOUBLE
    ),
    "bool_or": [((BOOLEAN,), BOOLEAN, "bool_or({0}){over}")],
    "bool_and": [((BOOLEAN,), BOOLEAN, "bool_and({0}){over}")],
}
AGGREGATES = {*_AGGREGATES, "count", "min", "max", "min_by", "max_by"}
ONLY_IN_WINDOWS = {"row_number", "rank", "dense_rank", "ntile", "lag", "lead"}

# Spark names a column after a call of these just as the call is written, in lower case.
_NAMED_AS_WRITTEN = {
    *("count", "count_if", "sum", "avg", "median", "min", "max", "stddev", "corr"),
    *("bool_or", "bool_and", "round", "abs", "coalesce", "year", "month", "hour", "length"),
}


def scalar(name: str, arguments: Sequence[Value]) -> Value:
    if name in _SCALARS:
        result = _call(name, _SCALARS[name], arguments)
    elif name in CASTS and len(arguments) == 1:
        result = cast(arguments[0], CASTS[name])
    elif name in _GENERIC and len(arguments) in _GENERIC[name][0]:
        result = _GENERIC[name][1](*arguments)
    else:
        raise NeedsSpark(f"the function {name}")
    if name in "+-*/%":
        return replace(result, label=labelled(f"({{}} {name} {{}})", *arguments))
    if name == "round" and len(arguments) == 1:
        return replace(result, label=labelled("round({}, 0)", *arguments))
    return _named(result, name, arguments)


def aggregate(name: str, arguments: Sequence[Value], is_distinct: bool, over: str) -> Value:
    distinct = "DISTINCT " if is_distinct else ""
    if is_distinct and name not in ("count", "sum"):
        raise NeedsSpark(f"{name}(DISTINCT)")
    if name in _AGGREGATES:
        result = _call(name, _AGGREGATES[name], arguments, over=over, all=distinct)
    elif name == "count" and len(arguments) == 1:
        [value] = comparable(arguments) if is_distinct else arguments
        result = Value(f"count({distinct}{value.sql}){over}", LONG)
    elif name in ("min", "max") and len(arguments) == 1:
        [value] = comparable(arguments)
        result = Value(f"{name}({value.sql}){over}", value.type)
    elif name in ("min_by", "max_by") and len(arguments) == 2:
        value, key = arguments
        if not pa.types.is_struct(key.type):
            comparable([key])
        result = Value(f"arg_{name[:3]}_null({value.sql}, {key.sql}){over}", value.type)
    else:
        raise NeedsSpark(f"this call of {name}")
    return _named(result, name, arguments, distinct)


def windowed(name: str, arguments: Sequence[Value], over: str) -> Value:
    if name in ("lag", "lead") and 1 <= len(arguments) <= 3:
        value, *rest = arguments
        if rest and not (rest[0].type == INT and (rest[0].constant or 0) > 0):
            raise NeedsSpark(f"this offset of {name}")
        rest[1:] = [convert(default, value.type) for default in rest[1:]]
        return Value(f"{name}({', '.join(v.sql for v in (value, *rest))}){over}", value.type)
    if name == "ntile":
        return _call(name, [((INT,), INT, "ntile({0}){over}")], arguments, over=over)
    return _call(name, [((), INT, f"{name}(){{over}}")], arguments, over=over)


def shifted(time: Value, count: Value, unit: str) -> Value:
    """A timestamp plus a number of seconds, minutes, hours or days."""
    if time.type not in (TIMESTAMP, TIMESTAMP_NTZ) or unit not in MICROSECONDS:
        raise NeedsSpark(f"adding {unit}s to a {time.type}")
    step = f"to_microseconds({convert(count, LONG).sql} * {MICROSECONDS[unit]})"
    return Value(f"({time.sql} + {step})", time.type)


def _call(
    name: str, signatures: list[Signature], arguments: Sequence[Value], **parts: str
) -> Value:
    kinds = [argument.type for argument in arguments]
    keeps_decimal = name in (*_EXACT_ON_DECIMALS, "sum", "avg", "mean") and DOUBLE not in kinds
    if NULL in kinds or (keeps_decimal and any(map(pa.types.is_decimal, kinds))):
        raise NeedsSpark(f"{name} of a decimal or a bare NULL")
    for expected, result, template in signatures:
        if len(expected) == len(arguments) and all(map(_fits, arguments, expected)):
            sql = template.format(*(v.sql for v in map(convert, arguments, expected)), **parts)
            return Value(f"CAST({sql} AS {duckdb_type(result)})", result)
    raise NeedsSpark(f"{name} of {', '.join(map(str, kinds))}")


def _fits(value: Value, kind: pa.DataType) -> bool:
    """Each of Spark's functions has its own rule for text that stands for a date."""
    return kind == STRING if value.type == STRING else can_convert(value, kind)


def _named(result: Value, name: str, arguments: Sequence[Value], prefix: str = "") -> Value:
    template = f"{name}({prefix}{', '.join(['{}'] * len(arguments))})"
    label = labelled(template, *arguments) if name in _NAMED_AS_WRITTEN else None
    return Value(result.sql, result.type, label)


def _of_one_type(name: str) -> Callable[..., Value]:
    def call(*arguments: Value) -> Value:
        values = comparable(unified(arguments))
        return Value(f"{name}({', '.join(value.sql for value in values)})", values[0].type)

    return call


def _if(condition: Value, *branches: Value) -> Value:
    yes, no = unified(branches)
    test = convert(condition, BOOLEAN).sql
    return Value(f"CASE WHEN {test} THEN {yes.sql} ELSE {no.sql} END", yes.type)


def _nullif(value: Value, other: Value) -> Value:
    left, right = comparable([value, other])
    sql = f"CASE WHEN {left.sql} = {right.sql} THEN NULL ELSE {value.sql} END"
    return Value(sql, value.type)


def _concat(*parts: Value) -> Value:
    return Value(f"({' || '.join(convert(part, STRING).sql for part in parts)})", STRING)


def _substring(text: Value, *span: Value) -> Value:
    if not all(each.type == INT and (each.constant or 0) > 0 for each in span):
        raise NeedsSpark("substring at this position")
    return Value(f"substring({', '.join(v.sql for v in (convert(text, STRING), *span))})", STRING)


def _round(value: Value, digits: Value | None = None) -> Value:
    """Spark rounds the number as it is printed, so 1.005 becomes 1.01. DuckDB would give 1.0."""
    places = digits.constant if digits else 0
    if type(places) is not int or not 0 <= places <= 12 or value.type not in (*INTEGERS, DOUBLE):
        raise NeedsSpark("this call of round")
    if value.type in INTEGERS:
        return value
    x, scale = value.sql, f"1e{places}"
    below = f"floor(abs({x}) * {scale})"
    size = f"({below} + CAST(abs({x}) >= ({below} + 5e-1) / {scale} AS INTEGER)) / {scale}"
    return Value(f"CASE WHEN {below} < 4e15 THEN sign({x}) * {size} + 0e0 ELSE {x} END", DOUBLE)


def _trunc(day: Value, unit: Value) -> Value:
    start = f"date_trunc('{_unit(unit, 'week', 'month', 'year')}', {convert(day, DATE).sql})"
    return Value(f"CAST({start} AS DATE)", DATE)


def _date_trunc(unit: Value, time: Value) -> Value:
    name = _unit(unit, *MICROSECONDS, "week", "month", "year")
    return Value(f"date_trunc('{name}', {convert(time, TIMESTAMP).sql})", TIMESTAMP)


def _unit(unit: Value, *known: str) -> str:
    if (name := str(unit.constant).lower()) not in known:
        raise NeedsSpark(f"the unit {name}")
    return name


def _map_value(mapping: Value, key: Value) -> Value:
    if not pa.types.is_map(mapping.type):
        raise NeedsSpark("an element of an array")
    sql = f"map_extract_value({mapping.sql}, {convert(key, STRING).sql})"
    return Value(sql, mapping.type.item_type)


def _map_keys(mapping: Value) -> Value:
    if not pa.types.is_map(mapping.type):
        raise NeedsSpark("this call of map_keys")
    return Value(f"map_keys({mapping.sql})", pa.list_(mapping.type.key_type))


_MANY = range(2, 100)
_GENERIC: dict[str, tuple[Sequence[int], Callable[..., Value]]] = {
    "coalesce": (_MANY, _of_one_type("coalesce")),
    "nvl": ([2], _of_one_type("coalesce")),
    "ifnull": ([2], _of_one_type("coalesce")),
    "greatest": (_MANY, _of_one_type("greatest")),
    "least": (_MANY, _of_one_type("least")),
    "if": ([3], _if),
    "nullif": ([2], _nullif),
    "concat": (_MANY, _concat),
    "substring": ([2, 3], _substring),
    "substr": ([2, 3], _substring),
    "round": ([1, 2], _round),
    "trunc": ([2], _trunc),
    "date_trunc": ([2], _date_trunc),
    "try_element_at": ([2], _map_value),
    "map_keys": ([1], _map_keys),
}
"""Functions whose type depends on their arguments, with the numbers of arguments that they take."""
