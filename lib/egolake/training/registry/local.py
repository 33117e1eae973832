"""The registry that a lake keeps in its own folder."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from upath import UPath

from egolake.core.digest import file_digest
from egolake.lake.storage import write_document
from egolake.training.registry.versions import ModelRecord

URI_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
"""Where MLflow's database holds the absolute addresses of files."""


def sqlite_uri(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


class Index(BaseModel):
    """A cached listing of a registry, since importing MLflow takes longer than an idle run."""

    database_digest: str
    root: Path
    models: dict[str, ModelRecord]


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

    def save_index(self, database_digest: str, models: dict[str, ModelRecord]) -> None:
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

        Its client cannot change them, so SQLAlchemy updates them, in one transaction.
        """
        index = self.index()
        if (index and index.root == self.root) or not self.database.exists():
            return
        import sqlalchemy as sql

        options = {"poolclass": sql.NullPool, "connect_args": {"timeout": 60}}
        with self._lock():
            with sql.create_engine(sqlite_uri(self.database), **options).begin() as connection:
                for table_name, name in URI_COLUMNS:
                    table = sql.table(table_name, column := sql.column(name, sql.String))
                    for uri in set(connection.scalars(sql.select(column))):
                        if uri and (moved := self.relocated(uri)) != uri:
                            connection.execute(table.update().where(column == uri), {name: moved})
            database_digest = file_digest(self.database)
        if index:
            self.save_index(database_digest, index.models)

    @property
    def _index_file(self) -> Path:
        return self.root / "mlflow" / "index.json"

    def _lock(self) -> FileLock:
        return FileLock(self.root / "mlflow" / "lock")
