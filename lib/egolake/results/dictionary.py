"""The data dictionary, from schemas/. Run as a module, it prints docs/tables.md."""

import re
from difflib import get_close_matches

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.contracts import Contract, contracts
from egolake.lake.store import Lake
from egolake.results.views import functions, views

_INTRODUCTION = """\
# Tables and views

`egolake sql` and `egolake.open` query all of these by name, and so does your own Spark after
[`egolake catalog`](results.md#your-own-spark). Tables are Delta tables at `LAKE/tables/<name>`.
Times are UTC, `day` is local, and missing is NULL. In SQL, `participants` also has each of the
study's own columns.

This page is generated from `schemas/` by `python -m egolake.results.dictionary > docs/tables.md`.
"""


def listing(lake: Lake | None = None) -> pd.DataFrame:
    rows = [(name, "view", view.grain, view.meaning) for name, view in views(lake).items()]
    rows += [(name, "table", table.grain, "") for name, table in _tables(lake).items()]
    return pd.DataFrame(
        [(name, kind, f"One row per {grain}. {more}".strip()) for name, kind, grain, more in rows],
        columns=["name", "kind", "meaning"],
    )


def describe(name: str, lake: Lake | None = None) -> pd.DataFrame:
    if view := views(lake).get(name):
        return pd.DataFrame(view.columns.items(), columns=["column", "meaning"])
    if table := _tables(lake).get(name):
        return pd.DataFrame(
            [
                (heading, column.type, column.unit, column.meaning)
                for heading, column in table.columns.items()
            ],
            columns=["column", "type", "unit", "meaning"],
        )
    close = get_close_matches(name, [*views(lake), *_tables(lake)], n=1)
    hint = f"did you mean {close[0]}?" if close else "`egolake sql` with no query lists them."
    raise EgolakeError(f"There is no table or view {name}; {hint}")


def _tables(lake: Lake | None) -> dict[str, Contract]:
    return lake.contracts() if lake else contracts()


def manual_page() -> str:
    entries = listing()
    linked = entries.assign(name=[f"[`{name}`](#{name})" for name in entries["name"]])
    parts = [_INTRODUCTION, _markdown(linked)]
    for kind in ("view", "table"):
        parts.append(f"## {kind.capitalize()}s\n")
        for name, _, meaning in entries[entries["kind"] == kind].itertuples(index=False):
            if kind == "table":
                meaning += f" Key: {', '.join(f'`{key}`' for key in contracts()[name].key)}."
            columns = describe(name)
            columns["column"] = "`" + columns["column"] + "`"
            parts += [f"### {name}\n", f"{meaning}\n", _markdown(columns)]
    calls = [
        (f"`{re.findall(r'FUNCTION (.*) RETURNS', function.sql)[0]}`", function.meaning)
        for function in functions().values()
    ]
    parts += ["## Functions\n", _markdown(pd.DataFrame(calls, columns=["function", "meaning"]))]
    return "\n".join(parts)


def _markdown(rows: pd.DataFrame) -> str:
    lines = [rows.columns.str.capitalize(), ["---"] * rows.shape[1], *rows.fillna("").to_numpy()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


if __name__ == "__main__":
    print(manual_page(), end="")
