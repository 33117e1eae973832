"""The SQL views and functions in schemas/. Each file opens with its description, as YAML."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import yaml

from egolake.core.errors import EgolakeError
from egolake.core.settings import Section
from egolake.lake.contracts import contracts
from egolake.lake.storage import names_in
from egolake.lake.store import Lake


class View(Section):
    """A view's Spark SQL, with the description that its file opens with."""

    grain: str
    meaning: str
    columns: dict[str, str]
    sql: str


class Function(Section):
    """A SQL function's CREATE statement, with its description."""

    meaning: str
    sql: str

    @property
    def parts(self) -> tuple[list[tuple[str, str]], str, str]:
        """Each parameter's name and type, the result's type, and the body."""
        [(parameters, result, body)] = re.findall(
            r"FUNCTION \w+\((.*?)\) RETURNS (\w+)\s+RETURN (.*)", self.sql, re.S
        )
        return re.findall(r"(\w+) (\w+)", parameters), result, body


Described = TypeVar("Described", View, Function)


def views(lake: Lake | None = None) -> dict[str, View]:
    """Ours, and with a lake the study's own too."""
    if lake is None:
        return _our_views()
    folder = lake.root / "schemas" / "views"
    own = _read(View, (folder / name for name in names_in(folder)))
    if taken := own.keys() & {*_our_views(), *contracts()}:
        raise EgolakeError(f"The study's view {min(taken)} has the name of another; rename it.")
    return _our_views() | own


@cache
def functions() -> dict[str, Function]:
    return _read(Function, (files("egolake.schemas") / "functions").iterdir())


@cache
def _our_views() -> dict[str, View]:
    return _read(View, (files("egolake.schemas") / "views").iterdir())


def _read(kind: type[Described], paths: Iterable[Any]) -> dict[str, Described]:
    found = {}
    for path in sorted(paths, key=lambda path: path.name):
        if not path.name.endswith(".sql"):
            continue
        header, _, sql = path.read_text("utf-8-sig").strip().removeprefix("/*").partition("*/")
        try:
            described = kind(**yaml.load(header, yaml.CSafeLoader), sql=sql.strip().rstrip(";"))
        except (yaml.YAMLError, TypeError, ValueError):
            fields = ", ".join(name for name in kind.model_fields if name != "sql")
            raise EgolakeError(f"{path} must open with /* YAML */ that gives {fields}.") from None
        found[path.name.removesuffix(".sql").casefold()] = described
    return found
