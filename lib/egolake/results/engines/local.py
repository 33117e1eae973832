"""Runs Spark SQL in this process, on DuckDB, so that no Java has to start."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa

from egolake.core.locations import is_remote
from egolake.lake.parquet import DataFile
from egolake.results.engines.sources import SUMMARIES, Sources
from egolake.results.engines.translation.queries import Translator
from egolake.results.engines.translation.scopes import Column, Relation
from egolake.results.engines.translation.syntax import NeedsSpark
from egolake.results.engines.translation.values import TIMESTAMP, Value, duckdb_type, quoted
from egolake.results.study_columns import study_columns

MAX_ROWS = 200_000_000
"""A larger table goes to Spark."""
MAX_BYTES_IN_MEMORY = 200 * 10**6
"""The largest table that is read whole. A larger one on object storage goes to Spark."""

_SETTINGS: dict[str, Any] = {
    # DuckDB would otherwise download extensions, and spill rows into the working directory.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    # It groups a table's photos before they are joined, which saves no rows and doubles the time.
    "disabled_optimizers": "partial_aggregate_pushdown",
}
_PARTICIPANT_OF_FILE = "url_decode(regexp_extract(filename, 'participant_id=([^/]*)/[^/]*$', 1))"


class LocalEngine:
    """A private DuckDB database that defines each table when a query first needs it."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._lake, self._joined = sources, sources.lake, sources.joined
        self._database = duckdb.connect(config=_SETTINGS)
        self._database.execute("SET enable_progress_bar = false")
        self._known: dict[str, tuple[int, Relation]] = {}

    def arrow(self, query: str, values: Mapping[str, Any]) -> pa.Table:
        """Raises NeedsSpark unless the result is the one that Spark would give."""
        names = [*self._lake.contracts(), *self._joined]
        tables = {name: partial(self._table, name) for name in names}
        translator = Translator(tables, self._sources.views, self._sources.functions, values)
        try:
            relation = translator.translate(query)
            rows = self._database.sql(relation.sql).to_arrow_table()
        except duckdb.Error as error:
            # Such as a division by zero, which Spark will explain, or too little memory.
            raise NeedsSpark(f"what DuckDB could not do ({str(error).splitlines()[0]})") from error
        types = [column.value.type for column in relation.columns]
        columns = [
            pa.nulls(len(rows)) if pa.types.is_null(kind) else cells.cast(kind)
            for cells, kind in zip(rows.columns, types, strict=True)
        ]
        return pa.table(columns, [column.name for column in relation.columns])

    def _table(self, name: str) -> Relation:
        version = 0 if name in self._joined else self._sources.version(name)
        if name not in self._known or self._known[name][0] != version:
            self._known[name] = version, self._define(name, version)
        return self._known[name][1]

    def _define(self, name: str, version: int) -> Relation:
        if name in self._joined:
            return self._from_arrow(name, self._joined[name])
        table = self._lake.table(name)
        files, is_on_disk = table.files(version), not is_remote(self._lake.root)
        fits = name == "participants" or sum(f.size_bytes for f in files) <= MAX_BYTES_IN_MEMORY
        if sum(file.rows or 0 for file in files) > MAX_ROWS or not (fits or is_on_disk):
            raise NeedsSpark(f"a table as large as {name}")
        if files and is_on_disk and not (fits and name in SUMMARIES):
            return self._from_files(name, files)
        rows = self._sources.scan(name, version)
        if name == "participants":
            own = study_columns(rows.to_pandas(maps_as_pydicts="strict"), rows.column_names)
            for heading, column in own.items():
                rows = rows.append_column(heading, pa.array(column.values))
        return self._from_arrow(name, rows)

    def _from_arrow(self, name: str, rows: pa.Table) -> Relation:
        # Numbered, because DuckDB cannot tell names apart by letter case.
        numbered = [f"c{place}" for place in range(rows.num_columns)]
        self._database.register(f"rows_of_{name}", rows.rename_columns(numbered))
        return self._view(name, rows.schema, numbered, _identifier(f"rows_of_{name}"))

    def _from_files(self, name: str, files: Sequence[DataFile]) -> Relation:
        """A condition on the participant then skips the other participants' files."""
        contract = self._lake.table(name).contract
        schema = contract.arrow
        # With a schema, a column that was added after a file was written reads as NULL.
        types = ["TIMESTAMPTZ" if kind == TIMESTAMP else duckdb_type(kind) for kind in schema.types]
        expected = ", ".join(
            f"{quoted(column)}: {{name: 'c{place}', type: '{types[place]}', default_value: NULL}}"
            for place, column in enumerate(schema.names)
        )
        cells = [f"c{place}" for place in range(len(schema))]
        if contract.is_partitioned:
            cells[schema.get_field_index("participant_id")] = _PARTICIPANT_OF_FILE
        paths = ", ".join(quoted(file.path) for file in files)
        options = f"schema = MAP {{{expected}}}, filename = true, hive_partitioning = false"
        return self._view(name, schema, cells, f"read_parquet([{paths}], {options})")

    def _view(self, name: str, schema: pa.Schema, cells: list[str], source: str) -> Relation:
        plain = [
            f"make_timestamp(epoch_us({cell}))" if kind == TIMESTAMP else cell
            for kind, cell in zip(schema.types, cells, strict=True)
        ]
        selected = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(plain))
        view = _identifier(f"table_{name}")
        self._database.execute(f"CREATE OR REPLACE VIEW {view} AS SELECT {selected} FROM {source}")
        columns = [Column(field.name, Value("", field.type)) for field in schema]
        return Relation(f"FROM {view}", columns)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
