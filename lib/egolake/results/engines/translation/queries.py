"""Translates a query: its FROM clause, its SELECT list and the clauses after them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import pyarrow as pa
from sqlglot import exp

from egolake.results.engines.translation.expressions import Expressions, is_aggregated, order_by
from egolake.results.engines.translation.scopes import Column, Relation, Scope, refuse_misspelling
from egolake.results.engines.translation.syntax import (
    NeedsSpark,
    only,
    parse,
    unknown,
    whole_number,
)
from egolake.results.engines.translation.values import Value, comparable, unified
from egolake.results.views import Function, View

_JOINS = {
    ("", ""): "INNER",
    ("", "INNER"): "INNER",
    ("", "CROSS"): "INNER",
    **{(side, kind): side for side in ("LEFT", "RIGHT", "FULL") for kind in ("", "OUTER")},
    **{(side, kind): kind for side in ("", "LEFT") for kind in ("SEMI", "ANTI")},
}
_SELECT = ("expressions", "distinct", "from_", "joins", "laterals", "where", "group", "having")
_ANY_QUERY = ("with_", "order", "limit", "offset")

Named = Mapping[str, Relation]
"""Common table expressions, by their names in lower case."""


class Translator:
    """Translates one query, with the views that it reads written out inside it."""

    def __init__(
        self,
        tables: Mapping[str, Callable[[], Relation]],
        views: Mapping[str, View],
        functions: Mapping[str, Function],
        parameters: Mapping[str, Any],
    ) -> None:
        self._tables, self._views = tables, views
        self._functions, self._parameters = functions, parameters
        self._aliases = (f"t{number}" for number in count())
        self._stored: dict[str, Relation] = {}

    def translate(self, sql: str) -> Relation:
        try:
            relation = self._query(parse(sql), {}, None)
        except RecursionError:
            raise NeedsSpark("so deep a query") from None
        if any(column.name is None for column in relation.columns):
            raise NeedsSpark("an expression without a name; add AS and a name")
        return relation

    def _query(self, node: exp.Expr, named: Named, outer: Scope | None) -> Relation:
        if definitions := node.args.get("with_"):
            only(definitions, "expressions")
            for each in definitions.expressions:
                only(each, "this", "alias")
                named = {**named, _alias(each): self._query(each.this, named, outer)}
        if type(node) is exp.Select:
            return self._select(node, named, outer)
        if type(node) is exp.Subquery:
            only(node, "this", "alias")
            return self._query(node.this, named, outer)
        if type(node) is exp.Union:
            return self._union(node, named, outer)
        raise unknown(node)

    def _expressions(self, scope: Scope, named: Named) -> Expressions:
        return Expressions(
            scope,
            lambda node, around: self._query(node, named, around),
            self._parameters,
            self._functions,
        )

    def _union(self, node: exp.Expr, named: Named, outer: Scope | None) -> Relation:
        only(node, "this", "expression", "distinct", *_ANY_QUERY)
        (left, first), (right, second) = (
            self._aliased(self._query(side, named, outer)) for side in (node.this, node.expression)
        )
        if len(first) != len(second):
            raise NeedsSpark("a UNION of different widths")
        pairs = [unified([a.value, b.value]) for a, b in zip(first, second, strict=True)]
        if node.args.get("distinct"):
            pairs = list(map(comparable, pairs))
        sql = (" UNION " if node.args.get("distinct") else " UNION ALL ").join(
            f"SELECT {_numbered([pair[side] for pair in pairs])} FROM {source}"
            for side, source in enumerate([left, right])
        )
        columns = [Column(each.name, pair[0]) for each, pair in zip(first, pairs, strict=True)]
        source, columns = self._aliased(Relation(sql, columns))
        translate = self._expressions(Scope(columns), named)
        ending = _ending(node, translate, columns)
        return Relation(f"SELECT * FROM {source} {ending}", columns)

    def _select(self, node: exp.Expr, named: Named, outer: Scope | None) -> Relation:
        only(node, *_SELECT, "windows", *_ANY_QUERY)
        source, columns = self._from(node, named, outer)
        aliases = frozenset(item.alias.lower() for item in node.expressions if item.alias)
        translate = self._expressions(Scope(columns, outer, aliases), named)
        translate.windows = {each.name: each for each in node.args.get("windows") or ()}
        items = [pair for item in node.expressions for pair in _outputs(item, translate)]
        outputs = [column for _, column in items]
        values = [column.value for column in outputs]
        clauses = ["SELECT"]
        if distinct := node.args.get("distinct"):
            only(distinct)
            clauses.append("DISTINCT")
            values = [comparable([value])[0] for value in values]
        clauses += [_numbered(values), f"FROM {source}"]
        if where := node.args.get("where"):
            clauses.append(f"WHERE {translate.condition(where.this)}")
        if (group := node.args.get("group")) and (keys := _group_keys(group, translate, items)):
            clauses.append(f"GROUP BY {', '.join(keys)}")
        translate.outputs = outputs
        if having := node.args.get("having"):
            clauses.append(f"HAVING {translate.condition(having.this)}")
        return Relation(" ".join([*clauses, _ending(node, translate, outputs)]), outputs)

    def _from(self, node: exp.Expr, named: Named, outer: Scope | None) -> tuple[str, list[Column]]:
        if not (start := node.args.get("from_")):
            if node.args.get("joins") or node.args.get("laterals"):
                raise unknown(node)
            return "(SELECT 1)", []
        sql, columns = self._source(start.this, named, outer)
        joins = node.args.get("joins") or []
        # A comma binds more weakly than JOIN, which sqlglot's flat list does not show.
        if len({bool(j.args.get("on") or j.args.get("using") or j.kind) for j in joins}) > 1:
            raise NeedsSpark("a comma among joins")
        for join in joins:
            sql, columns = self._join(sql, columns, join, named, outer)
        for lateral in node.args.get("laterals") or []:
            sql, columns = self._lateral_view(sql, columns, lateral, named)
        return sql, columns

    def _source(
        self, node: exp.Expr, named: Named, outer: Scope | None
    ) -> tuple[str, list[Column]]:
        only(node, "this", "alias")
        if type(node) is exp.Subquery:
            return self._aliased(self._query(node, named, outer), _alias(node))
        if type(node) is not exp.Table or type(node.this) is not exp.Identifier:
            raise NeedsSpark("this source of rows")
        name = node.name.lower()
        relation = named.get(name) or self._table_or_view(name, named)
        return self._aliased(relation, _alias(node) or name)

    def _table_or_view(self, name: str, named: Named) -> Relation:
        if name not in self._stored:
            if name in self._tables:
                self._stored[name] = self._tables[name]()
            elif name in self._views:
                view = self._views[name]
                self._stored[name] = _documented(self._query(parse(view.sql), {}, None), view)
            else:
                refuse_misspelling(name, [*named, *self._tables, *self._views])
                raise NeedsSpark(f"the table {name}")
        return self._stored[name]

    def _aliased(self, relation: Relation, table: str = "") -> tuple[str, list[Column]]:
        alias = next(self._aliases)
        return f"({relation.sql}) AS {alias}", [
            Column(column.name, Value(f"{alias}.c{place}", column.value.type), table)
            for place, column in enumerate(relation.columns)
        ]

    def _join(
        self, sql: str, left: list[Column], join: exp.Expr, named: Named, outer: Scope | None
    ) -> tuple[str, list[Column]]:
        only(join, "this", "side", "kind", "on", "using")
        if not (kind := _JOINS.get((join.text("side").upper(), join.text("kind").upper()))):
            raise NeedsSpark("this kind of join")
        source, right = self._source(join.this, named, outer)
        columns, condition = left + right, "true"
        if using := join.args.get("using"):
            columns, condition = _join_using([each.name for each in using], left, right, kind)
        elif on := join.args.get("on"):
            condition = self._expressions(Scope(columns, outer), named).condition(on)
        if kind in ("SEMI", "ANTI"):
            dropped = {column.value.sql for column in right}
            columns = [column for column in columns if column.value.sql not in dropped]
        return f"{sql} {kind} JOIN {source} ON {condition}", columns

    def _lateral_view(
        self, sql: str, columns: list[Column], lateral: exp.Expr, named: Named
    ) -> tuple[str, list[Column]]:
        """Several UNNESTs in one SELECT list advance together, as the columns of `stack` do."""
        only(lateral, "this", "view", "alias")
        call, names = lateral.this, lateral.alias_column_names
        if not (isinstance(call, exp.Anonymous) and lateral.args.get("view") and names):
            raise unknown(lateral)
        arguments = list(map(self._expressions(Scope(columns), named), call.expressions))
        arrays = _generated(call.name.lower(), arguments, len(names))
        table = lateral.alias.lower()
        columns = columns + [
            Column(name, Value(f"unnest({array.sql})", array.type.value_type), table)
            for name, array in zip(names, arrays, strict=True)
        ]
        wider = f"SELECT {_numbered([column.value for column in columns])} FROM {sql}"
        source, renamed = self._aliased(Relation(wider, columns))
        return source, [
            replace(old, value=new.value) for old, new in zip(columns, renamed, strict=True)
        ]


def _alias(node: exp.Expr) -> str:
    if alias := node.args.get("alias"):
        only(alias, "this")
    return node.alias.lower()


def _numbered(values: Sequence[Value]) -> str:
    return ", ".join(f"{value.sql} AS c{place}" for place, value in enumerate(values))


def _documented(relation: Relation, view: View) -> Relation:
    """A view has the columns that its description lists, in that order."""
    places = {(column.name or "").lower(): at for at, column in enumerate(relation.columns)}
    if len(places) < len(relation.columns) or {name.lower() for name in view.columns} - {*places}:
        raise NeedsSpark("a view whose columns differ from its description")
    columns = [
        Column(name, Value(f"v.c{at}", relation.columns[at].value.type))
        for name, at in ((name, places[name.lower()]) for name in view.columns)
    ]
    listed = _numbered([column.value for column in columns])
    return Relation(f"SELECT {listed} FROM ({relation.sql}) AS v", columns)


def _join_using(
    names: list[str], left: list[Column], right: list[Column], kind: str
) -> tuple[list[Column], str]:
    """Spark puts the keys first. DuckDB would leave them where they are in the left table."""
    keys, hidden, tests, paired = [], [], [], []
    for name in names:
        sides = [Scope(side).matches(name) for side in (left, right)]
        if any(len(found) != 1 for found in sides):
            raise NeedsSpark(f"USING ({name})")
        [a], [b] = sides
        paired += [a, b]
        tests.append(" = ".join(value.sql for value in comparable([a.value, b.value])))
        if kind == "FULL":
            x, y = unified([a.value, b.value])
            keys.append(Column(a.name, Value(f"coalesce({x.sql}, {y.sql})", x.type)))
            hidden += [a, b]
        else:
            keys.append(b if kind == "RIGHT" else a)
            hidden.append(a if kind == "RIGHT" else b)
    rest = [column for column in left + right if column not in paired]
    return [*keys, *rest, *(replace(c, is_hidden=True) for c in hidden)], " AND ".join(tests)


def _generated(name: str, arguments: list[Value], width: int) -> list[Value]:
    """An array for each column that `explode` or `stack` makes."""
    if name == "explode" and len(arguments) == width == 1 and pa.types.is_list(arguments[0].type):
        return arguments
    if name == "stack" and arguments and arguments[0].constant == (len(arguments) - 1) / width:
        columns = [unified(arguments[1 + place :: width]) for place in range(width)]
        return [
            Value(f"[{', '.join(cell.sql for cell in cells)}]", pa.list_(cells[0].type))
            for cells in columns
        ]
    raise NeedsSpark(f"LATERAL VIEW {name}")


def _outputs(item: exp.Expr, translate: Expressions) -> Iterator[tuple[exp.Expr, Column]]:
    """The columns that an item of the SELECT list gives, each beside the item."""
    star, table = (item.this, item.table.lower()) if type(item) is exp.Column else (item, "")
    if isinstance(star, exp.Star):
        only(star)
        only(item, "this", "table")
        columns = [c for c in translate.scope.columns if not table or c.table == table]
        if not columns or (table and any(c.is_hidden for c in translate.scope.columns)):
            raise NeedsSpark(f"{table}.* here")
        yield from ((item, Column(c.name, c.value)) for c in columns if not c.is_hidden)
    elif type(item) is exp.Alias:
        yield item, Column(item.alias, translate(item.this))
    else:
        value = translate(item)
        yield item, Column(value.label, value)


def _group_keys(
    group: exp.Expr, translate: Expressions, items: list[tuple[exp.Expr, Column]]
) -> list[str]:
    if group.args.get("all"):
        only(group, "all")
        if translate.scope.knows("all"):
            raise NeedsSpark("GROUP BY ALL beside a column called all")
        return [comparable([c.value])[0].sql for item, c in items if not is_aggregated(item)]
    only(group, "expressions")
    outputs = [column for _, column in items]
    keys = []
    for node in group.expressions:
        # Unlike ORDER BY, this prefers a column of the input to an alias.
        is_input = type(node) is exp.Column and translate.scope.matches(node.name)
        place = None if is_input else _place(node, outputs)
        keys.append(
            translate.key(node) if place is None else comparable([outputs[place].value])[0].sql
        )
    return keys


def _place(node: exp.Expr, outputs: list[Column]) -> int | None:
    """The output that a position or a bare name refers to."""
    if type(node) is exp.Paren:
        raise NeedsSpark("a key in brackets")
    if (position := whole_number(node)) is not None:
        if not 1 <= position <= len(outputs):
            raise NeedsSpark(f"the position {position}")
        return position - 1
    if type(node) is exp.Column and not node.table:
        places = [place for place, column in enumerate(outputs) if column.is_called(node.name)]
        if len(places) == 1:
            return places[0]
    return None


def _ending(node: exp.Expr, translate: Expressions, outputs: list[Column]) -> str:
    """ORDER BY, LIMIT and OFFSET."""

    def key(term: exp.Expr) -> str:
        if (place := _place(term, outputs)) is not None:
            comparable([outputs[place].value])
            return str(place + 1)
        sql = translate.key(term)
        if node.args.get("distinct") and sql not in [column.value.sql for column in outputs]:
            raise NeedsSpark("ORDER BY an expression after DISTINCT")
        return sql

    clauses = [order_by(node.args["order"], key)] if node.args.get("order") else []
    for name in ("limit", "offset"):
        if clause := node.args.get(name):
            only(clause, "expression")
            if (rows := whole_number(clause.expression)) is None:
                raise unknown(clause)
            clauses.append(f"{name.upper()} {rows}")
    return " ".join(clauses)
