"""The SQL views and functions in schemas/. Each file opens with its description, as YAML."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import yaml

from egolake.core.errors import EgolakeError
from egolake.core.settings import Section
from egolake.lake.contracts import contracts
from egolake.lake.storage import names_in
from egolake.lake.store import Lake
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.results.sql_text import identifier, literal
from egolake.results.study_columns import free_name

EPOCH_SECONDS = 300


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
    """egolake's views. With a lake, the study's own views and questions are included."""
    if lake is None:
        return _our_views()
    folder = lake.root / "schemas" / "views"
    own = _read(View, (folder / name for name in names_in(folder)))
    if taken := own.keys() & {*_our_views(), *contracts()}:
        raise EgolakeError(f"The study's view {min(taken)} has the name of another; rename it.")
    return _our_views() | {"epochs": _with_questions(_our_views()["epochs"], lake)} | own


def _with_questions(epochs: View, lake: Lake) -> View:
    """Adds a column for each of the study's own questions."""
    asked: list[str] = []
    with suppress(EgolakeError):  # Queries must still run when the last run's settings are lost.
        asked += lake.last_section("questions", QuestionsSettings).asked()
    own = [question for question in asked if question not in ("setting", "place")]
    if not own:
        return epochs
    columns, answers = dict(epochs.columns), []
    for question in own:
        name = free_name(question, [*columns, "started_local"])
        columns[name] = f"The answer to the question `{question}` with the most time"
        answers.append(
            "max_by(answer, struct(round(minutes, 6), answer)) "
            f"FILTER (WHERE question = {literal(question)}) AS {identifier(name)}"
        )
    sql = (
        f"SELECT {', '.join(map(identifier, columns))} FROM (\n{epochs.sql}\n) LEFT JOIN (\n"
        f"SELECT participant_id, started_at, {', '.join(answers)}\nFROM epoch_answers\n"
        f"WHERE question IN ({', '.join(map(literal, own))})\n"
        "GROUP BY participant_id, started_at\n) USING (participant_id, started_at)"
    )
    return epochs.model_copy(update={"columns": columns, "sql": sql})


@cache
def functions(epoch_seconds: int = EPOCH_SECONDS) -> dict[str, Function]:
    found = _read(Function, (files("egolake.schemas") / "functions").iterdir())
    length = found["epoch_seconds"]
    sql = length.sql.replace(f"RETURN {EPOCH_SECONDS}", f"RETURN {epoch_seconds:d}")
    return found | {"epoch_seconds": length.model_copy(update={"sql": sql})}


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
