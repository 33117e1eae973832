"""A study's models: their versions, and which one the nightly job uses."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from upath import UPath

import egolake
from egolake.core.digest import digest, file_digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir
from egolake.core.settings import Sections
from egolake.lake.state import read_state, update_state
from egolake.lake.store import Lake
from egolake.training.predictor import Predictor, load_predictor
from egolake.training.registry.address import TO_CHANGE, Address, given_uri, lake_uri, sqlite_file
from egolake.training.registry.local import LocalStore, sqlite_uri
from egolake.training.registry.versions import (
    BUNDLE_IN_MODEL,
    CHAMPION,
    DECISION,
    LINEAGE,
    WEIGHTS,
    Lineage,
    ModelRecord,
    ModelVersion,
    VersionRecord,
    write_bundle,
)
from egolake.training.settings import TrainingSettings

if TYPE_CHECKING:
    from egolake.training.registry.tracking import Run, Tracking

STARTERS = {
    lineage.parents[1].name: lineage.parent
    for folder in ("*", "*/*")
    for lineage in sorted(Path(egolake.__file__).parent.glob(f"{folder}/starter/{LINEAGE}"))
}
"""The bundles that ship, by task: each is in the folder of its task."""


def load_starter(task: str) -> Any:
    return load_predictor(STARTERS[task] / WEIGHTS)


class Registry:
    """A study's MLflow registry, in LAKE/mlflow unless MLFLOW_TRACKING_URI names another.

    Reading it writes nothing. Commands open it with `of`, which refuses any registry other than
    the one that the lake has used before.
    """

    def __init__(self, lake_root: str, name: str = "egolake", uri: str | None = None) -> None:
        self.name = name
        self._uri = given_uri() if uri is None else uri
        self._lake: Lake | None = None
        self._local: LocalStore | None = None
        lake_root = lake_root.removeprefix("file://")
        if "://" not in lake_root:
            local = LocalStore(Path(lake_root).resolve())
            if not self._uri or sqlite_file(self._uri) == local.database:
                self._local = local
        elif not self._uri:
            raise EgolakeError(
                "A lake on object storage cannot hold the model registry; set "
                "MLFLOW_TRACKING_URI to an MLflow server or to sqlite:////a/local/file.db."
            )
        self._database = self._local.database if self._local else sqlite_file(self._uri)

    @classmethod
    def of(cls, lake_root: UPath, settings: Sections) -> "Registry":
        name = settings.of(TrainingSettings).registry_name
        registry = cls(str(lake_root), name, lake_uri(lake_root, name))
        registry._lake = Lake(lake_root)
        return registry

    def model_name(self, task: str) -> str:
        """A question's name may have characters that MLflow, or `_records`, gives a meaning."""
        return f"{self.name}-{quote(task, safe=' ').replace('-', '%2D')}"

    def tasks(self) -> list[str]:
        """The tasks that have a version."""
        return list(self._records())

    def ensure_starters(self, has_lock: bool = False) -> None:
        """Makes this release's starter the champion of each task that has no study-trained one.

        The first time, it records the registry in the lake, for which it needs the lake's lock.
        """
        if self._lake:
            self._check_not_lost(self._lake)
        if self._local and not self._local.database.exists():
            self._local.copy_from(self._template())
        self._bring_up_to_date()
        if lake := self._lake:
            address = Address.of(lake.root, self._uri, self.name).model_dump()
            state = read_state(lake.root)
            if state.registry != address or not state.has_models:
                with nullcontext() if has_lock else lake.lock():
                    update_state(lake.root, registry=address, has_models=True)

    def champion(self, task: str) -> ModelVersion | None:
        number = self._record(task).champion
        return None if number is None else self.version(task, number)

    def version(self, task: str, number: int) -> ModelVersion:
        for record in self._record(task).versions:
            if record.version == number:
                return self._with_lineage(task, record)
        raise EgolakeError(f"The registry has no version {number} of the {task} model.")

    def versions(self, task: str) -> list[ModelVersion]:
        """Oldest first."""
        return [self._with_lineage(task, record) for record in self._record(task).versions]

    def load(self, version: ModelVersion) -> Any:
        """The predictor: plain NumPy, to be pickled and sent to executors."""
        with self._fetched(version.task, version, f"{BUNDLE_IN_MODEL}/{WEIGHTS}") as path:
            return load_predictor(path)

    def run(self, name: str, resume: bool = False) -> AbstractContextManager["Run"]:
        """`resume` fills the run that `mlflow run` began, if there is one."""
        return self._tracking.run(name, resume)

    def register(self, predictor: Predictor, lineage: Lineage, run: "Run") -> ModelVersion:
        with tempfile.TemporaryDirectory() as folder:
            write_bundle(Path(folder), predictor, lineage)
            return self._register(Path(folder), lineage, run)

    def record_decision(self, version: ModelVersion, reason: str) -> None:
        key = f"{DECISION}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self._tracking.tag_version(self.model_name(version.task), version.version, key, reason)

    def set_champion(self, version: ModelVersion) -> None:
        self._tracking.set_alias(self.model_name(version.task), CHAMPION, version.version)

    def rewrite_models(self, rewrite: Callable[[Path], bool]) -> None:
        """`rewrite` gets each version's MLflow folder, and returns whether it changed it."""
        if self._local:
            self._local.relocate()
        for task, model in self._records().items():
            for record in model.versions:
                # A version whose files are lost must not stop the others.
                with suppress(EgolakeError), self._fetched(task, record, "") as folder:
                    if rewrite(folder) and not record.source.startswith("file:"):
                        self._tracking.upload(record.run_id, folder)

    def _check_not_lost(self, lake: Lake) -> None:
        # Asked for its models, MLflow would create a missing database.
        if (not self._database or self._database.exists()) and self._records():
            return
        if read_state(lake.root).has_models:
            raise EgolakeError(
                f"The models that this lake has used are not in "
                f"{Address.of(lake.root, self._uri, self.name)}; restore that registry, or set "
                f"MLFLOW_TRACKING_URI to the right one. {TO_CHANGE}"
            )

    def _bring_up_to_date(self) -> None:
        if self._local:
            self._local.relocate()
        for task in STARTERS:
            self._promote_new_starter(task)
        if self._local and not self._local.index():
            # Taken first, so that a change made meanwhile leaves the index out of date.
            database_digest = file_digest(self._local.database)
            self._local.save_index(database_digest, self._tracking.models())

    def _promote_new_starter(self, task: str) -> None:
        """Each starter is promoted only once, so that a study can roll back to an earlier one."""
        shipped = Lineage.model_validate_json((STARTERS[task] / LINEAGE).read_bytes())
        champion = self.champion(task)
        if champion and champion.inputs_version < shipped.inputs_version:
            champion = None  # It stays in the registry, but its features are no longer computed.
        if champion and (
            not champion.is_starter or champion.weights_digest == shipped.weights_digest
        ):
            return
        # A killed attempt may have registered it without making it champion.
        same = (v for v in self.versions(task) if v.weights_digest == shipped.weights_digest)
        if (starter := next(same, None)) is None:
            with self.run(f"{task} starter") as run:
                run.log_parameters(shipped.configuration)
                run.log_metrics(shipped.metrics)
                starter = self._register(STARTERS[task], shipped, run)
        if not (champion and starter.decisions):
            self.set_champion(starter)
            self.record_decision(starter, "promoted: it is the newest starter")

    def _register(self, bundle: Path, lineage: Lineage, run: "Run") -> ModelVersion:
        description = f"Configuration {lineage.configuration_name}"
        number = self._tracking.register(self.model_name(lineage.task), bundle, run, description)
        return self.version(lineage.task, number)

    def _template(self) -> LocalStore:
        """A registry of starters alone. Making one takes seconds, copying it milliseconds."""
        lineages = [(STARTERS[task] / LINEAGE).read_text("utf-8") for task in STARTERS]
        key = digest(self.name, egolake.__version__, metadata.version("mlflow"), lineages)
        template = LocalStore(cache_dir() / "starters" / key)
        if not template.database.exists():
            with tempfile.TemporaryDirectory() as folder:
                fresh = Registry(folder, self.name, uri="")
                fresh._bring_up_to_date()
                template.copy_from(LocalStore(Path(folder)))
        return template

    def _record(self, task: str) -> ModelRecord:
        return self._records(task).get(task, ModelRecord())

    def _records(self, task: str = "") -> dict[str, ModelRecord]:
        """By task. If one task is named, the others may be left out."""
        if self._local and not self._local.database.exists():
            return {}
        index = self._local.index() if self._local else None
        models = index.models if index else self._tracking.models(self.model_name(task))
        by_name = ((name.rpartition("-"), record) for name, record in models.items())
        return {unquote(own): record for (study, _, own), record in by_name if study == self.name}

    @cached_property
    def _tracking(self) -> "Tracking":
        from egolake.training.registry.tracking import Tracking

        if not self._database:
            return Tracking(self._uri, self.name, None)
        # Left to itself, MLflow would put a SQLite registry's models under the working directory.
        artifacts = (self._database.parent / "artifacts" / self.name).as_uri()
        uri = sqlite_uri(self._database) if self._local else self._uri
        return Tracking(uri, self.name, artifacts, self._local)

    def _with_lineage(self, task: str, record: VersionRecord) -> ModelVersion:
        with self._fetched(task, record, f"{BUNDLE_IN_MODEL}/{LINEAGE}") as path:
            return ModelVersion(**record.model_dump(), **json.loads(path.read_bytes()))

    @contextmanager
    def _fetched(self, task: str, record: VersionRecord, name: str) -> Iterator[Path]:
        """A local path to one file of the version or, for an empty name, to its whole folder."""
        uri = f"{record.source}/{name}"
        uri = (self._local.relocated(uri) if self._local else uri).rstrip("/")
        if not uri.startswith("file:"):
            with tempfile.TemporaryDirectory() as folder:
                yield self._tracking.download(uri, folder)
        elif (path := Path(url2pathname(urlsplit(uri).path))).exists():
            yield path
        else:
            raise EgolakeError(
                f"Version {record.version} of the {task} model has lost its file {path}."
            )


def change_registry(lake: Lake, settings: Sections) -> None:
    """From now on the lake uses the registry that the environment and the settings name."""
    address = Address.of(lake.root, given_uri(), settings.of(TrainingSettings).registry_name)
    with lake.lock():
        update_state(lake.root, registry=address.model_dump(), has_models=False)
