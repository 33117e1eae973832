"""Which column a name refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from egolake.core.errors import EgolakeError
from egolake.results.engines.translation.syntax import NeedsSpark
from egolake.results.engines.translation.values import Value


@dataclass(frozen=True)
class Column:
    """A column that a clause can refer to."""

    name: str | None
    """None for an expression without an alias, whose name in Spark is not known."""
    value: Value
    table: str = ""
    """The name or alias that may stand before it, in lower case."""
    is_hidden: bool = False
    """After `JOIN ... USING`, the other side's copy of a key is found only with its table."""

    def is_called(self, name: str) -> bool:
        return self.name is not None and self.name.lower() == name.lower()


@dataclass(frozen=True)
class Relation:
    """A translated query. Its SQL names the columns c0, c1 and so on."""

    sql: str
    columns: list[Column]


@dataclass(frozen=True)
class Scope:
    """The columns of a FROM clause, and of the queries around it."""

    columns: Sequence[Column] = ()
    outer: "Scope | None" = None
    aliases: frozenset[str] = frozenset()
    """The SELECT list's own names, which Spark also lets later items use."""

    def matches(self, name: str, table: str = "") -> list[Column]:
        return [
            column
            for column in self.columns
            if column.is_called(name)
            and (column.table == table.lower() if table else not column.is_hidden)
        ]

    def find(self, name: str, table: str = "") -> Value:
        found = self.matches(name, table)
        if len(found) == 1:
            return replace(found[0].value, label=name, constant=None)
        if found or name.lower() in self.aliases:
            raise NeedsSpark(f"the name {name}, which could mean several things")
        if self.outer and self.outer.knows(name, table):
            return self.outer.find(name, table)
        if not table and not name.lower().startswith(("_", "current_", "grouping_")):
            refuse_misspelling(name, [column.name for column in self.columns if column.name])
        raise NeedsSpark(f"the name {name}")

    def knows(self, name: str, table: str = "") -> bool:
        is_known = self.matches(name, table) or name.lower() in self.aliases
        return bool(is_known or (self.outer and self.outer.knows(name, table)))


def refuse_misspelling(name: str, known: Sequence[str]) -> None:
    """Saves starting Spark only to be told of a typing error."""
    spellings = {each.lower(): each for each in known}
    close = get_close_matches(name.lower(), spellings, n=1, cutoff=0.8)
    if close and close[0] != name.lower():
        raise EgolakeError(f"`{name}` cannot be found; did you mean `{spellings[close[0]]}`?")
