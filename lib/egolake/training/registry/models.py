"""A study's models: their versions, and which one the nightly job uses."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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
from egolake.lake.storage import read_json
from egolake.lake.store import Lake
from egolake.training.predictor import Predictor, load_predictor
from egolake.training.registry.address import TO_CHANGE, Address, given_uri, lake_uri, sqlite_file
from egolake.training.registry.local import LocalStore
from egolake.training.registry.versions import (
    BUNDLE,
    BUNDLE_IN_MODEL,
    CHAMPION,
    DECISION,
    LINEAGE,
    WEIGHTS,
    Lineage,
    Listed,
    Listing,
    ModelVersion,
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

    @classmethod
    def of(cls, lake_root: UPath, settings: Sections) -> "Registry":
        name = settings.of(TrainingSettings).registry_name
        registry = cls(str(lake_root), name, lake_uri(lake_root, name))
        registry._lake = Lake(lake_root)
        return registry

    def model_name(self, task: str) -> str:
        """A question's name may have characters that MLflow, or `_listings`, gives a meaning."""
        return f"{self.name}-{quote(task, safe=' ').replace('-', '%2D')}"

    def tasks(self) -> list[str]:
        """Those that have a version."""
        return list(self._listings())

    def ensure_starters(self) -> None:
        """Makes this release's starter the champion of each task that has no study-trained one."""
        if self._lake:
            self._check_not_lost(self._lake)
        if self._local and not self._local.database.exists():
            self._local.copy_from(self._template())
        self._bring_up_to_date()
        if self._lake:
            address = Address.of(self._lake.root, self._uri, self.name)
            if address != Address.remembered(self._lake.root):
                address.remember(self._lake.root)

    def champion(self, task: str) -> ModelVersion | None:
        number = self._listing(task).champion
        return None if number is None else self.version(task, number)

    def version(self, task: str, number: int) -> ModelVersion:
        for listed in self._listing(task).versions:
            if listed.version == number:
                return self._describe(task, listed)
        raise EgolakeError(f"The registry has no version {number} of the {task} model.")

    def versions(self, task: str) -> list[ModelVersion]:
        """Oldest first."""
        return [self._describe(task, listed) for listed in self._listing(task).versions]

    def load(self, version: ModelVersion) -> Any:
        """The predictor: plain NumPy, to be pickled and sent to executors."""
        with self._fetched(version.task, version, f"{BUNDLE_IN_MODEL}/{WEIGHTS}") as path:
            return load_predictor(path)

    def run(self, name: str, resume: bool = False) -> AbstractContextManager["Run"]:
        """`resume` fills the run that `mlflow run` began, if there is one."""
        return self._tracking.run(name, resume)

    def register(self, predictor: Predictor, lineage: Lineage, run: "Run") -> ModelVersion:
        with tempfile.TemporaryDirectory() as folder:
            write_bundle(Path(folder) / BUNDLE, predictor, lineage)
            return self._register(Path(folder) / BUNDLE, lineage, run)

    def record_decision(self, version: ModelVersion, reason: str) -> None:
        key = f"{DECISION}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self._tracking.tag_version(self.model_name(version.task), version.version, key, reason)

    def set_champion(self, version: ModelVersion) -> None:
        self._tracking.set_alias(self.model_name(version.task), CHAMPION, version.version)

    def migrate(self) -> None:
        """Rewrites models of format 1 with stable class names. It is safe to repeat."""
        for task, listing in self._listings().items():
            if listing.has_stable_names:
                continue
            from egolake.training.registry import format_1

            done = 0
            for listed in listing.versions:
                # One that is lost or out of reach must not stop the others; it is tried again.
                with suppress(EgolakeError), self._fetched(task, listed, "") as folder:
                    format_1.rewrite(folder)
                    if not listed.source.startswith("file:"):
                        self._tracking.upload(listed.run_id, folder)
                    done += 1
            if done == len(listing.versions):
                self._tracking.mark_stable_names(self.model_name(task))

    def _check_not_lost(self, lake: Lake) -> None:
        database = self._local.database if self._local else sqlite_file(self._uri)
        if (database is None or database.exists()) and self._listings():
            return
        if known := Address.remembered(lake.root):
            had_models = known.has_models
        else:
            had_models = "succeeded" in set(lake.read("runs", columns=["outcome"])["outcome"])
        if had_models:
            raise EgolakeError(
                f"The models that this lake has used are not in "
                f"{Address.of(lake.root, self._uri, self.name)}; restore that registry, or set "
                f"MLFLOW_TRACKING_URI to the right one. {TO_CHANGE}"
            )

    def _bring_up_to_date(self) -> None:
        if self._local:
            self._local.relocate()
        self.migrate()
        for task in STARTERS:
            self._offer_starter(task)
        if self._local and not self._local.index():
            # Taken first, so that a change made meanwhile leaves the index out of date.
            database_digest = file_digest(self._local.database)
            self._local.keep_index(database_digest, self._tracking.listings())

    def _offer_starter(self, task: str) -> None:
        """Promotes a new starter only once, so that a study can roll back to an earlier one."""
        shipped = Lineage.model_validate_json((STARTERS[task] / LINEAGE).read_bytes())
        champion = self.champion(task)
        # Such a champion stays in the registry, but this release cannot compute its features.
        is_usable = champion is not None and champion.inputs_version >= shipped.inputs_version
        if (
            champion
            and is_usable
            and (not champion.is_starter or champion.weights_digest == shipped.weights_digest)
        ):
            return
        # A killed attempt may have registered it without making it champion.
        same = (v for v in self.versions(task) if v.weights_digest == shipped.weights_digest)
        if (starter := next(same, None)) is None:
            with self.run(f"{task} starter") as run:
                run.log_parameters(shipped.configuration)
                run.log_metrics(shipped.metrics)
                starter = self._register_starter(shipped, run)
        if not (is_usable and starter.decisions):
            self.set_champion(starter)
            self.record_decision(starter, "promoted: it is the newest starter")

    def _register_starter(self, shipped: Lineage, run: "Run") -> ModelVersion:
        with tempfile.TemporaryDirectory() as folder:
            (bundle := Path(folder) / BUNDLE).mkdir()
            for name in (WEIGHTS, LINEAGE):
                (bundle / name).write_bytes((STARTERS[shipped.task] / name).read_bytes())
            return self._register(bundle, shipped, run)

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

    def _listing(self, task: str) -> Listing:
        if self._local:
            return self._listings().get(task, Listing())
        return self._tracking.listing(self.model_name(task))

    def _listings(self) -> dict[str, Listing]:
        """By task."""
        if self._local and not self._local.database.exists():
            return {}
        index = self._local.index() if self._local else None
        listings = index.models if index else self._tracking.listings(self.model_name(""))
        by_name = ((name.rpartition("-"), listing) for name, listing in listings.items())
        return {unquote(task): own for (study, _, task), own in by_name if study == self.name}

    @cached_property
    def _tracking(self) -> "Tracking":
        from egolake.training.registry.tracking import Tracking, sqlite_uri

        if self._local:
            artifacts = (self._local.artifacts / self.name).as_uri()
            return Tracking(sqlite_uri(self._local.database), self.name, artifacts, self._local)
        # Left to itself, MLflow would put a SQLite registry's models under the working directory.
        database = sqlite_file(self._uri)
        beside = (database.parent / "artifacts" / self.name).as_uri() if database else None
        return Tracking(self._uri, self.name, beside)

    def _describe(self, task: str, listed: Listed) -> ModelVersion:
        with self._fetched(task, listed, f"{BUNDLE_IN_MODEL}/{LINEAGE}") as path:
            return ModelVersion(**listed.model_dump(), **json.loads(path.read_bytes()))

    @contextmanager
    def _fetched(self, task: str, listed: Listed, name: str) -> Iterator[Path]:
        """A local path to one file of the version or, for an empty name, to its whole folder."""
        uri = f"{listed.source}/{name}"
        uri = (self._local.relocated(uri) if self._local else uri).rstrip("/")
        if not uri.startswith("file:"):
            with self._tracking.downloaded(uri) as path:
                yield path
        elif (path := Path(url2pathname(urlsplit(uri).path))).exists():
            yield path
        else:
            raise EgolakeError(
                f"Version {listed.version} of the {task} model has lost its file {path}."
            )


def change_registry(lake: Lake, settings: Sections) -> None:
    """From now on the lake uses the registry that the environment and the settings name."""
    address = Address.of(lake.root, given_uri(), settings.of(TrainingSettings).registry_name)
    address.model_copy(update={"has_models": False}).remember(lake.root)


def migrate_models(lake: Lake) -> None:
    """A registry that is out of reach now is migrated by the first run or training that uses it."""
    if lake.is_temporary_copy:  # Its registry may be elsewhere, and is the real lake's.
        return
    # The whole of the last settings may no longer hold, as when a file that they name has moved.
    settings = (read_json(lake.root / "inputs.json") or {}).get("settings", {})
    name = TrainingSettings(**settings.get("training", {})).registry_name
    with suppress(EgolakeError):
        registry = Registry(str(lake.root), name)
        if registry._local:
            registry._local.relocate()
        registry.migrate()
