"""Parses Spark SQL with sqlglot, keeping the query as it was written."""

import re
from functools import lru_cache
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.errors import SqlglotError
from sqlglot.parsers.spark import SparkParser


class NeedsSpark(Exception):
    """The query is not known to give the same result on DuckDB. The message says which part."""


class _AsWritten(Spark):
    """Leaves every call as a name and its arguments. sqlglot would merge similar functions."""

    class Parser(SparkParser):
        FUNCTIONS: ClassVar = {}
        FUNCTION_PARSERS: ClassVar = {
            name: SparkParser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST")
        }
        NO_PAREN_FUNCTION_PARSERS: ClassVar = {
            "CASE": SparkParser.NO_PAREN_FUNCTION_PARSERS["CASE"]
        }
        ADD_JOIN_ON_TRUE = False
        JOINS_HAVE_EQUAL_PRECEDENCE = False
        STRICT_CAST = True

        def _warn_unsupported(self) -> None:
            raise NeedsSpark("a statement other than SELECT")


@lru_cache(maxsize=256)
def parse(sql: str) -> exp.Expr:
    """The result is shared, so callers must not change it."""
    if found := re.search(r"\\|\|>|/\*\+|\0", sql):
        raise NeedsSpark(f"the characters {found[0]}")
    try:
        parsed = _AsWritten().parse(sql)
    except (SqlglotError, RecursionError):
        raise NeedsSpark("its syntax") from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise NeedsSpark("anything but one statement")
    return statements[0]


def only(node: exp.Expr, *parts: str) -> None:
    """Refuses a node that has any other part, which the translation would silently drop."""
    for part, value in node.args.items():
        if value and part not in parts:
            raise NeedsSpark(f"the {part.strip('_')} of {node.key.upper()}")


def unknown(node: exp.Expr) -> NeedsSpark:
    return NeedsSpark(f"the construct {node.key.upper()}")


def whole_number(node: exp.Expr | None) -> int | None:
    """The value of a literal such as 3."""
    if isinstance(node, exp.Literal) and not node.is_string and node.name.isdecimal():
        return int(node.name)
    return None
