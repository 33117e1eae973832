"""Runs, versions and aliases through MLflow's client."""

import math
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities import LifecycleStage, Metric, Param
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

import mlflow
from egolake.core.errors import EgolakeError
from egolake.training.registry.local import LocalStore
from egolake.training.registry.versions import CHAMPION, DECISION, ModelRecord, VersionRecord


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError) as error:
        # MLflow's own text may hold the address, and with it a password.
        cause = getattr(error, "error_code", type(error).__name__)
        raise EgolakeError(
            f"The MLflow registry could not be reached or refused a request ({cause}); check "
            "MLFLOW_TRACKING_URI and that its server is running."
        ) from error
    except ModuleNotFoundError as error:
        raise EgolakeError(
            f"MLflow needs the package {error.name} for this registry; install it. For artifacts "
            'on s3://, install egolake with ".[s3]".'
        ) from error


@dataclass(frozen=True)
class Run:
    """An open MLflow run, which ends with its `with` block."""

    client: mlflow.MlflowClient
    id: str

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self.client.set_terminated(self.id, "FAILED" if error_type else "FINISHED")

    def nested(self, name: str) -> "Run":
        experiment = self.client.get_run(self.id).info.experiment_id
        return _new_run(self.client, experiment, name, self.id)

    def log_parameters(self, parameters: Mapping[str, Any]) -> None:
        """Skips any that `mlflow run` has already logged, since MLflow cannot change one."""
        known = self.client.get_run(self.id).data.params
        new = [Param(name, str(value)) for name, value in parameters.items() if name not in known]
        self.client.log_batch(self.id, params=new)

    def log_metrics(self, metrics: Mapping[str, float]) -> None:
        self.log_curves({name: [value] for name, value in metrics.items()})

    def log_curves(self, curves: Mapping[str, Sequence[float]]) -> None:
        now = int(time.time() * 1000)
        points = [
            Metric(name, float(value), now, step)
            for name, values in curves.items()
            for step, value in enumerate(values)
            if math.isfinite(value)
        ]
        self.client.log_batch(self.id, metrics=points)

    def log_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        for name, table in tables.items():
            self.client.log_text(self.id, table.to_csv(), f"{name}.csv")


def _new_run(client: mlflow.MlflowClient, experiment: str, name: str, parent: str | None) -> Run:
    tags = {"mlflow.parentRunId": parent} if parent else {}
    return Run(client, client.create_run(experiment, tags=tags, run_name=name).info.run_id)


class Tracking:
    """MLflow's client, with its errors turned into plain messages."""

    @_plain_errors()
    def __init__(
        self, uri: str, experiment: str, artifacts: str | None, local: LocalStore | None = None
    ) -> None:
        self._uri, self._experiment = uri, experiment
        self._artifacts, self._local = artifacts, local
        self._client = mlflow.MlflowClient(uri, uri)

    @contextmanager
    def run(self, name: str, resume: bool) -> Iterator[Run]:
        with _plain_errors(), self._begin(name, resume) as run:
            yield run

    def _begin(self, name: str, resume: bool) -> Run:
        experiment = self._experiment_id
        outer = os.environ.get("MLFLOW_RUN_ID") if resume else None
        # A run of another experiment would keep the model's files outside this registry.
        if outer and self._client.get_run(outer).info.experiment_id == experiment:
            self._client.update_run(outer, name=name)
            return Run(self._client, outer)
        return _new_run(self._client, experiment, name, outer)

    @_plain_errors()
    def register(self, name: str, bundle: Path, run: Run, description: str) -> int:
        from egolake.training.registry.wrapper import save_model

        with tempfile.TemporaryDirectory() as folder:
            save_model(bundle, Path(folder) / "model")
            self.upload(run.id, Path(folder) / "model")
        if not self._client.search_registered_models(f"name = '{name}'"):
            self._client.create_registered_model(name)
        source = f"{self._client.get_run(run.id).info.artifact_uri}/model"
        made = self._client.create_model_version(name, source, run.id, description=description)
        return int(made.version)

    @_plain_errors()
    def upload(self, run_id: str, model: Path) -> None:
        self._client.log_artifacts(run_id, str(model), "model")

    @_plain_errors()
    def models(self, prefix: str = "") -> dict[str, ModelRecord]:
        """At least those whose names start with the prefix, by name."""
        found = self._client.search_registered_models(f"name LIKE '{prefix}%'", max_results=1000)
        return {model.name: self._record(model.name) for model in found}

    def _record(self, name: str) -> ModelRecord:
        versions = [
            VersionRecord(
                version=int(one.version),
                source=self._location(one),
                run_id=one.run_id or "",
                decisions=tuple(v for k, v in sorted(one.tags.items()) if k.startswith(DECISION)),
            )
            for one in self._client.search_model_versions(f"name = '{name}'")
        ]
        return ModelRecord(
            versions=tuple(sorted(versions, key=lambda record: record.version)),
            # Some stores leave aliases out of search results.
            champion=self._client.get_registered_model(name).aliases.get(CHAMPION),
        )

    def _location(self, version: ModelVersion) -> str:
        """Where its files are. The source of a copied version only names the original."""
        if (version.source or "").startswith("models:"):
            return self._client.get_model_version_download_uri(version.name, version.version)
        return version.source or ""

    @_plain_errors()
    def set_alias(self, name: str, alias: str, number: int) -> None:
        self._client.set_registered_model_alias(name, alias, str(number))

    @_plain_errors()
    def tag_version(self, name: str, number: int, key: str, value: str) -> None:
        self._client.set_model_version_tag(name, str(number), key, value)

    @_plain_errors()
    def download(self, uri: str, folder: str) -> Path:
        options = {"tracking_uri": self._uri, "registry_uri": self._uri}
        return Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder, **options))

    @cached_property
    def _experiment_id(self) -> str:
        if self._local:
            self._local.relocate()
        found = self._client.get_experiment_by_name(self._experiment)
        if found and found.lifecycle_stage == LifecycleStage.DELETED:
            raise EgolakeError(
                f"The MLflow experiment {found.name} has been deleted; with MLFLOW_TRACKING_URI "
                f"set to this registry, run `mlflow experiments restore -x {found.experiment_id}`."
            )
        if found and self._local and found.artifact_location != self._artifacts:
            # `mlflow run` made this experiment first, and put its artifacts outside the lake.
            self._client.rename_experiment(found.experiment_id, f"{found.name} (mlflow run)")
        elif found:
            return found.experiment_id
        return self._client.create_experiment(self._experiment, self._artifacts)
