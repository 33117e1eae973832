"""The lake's tables, views and functions as SQL for any Spark with Delta."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake
from egolake.results.sql_text import identifier, literal
from egolake.results.study_columns import study_columns
from egolake.results.views import View, functions, views

# `participants` is a view of this table, with the study's own columns beside the stored ones.
STORED_PARTICIPANTS = "stored_participants"

_TEXT_OR_COMMENT = re.compile(
    r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)|--[^\n]*|/\*(?!\+).*?\*/""", re.S
)
_SQL_TYPES = {"i": "BIGINT", "f": "DOUBLE"}


def statements(lake: Lake, schema: str) -> list[str]:
    """They can be run repeatedly. They never drop a table, which might be the user's own."""
    if not re.fullmatch(r"\w+(\.\w+)?", schema, re.ASCII):
        raise EgolakeError(f"{schema!r} cannot name a schema; use letters, digits and _.")
    quoted = ".".join(map(identifier, schema.split(".")))
    defined = {"participants": participants(lake.read("participants"))} | views(lake)
    renamed = {"participants": STORED_PARTICIPANTS}
    return [
        f"CREATE SCHEMA IF NOT EXISTS {quoted}",
        f"USE {quoted}",
        *_refuse_other_lake(schema, str(lake.root)),
        *(
            f"CREATE TABLE IF NOT EXISTS {identifier(renamed.get(name, name))} USING DELTA "
            f"LOCATION {literal(lake.uri(name))}"
            for name in lake.contracts()
        ),
        *(
            _without_comments(function.sql).replace("TEMPORARY FUNCTION", "FUNCTION", 1)
            for function in functions().values()
        ),
        *(_create_view(name, defined[name]) for name in inputs_first(defined)),
    ]


def participants(stored: pd.DataFrame, source: str = STORED_PARTICIPANTS) -> View:
    """The stored rows decide which columns the study has, and their types."""
    ours = comments("participants")
    selected, described = list(ours), dict(ours)
    for name, column in study_columns(stored, ours).items():
        kind = _SQL_TYPES.get(column.values.dtype.kind, "STRING")
        cell = f"nullif(attributes[{literal(column.key)}], '')"
        cell = cell if kind == "STRING" else f"replace({cell}, ',', '.')"
        selected.append(f"TRY_CAST({cell} AS {kind}) AS {identifier(name)}")
        described[name] = column.meaning
    return View(
        grain=contracts()["participants"].grain,
        meaning="With the study's own columns.",
        columns=described,
        sql=f"SELECT {', '.join(selected)}\nFROM {source}",
    )


def comments(table: str) -> dict[str, str]:
    return {name: column.comment for name, column in contracts()[table].columns.items()}


def _refuse_other_lake(schema: str, address: str) -> list[str]:
    """Stops the script where existing tables would go on showing another lake."""
    advice = f"The schema {schema} shows another lake; drop it, or name another schema."
    return [
        f"CREATE FUNCTION IF NOT EXISTS lake_address() RETURNS STRING RETURN {literal(address)}",
        "DECLARE OR REPLACE VARIABLE egolake_check STRING",
        f"SET VAR egolake_check = (SELECT assert_true(lake_address() = {literal(address)}, "
        f"{literal(advice)}))",
    ]


def _create_view(name: str, view: View) -> str:
    columns = ",\n".join(
        f"  {identifier(column)} COMMENT {literal(meaning)}"
        for column, meaning in view.columns.items()
    )
    # The list above goes by position, and a study may describe its columns in any order.
    return (
        f"CREATE OR REPLACE VIEW {identifier(name)} (\n{columns}\n)\n"
        f"COMMENT {literal(f'One row per {view.grain}. {view.meaning}')}\n"
        f"AS SELECT {', '.join(map(identifier, view.columns))} FROM (\n"
        f"{_without_comments(view.sql)}\n)"
    )


def _without_comments(sql: str) -> str:
    bare = _TEXT_OR_COMMENT.sub(lambda found: found[1] or " ", sql)
    return "\n".join(line.rstrip() for line in bare.splitlines() if line.strip())


def inputs_first(defined: Mapping[str, View]) -> Iterator[str]:
    """The views' names, each after those of the views that it reads."""
    waiting = dict(defined)

    def after_its_inputs(name: str) -> Iterator[str]:
        if view := waiting.pop(name, None):
            sql = _without_comments(view.sql).casefold()
            for read in re.findall(r"(?:\bfrom|\bjoin|,)\s*`?(\w+)", sql):
                yield from after_its_inputs(read)
            yield name

    for name in defined:
        yield from after_its_inputs(name)
