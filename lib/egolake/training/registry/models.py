"""A study's models: their versions, and which one the nightly job uses."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from upath import UPath

import egolake
from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir
from egolake.core.settings import Sections
from egolake.training.predictor import Predictor, load_predictor
from egolake.training.registry.local import LocalStore
from egolake.training.registry.versions import (
    BUNDLE,
    BUNDLE_IN_MODEL,
    LINEAGE,
    WEIGHTS,
    Lineage,
    ModelVersion,
    write_bundle,
)
from egolake.training.settings import TrainingSettings

if TYPE_CHECKING:
    from egolake.training.registry.tracking import Run, Tracking

CHAMPION = "champion"
STARTERS = {
    lineage.parents[1].name: lineage.parent
    for lineage in sorted(Path(egolake.__file__).parent.glob(f"*/*/starter/{LINEAGE}"))
}
"""The bundles that ship, by task: each is in the folder of its task."""


class Registry:
    """In LAKE/mlflow, unless MLFLOW_TRACKING_URI names another. Opening it writes nothing."""

    def __init__(self, lake_root: str, name: str = "egolake") -> None:
        self.name = name
        self._uri = os.environ.get("MLFLOW_TRACKING_URI", "")
        self._local: LocalStore | None = None
        lake_root = lake_root.removeprefix("file://")
        if "://" not in lake_root:
            local = LocalStore(Path(lake_root).resolve())
            if not self._uri or _sqlite_file(self._uri) == local.database:
                self._local = local
        elif not self._uri:
            raise EgolakeError(
                "A lake on object storage cannot hold the model registry; set "
                "MLFLOW_TRACKING_URI to an MLflow server or to sqlite:////a/local/file.db."
            )

    @classmethod
    def of(cls, lake_root: UPath, settings: Sections) -> "Registry":
        return cls(str(lake_root), settings.of(TrainingSettings).registry_name)

    def model_name(self, task: str) -> str:
        return f"{self.name}-{task}"

    def ensure_starters(self) -> None:
        """Makes the starters version 1 and champion wherever a task has no champion yet."""
        if self._local:
            if not self._local.database.exists():
                self._local.copy_from(self._template())
            self._local.relocate()
        self._register_starters()

    def champion(self, task: str) -> ModelVersion | None:
        number = self._index.aliased(self.model_name(task), CHAMPION)
        return None if number is None else self.version(task, number)

    def version(self, task: str, number: int) -> ModelVersion:
        for entry in self._index.versions(self.model_name(task)):
            if entry[0] == number:
                return self._describe(task, *entry)
        raise EgolakeError(f"The registry has no version {number} of the {task} model.")

    def versions(self, task: str) -> list[ModelVersion]:
        """Oldest first."""
        entries = sorted(self._index.versions(self.model_name(task)))
        return [self._describe(task, *entry) for entry in entries]

    def load(self, version: ModelVersion) -> Any:
        """The predictor: plain NumPy, to be pickled and sent to executors."""
        with self._file(version.task, version.version, version.source, WEIGHTS) as path:
            return load_predictor(path)

    def run(self, name: str, parent: "Run | None" = None) -> AbstractContextManager["Run"]:
        return self._tracking.run(name, parent)

    def register(self, predictor: Predictor, lineage: Lineage, run: "Run") -> ModelVersion:
        with tempfile.TemporaryDirectory() as folder:
            write_bundle(Path(folder) / BUNDLE, predictor, lineage)
            number = self._tracking.register(
                self.model_name(lineage.task),
                Path(folder) / BUNDLE,
                run,
                f"Configuration {lineage.configuration_name}",
            )
        return self.version(lineage.task, number)

    def record_decision(self, version: ModelVersion, reason: str) -> None:
        key = f"promotion.{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self._tracking.tag_version(self.model_name(version.task), version.version, key, reason)

    def set_champion(self, version: ModelVersion) -> None:
        self._tracking.set_alias(self.model_name(version.task), CHAMPION, version.version)

    def _register_starters(self) -> None:
        for task in STARTERS:
            if self._index.aliased(self.model_name(task), CHAMPION) is None:
                # A killed attempt may have registered the starter without making it champion.
                starters = [version for version in self.versions(task) if version.is_starter]
                self.set_champion(starters[0] if starters else self._register_starter(task))

    def _register_starter(self, task: str) -> ModelVersion:
        lineage = Lineage.model_validate_json((STARTERS[task] / LINEAGE).read_bytes())
        with self.run(f"{task} starter") as run:
            run.log_parameters(lineage.configuration)
            run.log_metrics(lineage.metrics)
            return self.register(load_predictor(STARTERS[task] / WEIGHTS), lineage, run)

    def _template(self) -> LocalStore:
        """A registry of starters alone. Making one takes seconds, copying it milliseconds."""
        lineages = [(STARTERS[task] / LINEAGE).read_text("utf-8") for task in STARTERS]
        key = digest(self.name, egolake.__version__, metadata.version("mlflow"), lineages)
        template = LocalStore(cache_dir() / "registries" / key)
        if not template.database.exists():
            folder = Path(tempfile.mkdtemp()).resolve()
            try:
                fresh = Registry(str(folder), self.name)
                fresh._local = LocalStore(folder)
                fresh._register_starters()
                template.copy_from(fresh._local)
            finally:
                shutil.rmtree(folder)
        return template

    @property
    def _index(self) -> "LocalStore | Tracking":
        return self._local or self._tracking

    @cached_property
    def _tracking(self) -> "Tracking":
        from egolake.training.registry.tracking import Tracking, sqlite_uri

        if self._local:
            self._local.relocate()
            artifacts = self._local.artifacts / self.name
            return Tracking(sqlite_uri(self._local.database), self.name, artifacts.as_uri())
        # Left to itself, MLflow would put a SQLite registry's models under the working directory.
        database = _sqlite_file(self._uri)
        beside = (database.parent / "artifacts" / self.name).as_uri() if database else None
        return Tracking(self._uri, self.name, beside)

    def _describe(self, task: str, number: int, source: str, run_id: str) -> ModelVersion:
        with self._file(task, number, source, LINEAGE) as path:
            lineage = json.loads(path.read_bytes())
        return ModelVersion(version=number, source=source, run_id=run_id, **lineage)

    @contextmanager
    def _file(self, task: str, number: int, source: str, name: str) -> Iterator[Path]:
        uri = f"{source}/{BUNDLE_IN_MODEL}/{name}"
        if not uri.startswith("file:"):
            with self._tracking.downloaded(uri) as path:
                yield path
        elif (path := Path(url2pathname(urlsplit(uri).path))).exists():
            yield path
        else:
            raise EgolakeError(f"Version {number} of the {task} model has lost its file {path}.")


def _sqlite_file(uri: str) -> Path | None:
    return Path(uri.removeprefix("sqlite:///")).resolve() if uri.startswith("sqlite:///") else None
