"""Translates one expression."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import pyarrow as pa
from sqlglot import exp

from egolake.results.engines.translation import functions
from egolake.results.engines.translation.scopes import Column, Relation, Scope
from egolake.results.engines.translation.syntax import (
    NeedsSpark,
    only,
    parse,
    unknown,
    whole_number,
)
from egolake.results.engines.translation.values import (
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    LONG,
    STRING,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    Value,
    cast,
    comparable,
    convert,
    literal,
    quoted,
    unified,
)
from egolake.results.views import Function

_ARITHMETIC: dict[type, str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
}
_OPERATORS: dict[type, str] = {**_ARITHMETIC, exp.IntDiv: "div", exp.DPipe: "concat"}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}
_TYPES = {
    exp.DType.INT: INT,
    exp.DType.BIGINT: LONG,
    exp.DType.DOUBLE: DOUBLE,
    exp.DType.TEXT: STRING,
    exp.DType.DATE: DATE,
    exp.DType.TIMESTAMPTZ: TIMESTAMP,
    exp.DType.TIMESTAMPNTZ: TIMESTAMP_NTZ,
}
# The part of Java's regular expressions that means the same in DuckDB's.
_SHARED_PATTERN = r"\^?(?:[\w ,/|)?*+-]|\((?!\?)|\[[\w.,-]+\])*\$?"
_JAVA_END = r"(?:\r\n|[\n\r\x{85}\x{2028}\x{2029}])?$"
# A translation may repeat its arguments, so that deeply nested calls would grow without bound.
_MAX_CHARACTERS = 10**6


@dataclass
class Expressions:
    """Translates the expressions of one SELECT."""

    scope: Scope
    subquery: Callable[[exp.Expr, Scope], Relation]
    parameters: Mapping[str, Any]
    own_functions: Mapping[str, Function]
    windows: Mapping[str, exp.Expr] = field(default_factory=dict)
    outputs: list[Column] = field(default_factory=list)
    """The translated SELECT list, which HAVING and ORDER BY can refer to."""

    def __call__(self, node: exp.Expr) -> Value:
        value = self._translate(node)
        if len(value.sql) > _MAX_CHARACTERS:
            raise NeedsSpark("so long an expression")
        return value

    def condition(self, node: exp.Expr) -> str:
        return convert(self(node), BOOLEAN).sql

    def key(self, node: exp.Expr) -> str:
        """For sorting, grouping or partitioning."""
        return comparable([self(node)])[0].sql

    def _translate(self, node: exp.Expr) -> Value:
        if operator := _OPERATORS.get(type(node)):
            return self._operator(node, operator)
        if comparison := _COMPARISONS.get(type(node)):
            left, right = comparable([self(node.this), self(node.expression)])
            return Value(f"({left.sql} {comparison} {right.sql})", BOOLEAN)
        match node:
            case exp.Paren():
                return self(node.this)
            case exp.Column():
                return self._column(node)
            case exp.Literal():
                return _literal(node)
            case exp.Null():
                return literal(None)
            case exp.Boolean():
                return literal(bool(node.this))
            case exp.Placeholder() if node.name in self.parameters:
                return literal(self.parameters[node.name])
            case exp.CurrentDate() if not node.this:
                return functions.scalar("current_date", [])
            case exp.Neg():
                value = self(node.this)
                if isinstance(node.this, exp.Literal) and not node.this.is_string:
                    return literal(-value.constant)
                return functions.scalar("negative", [value])
            case exp.And() | exp.Or():
                sides = map(self.condition, (node.this, node.expression))
                return Value(f"({f' {node.key} '.join(sides)})", BOOLEAN)
            case exp.Not():
                return Value(f"(NOT {self.condition(node.this)})", BOOLEAN)
            case exp.Is() | exp.Between() | exp.In() | exp.Like() | exp.RegexpLike():
                negation = "NOT " if node.args.get("negate") else ""
                return Value(f"({negation}({self._predicate(node)}))", BOOLEAN)
            case exp.Case():
                return self._case(node)
            case exp.Cast() if node.to.this in _TYPES and not node.to.expressions:
                only(node, "this", "to", "safe")
                return cast(self(node.this), _TYPES[node.to.this])
            case exp.Bracket() if len(node.expressions) == 1:
                only(node, "this", "expressions")
                parts = [self(node.this), self(node.expressions[0])]
                return functions.scalar("try_element_at", parts)
            case exp.Exists():
                return Value(f"EXISTS ({self.subquery(node.this, self.scope).sql})", BOOLEAN)
            case exp.Subquery():
                return self._one_column(node)
            case exp.WithinGroup():
                return self._listagg(node)
            case exp.Anonymous() | exp.Filter() | exp.Window():
                return self._call(node)
        raise unknown(node)

    def _column(self, node: exp.Column) -> Value:
        only(node, "this", "table")
        if not isinstance(node.this, exp.Identifier):
            raise unknown(node.this)
        named = {c.value.sql: c.value for c in self.outputs if c.is_called(node.name)}
        if node.table or not named:
            return self.scope.find(node.name, node.table)
        # Where an output and an input share a name, Spark's choice depends on the clause.
        if len({*named, *(c.value.sql for c in self.scope.matches(node.name))}) > 1:
            raise NeedsSpark(f"the name {node.name}, which could mean several things")
        return replace(named.popitem()[1], constant=None)

    def _operator(self, node: exp.Expr, operator: str) -> Value:
        left, right = self(node.this), node.expression
        if isinstance(right, exp.Interval) and operator in "+-":
            only(right, "this", "unit")
            if not (isinstance(right.this, exp.Literal) and right.name.isdecimal()):
                raise unknown(right)
            count = literal(int(operator + right.name))
            return functions.shifted(left, count, right.text("unit").lower().removesuffix("s"))
        return functions.scalar(operator, [left, self(right)])

    def _predicate(self, node: exp.Expr) -> str:
        if isinstance(node, exp.In):
            return self._in(node)
        only(node, "this", "expression", "low", "high", "negate")
        value = self(node.this)
        if isinstance(node, exp.Between):
            bounds = [comparable([value, self(node.args[end])]) for end in ("low", "high")]
            (above, low), (below, high) = bounds
            return f"{above.sql} >= {low.sql} AND {below.sql} <= {high.sql}"
        other = self(node.expression)
        if isinstance(node, exp.Is):
            if isinstance(node.expression, exp.Null):
                return f"{value.sql} IS NULL"
            return f"{convert(value, BOOLEAN).sql} IS NOT DISTINCT FROM {other.sql}"
        text, pattern = convert(value, STRING).sql, other.constant
        if not isinstance(pattern, str) or "\\" in pattern:
            raise NeedsSpark("this pattern")
        if isinstance(node, exp.Like):
            return f"{text} LIKE {quoted(pattern)}"
        if not re.fullmatch(_SHARED_PATTERN, pattern, re.ASCII):
            raise NeedsSpark(f"the regular expression {pattern}")
        return f"regexp_matches({text}, {quoted(pattern.replace('$', _JAVA_END))})"

    def _in(self, node: exp.In) -> str:
        only(node, "this", "expressions", "query", "negate")
        if query := node.args.get("query"):
            if not _is_whole_condition(node):
                raise NeedsSpark("IN over a query inside another expression")
            value, among = self(node.this), self._one_column(query)
            if comparable([value, among])[1] != among:
                raise NeedsSpark("IN over a query of a narrower type")
            return f"{comparable([value, among])[0].sql} IN {among.sql}"
        if not node.expressions:
            raise unknown(node)
        if not isinstance(node.this, exp.Tuple):
            value, *options = comparable([self(each) for each in (node.this, *node.expressions)])
            return f"{value.sql} IN ({', '.join(option.sql for option in options)})"
        width = len(node.this.expressions)
        if not all(
            type(row) is exp.Tuple and len(row.expressions) == width for row in node.expressions
        ):
            raise unknown(node)
        # In Spark, two rows are equal when their NULLs are in the same places.
        matches = []
        for row in node.expressions:
            pairs = zip(node.this.expressions, row.expressions, strict=True)
            sides = [comparable([self(a), self(b)]) for a, b in pairs]
            matches.append(" AND ".join(f"{a.sql} IS NOT DISTINCT FROM {b.sql}" for a, b in sides))
        return " OR ".join(matches)

    def _one_column(self, node: exp.Expr) -> Value:
        relation = self.subquery(node, self.scope)
        if len(relation.columns) != 1:
            raise NeedsSpark("a subquery of several columns")
        return Value(f"({relation.sql})", relation.columns[0].value.type)

    def _case(self, node: exp.Case) -> Value:
        branches, default = node.args["ifs"], node.args.get("default") or exp.Null()
        results = unified([*(self(each.args["true"]) for each in branches), self(default)])
        if node.this:
            pairs = [comparable([self(node.this), self(each.this)]) for each in branches]
            tests = [f"{left.sql} = {right.sql}" for left, right in pairs]
        else:
            tests = [self.condition(each.this) for each in branches]
        whens = " ".join(f"WHEN {t} THEN {r.sql}" for t, r in zip(tests, results, strict=False))
        return Value(f"CASE {whens} ELSE {results[-1].sql} END", results[0].type)

    def _call(self, node: exp.Expr) -> Value:
        """A function, with its FILTER and OVER clauses."""
        window = over = ""
        if isinstance(node, exp.Window):
            window = over = f" OVER ({self._window(node)})"
            node = node.this
        if isinstance(node, exp.Filter):
            over = f" FILTER (WHERE {self.condition(node.expression.this)}){over}"
            node = node.this
        if not isinstance(node, exp.Anonymous):
            raise unknown(node)
        name, arguments = node.name.lower(), node.expressions
        if name in functions.AGGREGATES:
            value = self._aggregate(name, arguments, over)
            return replace(value, label=None) if over else value
        if name in functions.ONLY_IN_WINDOWS and "ORDER BY" in window:
            return functions.windowed(name, list(map(self, arguments)), over)
        if over:
            raise NeedsSpark(f"the function {name} in a window or with a filter")
        if name in self.own_functions:
            return self._own_function(self.own_functions[name], list(map(self, arguments)))
        if name == "timestampadd" and len(arguments) == 3 and type(arguments[0]) is exp.Column:
            unit, count, time = arguments
            return functions.shifted(self(time), self(count), unit.name.lower())
        return functions.scalar(name, list(map(self, arguments)))

    def _aggregate(self, name: str, arguments: list[exp.Expr], over: str) -> Value:
        is_distinct = len(arguments) == 1 and isinstance(arguments[0], exp.Distinct)
        if is_distinct:
            only(arguments[0], "expressions")
            arguments = arguments[0].expressions
        elif name == "count" and arguments == [exp.Star()]:
            arguments = [exp.Literal.number(1)]
        if name in ("min_by", "max_by") and len(arguments) == 2:
            values = [self(arguments[0]), self._sort_key(arguments[1])]
        else:
            values = list(map(self, arguments))
        return functions.aggregate(name, values, is_distinct, over)

    def _listagg(self, node: exp.WithinGroup) -> Value:
        call = node.this
        if not (type(call) is exp.Anonymous and call.name.lower() == "listagg"):
            raise unknown(node)
        values = [convert(self(argument), STRING) for argument in call.expressions]
        if len(values) != 2 or values[1].constant is None:
            raise NeedsSpark("this call of listagg")
        order = order_by(node.expression, self.key)
        return Value(f"string_agg({values[0].sql}, {values[1].sql} {order})", STRING)

    def _sort_key(self, node: exp.Expr) -> Value:
        """`struct(a, b)` sorts by a and then by b, each with NULL first."""
        if not (isinstance(node, exp.Anonymous) and node.name.lower() == "struct"):
            return self(node)
        parts = (f"{key} IS NOT NULL, {key}" for key in map(self.key, node.expressions))
        return Value(f"row({', '.join(parts)})", pa.struct([]))

    def _window(self, node: exp.Expr) -> str:
        if node.alias:
            only(node, "this", "alias", "over")
            if node.alias not in self.windows:
                raise NeedsSpark(f"the window {node.alias}")
            node = self.windows[node.alias]
        only(node, "this", "partition_by", "order", "spec", "over")
        clauses = []
        if keys := node.args.get("partition_by"):
            clauses.append(f"PARTITION BY {', '.join(map(self.key, keys))}")
        if order := node.args.get("order"):
            clauses.append(order_by(order, self.key))
        if frame := node.args.get("spec"):
            clauses.append(_frame(frame))
        return " ".join(clauses)

    def _own_function(self, function: Function, arguments: list[Value]) -> Value:
        """A function of schemas/functions, whose body is written out in place of the call."""
        declared, result, body = function.parts
        if len(declared) != len(arguments):
            raise NeedsSpark("a call with the wrong number of arguments")
        given = [
            Column(name, convert(value, functions.CASTS[kind.lower()]))
            for (name, kind), value in zip(declared, arguments, strict=True)
        ]
        inside = Expressions(Scope(given), self.subquery, {}, self.own_functions)
        return cast(inside(parse(body)), functions.CASTS[result.lower()])


def order_by(order: exp.Expr, key: Callable[[exp.Expr], str]) -> str:
    only(order, "expressions")
    terms = []
    for term in order.expressions:
        only(term, "this", "desc", "nulls_first")
        direction = "DESC" if term.args.get("desc") else "ASC"
        nulls = "FIRST" if term.args.get("nulls_first") else "LAST"
        terms.append(f"{key(term.this)} {direction} NULLS {nulls}")
    return f"ORDER BY {', '.join(terms)}"


def is_aggregated(node: exp.Expr) -> bool:
    """Whether it holds an aggregate, for GROUP BY ALL."""
    if node.find(exp.Window, exp.Query):
        raise NeedsSpark("GROUP BY ALL beside a window or a subquery")
    names = {*functions.AGGREGATES, "listagg"}
    return any(call.name.lower() in names for call in node.find_all(exp.Anonymous))


def _is_whole_condition(node: exp.Expr) -> bool:
    """Elsewhere than among the conditions of WHERE, Spark's IN gives false in place of NULL."""
    around = node.parent.parent if isinstance(node.parent, exp.Not) else node.parent
    while isinstance(around, exp.And | exp.Paren):
        around = around.parent
    return isinstance(around, exp.Where) and isinstance(around.parent, exp.Select)


def _frame(frame: exp.Expr) -> str:
    only(frame, "kind", "start", "start_side", "end", "end_side")
    if frame.text("kind").upper() != "ROWS":
        raise NeedsSpark("a RANGE frame")
    bounds = []
    for end in ("start", "end"):
        bound = frame.args.get(end) or "CURRENT ROW"
        if not isinstance(bound, str) and (bound := whole_number(bound)) is None:
            raise unknown(frame)
        bounds.append(f"{bound} {frame.text(f'{end}_side')}")
    return f"ROWS BETWEEN {' AND '.join(bounds)}"


def _literal(node: exp.Literal) -> Value:
    text = node.name
    if node.is_string:
        return replace(literal(text), label=text)
    if re.fullmatch(r"[0-9]+", text):
        return replace(literal(int(text)), label=str(int(text)))
    if re.fullmatch(r"[0-9]+\.[0-9]+", text):
        return literal(Decimal(text))
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]{1,2}", text):
        return literal(float(text))
    raise NeedsSpark(f"the number {text}")
