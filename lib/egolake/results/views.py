"""The SQL views and functions in schemas/. Each file opens with its description, as YAML."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from egolake.core.settings import Section


class View(Section):
    grain: str
    meaning: str
    columns: dict[str, str]
    sql: str


class Function(Section):
    meaning: str
    sql: str


@cache
def views() -> dict[str, View]:
    return {name: View(**fields) for name, fields in _described("views")}


@cache
def functions() -> dict[str, Function]:
    return {name: Function(**fields) for name, fields in _described("functions")}


def _described(folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for file in sorted((files("egolake.schemas") / folder).iterdir(), key=lambda file: file.name):
        header, _, sql = file.read_text("utf-8").removeprefix("/*").partition("*/")
        yield file.name.removesuffix(".sql"), {**yaml.load(header, yaml.CSafeLoader), "sql": sql}
