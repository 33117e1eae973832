"""The registry that a lake keeps in its own folder."""

import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from upath import UPath

from egolake.core.digest import file_digest
from egolake.lake.storage import write_document
from egolake.training.registry.versions import Listing

URI_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
"""Where MLflow's database holds the absolute addresses of files."""


class Index(BaseModel):
    """A cached listing of a registry, since importing MLflow takes longer than an idle run."""

    database_digest: str
    root: Path
    models: dict[str, Listing]


@dataclass(frozen=True)
class LocalStore:
    """The files of a lake's own registry: a SQLite database, the artifacts and the index."""

    root: Path
    """The folder that holds `mlflow/`."""

    @property
    def database(self) -> Path:
        return self.root / "mlflow" / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.root / "mlflow" / "artifacts"

    def index(self) -> Index | None:
        """None once anything, MLflow's own UI included, has changed the database."""
        with suppress(FileNotFoundError, ValidationError):
            index = Index.model_validate_json(self._index_file.read_bytes())
            if index.database_digest == file_digest(self.database):
                return index
        return None

    def keep_index(self, database_digest: str, models: dict[str, Listing]) -> None:
        index = Index(database_digest=database_digest, root=self.root, models=models)
        with self._lock():
            write_document(UPath(self._index_file), index.model_dump_json())

    def relocated(self, uri: str) -> str:
        """The address in this lake of a file in any lake's artifacts. Others stay as they are."""
        before, found, inside = uri.rpartition("/mlflow/artifacts/")
        return f"{self.artifacts.as_uri()}/{inside}" if found and before[:5] == "file:" else uri

    def copy_from(self, other: "LocalStore") -> None:
        """The database comes last and in one step, so a killed copy is simply made again."""
        with self._lock():
            if not self.database.exists():
                shutil.copytree(other.artifacts, self.artifacts, dirs_exist_ok=True)
                shutil.copyfile(other._index_file, self._index_file)
                draft = self.database.with_suffix(".draft")
                shutil.copyfile(other.database, draft).replace(self.database)

    def relocate(self) -> None:
        """MLflow keeps absolute paths, which would lead a copied lake back to the original.

        Its client cannot change them, so they are updated in SQL, in one transaction.
        """
        index = self.index()
        if (index and index.root == self.root) or not self.database.exists():
            return
        with self._lock(), closing(sqlite3.connect(self.database, timeout=60)) as stored:
            stored.create_function("relocated", 1, lambda uri: uri and self.relocated(uri))
            with stored:
                for table, column in URI_COLUMNS:
                    new = f"relocated({column})"
                    stored.execute(f"UPDATE {table} SET {column} = {new} WHERE {column} != {new}")
            database_digest = file_digest(self.database)
        if index:
            self.keep_index(database_digest, index.models)

    @property
    def _index_file(self) -> Path:
        return self.root / "mlflow" / "index.json"

    def _lock(self) -> FileLock:
        return FileLock(self.root / "mlflow" / "lock")
