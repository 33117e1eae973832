"""A study's own steps, tables and views, from the folder that `runner.extensions` names.

The run copies the tables' and views' descriptions into the lake, so that every other command
knows them without the study's code.
"""

import re
import runpy
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import ValidationError

from egolake.core.digest import file_digest
from egolake.core.errors import EgolakeError
from egolake.core.step import Step
from egolake.core.yaml_text import parse_yaml
from egolake.lake.contracts import ARROW_TYPES, Contract, contract_from, contracts
from egolake.lake.evolution import Difference, difference, evolve
from egolake.lake.receipts import Receipts
from egolake.lake.storage import names_in, remove_folder, write_document
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.settings import Settings


@dataclass(frozen=True)
class Extensions:
    """All the steps of a run, and the tables and views that the study has added."""

    steps: tuple[Step, ...]
    """egolake's steps, followed by the study's."""
    tables: dict[str, Contract] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    """The text of each table's and view's file, by its path under the lake's `schemas`."""

    @classmethod
    def of(cls, settings: Settings) -> "Extensions":
        if (folder := settings.runner.extensions) is None:
            return cls(STEPS)
        definitions, tables = {}, {}
        for file in _files(folder, "*.yaml"):
            definitions[file.name] = _read_definition(file, {*contracts(), *_our_views()})
            tables[file.stem] = _contract(file, definitions[file.name])
        for file in _files(folder, "*.sql"):
            definitions[f"views/{file.name}"] = _view(file, {*contracts(), *_our_views(), *tables})
        own = [step for file in _files(folder, "*.py") for step in _steps(file, tables, settings)]
        return cls((*STEPS, *_ordered(own, tables, folder)), tables, definitions)

    def install(self, lake: Lake, receipts: Mapping[str, Receipts]) -> None:
        """Drops any table that is no longer described, since excluded photos would stay in it."""
        done = {step for own in receipts.values() for step in own.steps}
        own_steps = done - {step.name for step in STEPS}
        for name in lake.contracts().keys() - contracts().keys() - self.tables.keys():
            drop_table(lake, name, receipts, own_steps)
        for folder in ("", "views/"):
            for name in names_in(lake.root / "schemas" / folder):
                if name != "views" and folder + name not in self.definitions:
                    (lake.root / "schemas" / folder / name).unlink()
        for path, text in self.definitions.items():
            write_document(lake.root / "schemas" / path, text)
        for name in self.tables:
            found = difference(lake.table(name))
            if found.conflicts:
                drop_table(lake, name, receipts, own_steps)
            if found != Difference():
                evolve(lake.table(name))


def drop_table(
    lake: Lake, table: str, receipts: Mapping[str, Receipts], steps: Collection[str]
) -> None:
    """Deletes a derived table, and the receipts of the `steps` that would make it again."""
    remove_folder(lake.root / "tables" / table)
    for own in receipts.values():
        own.rows.pop(table, None)
        own.file_digests.pop(table, None)
        own.steps = {name: units for name, units in own.steps.items() if name not in steps}
    lake.receipts.save(receipts.values())


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(file for file in folder.glob(pattern) if not file.name.startswith("."))


def _our_views() -> set[str]:
    folder = files("egolake.schemas") / "views"
    return {file.name.removesuffix(".sql") for file in folder.iterdir()}


def _read_definition(file: Path, taken: set[str]) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", file.stem):
        raise EgolakeError(f"{file} must be named in lower-case letters, digits and underscores.")
    if file.stem in taken:
        raise EgolakeError(f"There is a table or view {file.stem} already; rename {file}.")
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise EgolakeError(f"{file} is not text in UTF-8; save it as that.") from None


def _view(file: Path, taken: set[str]) -> str:
    text = _read_definition(file, taken).strip().rstrip(";")
    header = re.match(r"/\*(.*?)\*/", text, re.DOTALL)
    try:
        fields = parse_yaml(header[1], str(file)) if header else None
    except EgolakeError:
        fields = None
    if not isinstance(fields, dict) or fields.keys() != {"grain", "meaning", "columns"}:
        raise EgolakeError(
            f"{file} must open with a /* comment */ that gives grain, meaning and columns in YAML."
        )
    return text


def _contract(file: Path, text: str) -> Contract:
    try:
        contract = contract_from(file.stem, text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise EgolakeError(f"{file} does not describe a table: {where}: {first['msg']}.") from None
    except (yaml.YAMLError, TypeError):
        raise EgolakeError(f"{file} must give a table's grain, key and columns in YAML.") from None
    if "participant_id" not in contract.key or not contract.columns.keys() >= set(contract.key):
        raise EgolakeError(
            f"{file}: the key must name columns of the table, with participant_id for erasure."
        )
    for name, column in contract.columns.items():
        fixed = {"participant_id": "string", "day": "date"}
        if column.type not in (allowed := [fixed[name]] if name in fixed else list(ARROW_TYPES)):
            raise EgolakeError(f"{file}: the type of {name} must be {' or '.join(allowed)}.")
    return contract


def _steps(file: Path, tables: Mapping[str, Contract], settings: Settings) -> list[Step]:
    try:
        step = runpy.run_path(str(file)).get("STEP")
    except Exception as error:
        raise EgolakeError(f"{file} failed with {type(error).__name__}: {error}") from error
    if not isinstance(step, Step):
        raise EgolakeError(f"{file} must set STEP to an egolake.core.step.Step.")
    known = {**contracts(), **tables}
    problems = [
        f"it writes {table}, which needs a {table}.yaml beside it"
        for table in step.writes
        if table not in tables
    ]
    problems += [
        f"a step of grain day needs the column day in {table}"
        for table in step.writes
        if step.grain == "day" and table in tables and "day" not in tables[table].columns
    ]
    for table, columns in step.reads.items():
        if table not in known or table == "runs":
            problems.append(f"it cannot read {table}, which is not a table of participants' rows")
        else:
            unknown = set(columns or ()) - known[table].columns.keys()
            problems += [f"{table} has no column {column}" for column in sorted(unknown)]
    sections = filter(None, (step.section, *step.also))
    problems += [f"there is no section {name}" for name in sections if not hasattr(settings, name)]
    if step.grain not in ("day", "participant"):
        problems.append("its grain must be day or participant")
    if problems:
        raise EgolakeError(f"The step in {file} cannot run: {problems[0]}.")
    return [replace(step, code=file_digest(file))]


def _ordered(own: list[Step], tables: Mapping[str, Contract], folder: Path) -> list[Step]:
    names = [step.name for step in (*STEPS, *own)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise EgolakeError(f"Two steps are called {twice[0]}; rename the one in {folder}.")
    writers = {table: [step.name for step in own if table in step.writes] for table in tables}
    if odd := [table for table, steps in writers.items() if len(steps) != 1]:
        raise EgolakeError(f"Exactly one step in {folder} must write the table {odd[0]}.")
    before = {
        step.name: [writers[t][0] for t in step.reads if t in tables and t not in step.writes]
        for step in own
    }
    try:
        order = list(TopologicalSorter(before).static_order())
    except CycleError as error:
        circle = ", ".join(error.args[1][1:])
        raise EgolakeError(f"The steps {circle} in {folder} depend on each other.") from None
    return sorted(own, key=lambda step: order.index(step.name))
