"""Brings a stored table to its contract: adds columns and comments, and rewrites no data."""

from dataclasses import dataclass

from deltalake import DeltaTable, Field, Schema
from deltalake.exceptions import TableNotFoundError

from egolake.lake.tables import Table


@dataclass(frozen=True)
class Difference:
    """How a stored table differs from its contract."""

    is_missing: bool = False
    new_columns: tuple[str, ...] = ()
    new_comments: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    """The differences that adding columns or comments cannot remove."""


def difference(table: Table) -> Difference:
    try:
        stored = DeltaTable(str(table.folder))
    except TableNotFoundError:
        return Difference(is_missing=True)
    found, wanted = _by_name(stored.schema()), _wanted(table)
    shared = [name for name in wanted if name in found]
    conflicts = [f"its column {name} is not in the contract" for name in found.keys() - wanted]
    conflicts += [
        f"its column {name} has another type"
        for name in shared
        if found[name].type != wanted[name].type
    ]
    if bool(stored.metadata().partition_columns) != table.contract.is_partitioned:
        conflicts.append("it is partitioned differently")
    return Difference(
        new_columns=tuple(name for name in wanted if name not in found),
        new_comments=tuple(
            name for name in shared if _comment(found[name]) != _comment(wanted[name])
        ),
        conflicts=tuple(sorted(conflicts)),
    )


def evolve(table: Table) -> None:
    """Earlier rows have NULL in a new column."""
    table.create()
    stored = DeltaTable(str(table.folder))
    found, merged = _by_name(stored.schema()), []
    for name, field in _wanted(table).items():
        old = found.get(name)
        if old is None or (not _comment(old) and old.type == field.type):
            merged.append(field)
        elif _comment(old) != _comment(field):
            stored.alter.set_column_metadata(name, {"comment": _comment(field)})
    if merged:  # This also gives columns their first comments, all in one commit.
        stored.alter.add_columns(merged)


def _wanted(table: Table) -> dict[str, Field]:
    return _by_name(Schema.from_arrow(table.contract.commented))


def _by_name(schema: Schema) -> dict[str, Field]:
    return {field.name: field for field in schema.fields}


def _comment(field: Field) -> str:
    return field.metadata.get("comment", "")
