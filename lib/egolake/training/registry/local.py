"""The registry that a lake keeps in its own folder.

Importing MLflow takes seconds, so a nightly run reads its SQLite file directly.
"""

import shutil
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_ARTIFACTS = "/mlflow/artifacts/"
_COLUMNS_WITH_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@dataclass(frozen=True)
class LocalStore:
    root: Path
    """The folder that holds `mlflow/`."""

    @property
    def database(self) -> Path:
        return self.root / "mlflow" / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.root / "mlflow" / "artifacts"

    def versions(self, name: str) -> list[tuple[int, str, str]]:
        """Number, source and run of each version."""
        rows = self._select(
            "SELECT version, source, run_id FROM model_versions"
            " WHERE name = ? AND current_stage != 'Deleted_Internal'",
            name,
        )
        return [(number, self._here(source), run_id) for number, source, run_id in rows]

    def aliased(self, name: str, alias: str) -> int | None:
        rows = self._select(
            "SELECT version FROM registered_model_aliases WHERE name = ? AND alias = ?", name, alias
        )
        return rows[0][0] if rows else None

    def copy_from(self, other: "LocalStore") -> None:
        """The database comes last and in one step, so a killed copy is simply made again."""
        shutil.copytree(other.artifacts, self.artifacts, dirs_exist_ok=True)
        partial = self.database.with_suffix(f".{uuid.uuid4().hex}")
        shutil.copyfile(other.database, partial)
        if self.database.exists():
            partial.unlink()
        else:
            partial.replace(self.database)

    def relocate(self) -> None:
        """MLflow keeps absolute paths, which would lead a copied lake back to the original."""
        if not self.database.exists():
            return
        with closing(sqlite3.connect(self.database, timeout=60)) as connection, connection:
            for table, column in _COLUMNS_WITH_PATHS:
                query = f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL"
                for row, path in connection.execute(query).fetchall():
                    if (moved := self._here(path)) != path:
                        update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                        connection.execute(update, (moved, row))

    def _here(self, uri: str) -> str:
        _, found, rest = uri.rpartition(_ARTIFACTS)
        return f"{self.artifacts.as_uri()}/{rest}" if found else uri

    def _select(self, query: str, *values: str) -> list[Any]:
        if not self.database.exists():
            return []
        with closing(sqlite3.connect(self.database, timeout=60)) as connection:
            return connection.execute(query, values).fetchall()
