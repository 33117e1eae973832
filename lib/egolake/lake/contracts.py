"""Each table's contract, from schemas/."""

from functools import cache
from importlib.resources import files
from typing import Literal

import pandas as pd
import pyarrow as pa
import yaml

from egolake.core.settings import Section

ARROW_TYPES = {
    "string": pa.string(),
    "int": pa.int32(),
    "long": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "floats": pa.list_(pa.float32()),
    "strings": pa.list_(pa.string()),
    "map": pa.map_(pa.string(), pa.string()),
}


class Column(Section):
    """One column of a table, as its file in schemas/ describes it."""

    type: str
    meaning: str
    unit: str | None = None
    nullable: bool = False
    sensitive: Literal["path", "biometric", "image"] | None = None

    @property
    def comment(self) -> str:
        return f"{self.meaning} ({self.unit})" if self.unit else self.meaning


class Contract(Section):
    """A table's grain, key and columns."""

    name: str
    grain: str
    key: tuple[str, ...]
    columns: dict[str, Column]

    @property
    def is_partitioned(self) -> bool:
        return "participant_id" in self.key

    @property
    def sort_keys(self) -> list[tuple[str, str]]:
        """The key, as Arrow's sorting functions take it."""
        return [(name, "ascending") for name in self.key]

    @property
    def arrow(self) -> pa.Schema:
        return pa.schema((name, ARROW_TYPES[column.type]) for name, column in self.columns.items())

    @property
    def commented(self) -> pa.Schema:
        """The schema as the table's log has it, where Spark finds each column's comment."""
        return pa.schema(
            field.with_metadata({"comment": self.columns[field.name].comment})
            for field in self.arrow
        )

    def conform(self, rows: pd.DataFrame) -> pa.Table:
        """Rows as they are stored. Raises ValueError if they break the contract."""
        if rows.empty:
            return self.arrow.empty_table()
        if unknown := set(rows.columns) - set(self.columns):
            raise ValueError(f"{self.name} has no column {sorted(unknown)}")
        table = pa.table([self._array(name, rows) for name in self.columns], schema=self.arrow)
        if table.group_by(list(self.key), use_threads=False).aggregate([]).num_rows < len(rows):
            raise ValueError(f"{self.name} has rows that share a key {self.key}")
        return table

    def _array(self, name: str, rows: pd.DataFrame) -> pa.Array:
        column = self.columns[name]
        kind = ARROW_TYPES[column.type]
        if name not in rows or rows[name].isna().all():
            array = pa.nulls(len(rows), kind)
        else:
            # NaN is NULL in a column of numbers, but stays NaN inside a series.
            array = pa.array(rows[name], kind, from_pandas=column.type != "floats")
        if array.null_count and not column.nullable:
            raise ValueError(f"{self.name}.{name} must not be NULL")
        return array


@cache
def contracts() -> dict[str, Contract]:
    found = {}
    for file in sorted(files("egolake.schemas").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".yaml"):
            name = file.name.removesuffix(".yaml")
            found[name] = contract_from(name, file.read_text("utf-8"))
    return found


def contract_from(name: str, text: str) -> Contract:
    return Contract(name=name, **yaml.load(text, yaml.CSafeLoader))
