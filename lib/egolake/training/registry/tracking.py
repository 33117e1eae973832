"""Runs, versions and aliases through MLflow's client."""

import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

import mlflow
from egolake.core.errors import EgolakeError


def sqlite_uri(database: Path) -> str:
    return URL.create("sqlite", database=str(database)).render_as_string()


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


@dataclass(frozen=True)
class Run:
    client: mlflow.MlflowClient
    id: str

    def log_parameters(self, parameters: Mapping[str, Any]) -> None:
        self.client.log_batch(self.id, params=[Param(k, str(v)) for k, v in parameters.items()])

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

    def log_table(self, name: str, table: pd.DataFrame) -> None:
        self.client.log_text(self.id, table.to_csv(), f"{name}.csv")


class Tracking:
    def __init__(self, uri: str, experiment: str, artifact_location: str | None) -> None:
        self._uri, self._experiment, self._artifact_location = uri, experiment, artifact_location
        with _plain_errors():
            self._client = mlflow.MlflowClient(uri, uri)

    @contextmanager
    def run(self, name: str, parent: Run | None = None) -> Iterator[Run]:
        parent_id = parent.id if parent else os.environ.get("MLFLOW_RUN_ID")
        tags = {"mlflow.parentRunId": parent_id} if parent_id else {}
        with _plain_errors():
            run_id = self._client.create_run(self._experiment_id, tags=tags, run_name=name)
            run, status = Run(self._client, run_id.info.run_id), "FAILED"
            try:
                yield run
                status = "FINISHED"
            finally:
                self._client.set_terminated(run.id, status)

    def register(self, name: str, bundle: Path, run: Run, description: str) -> int:
        from egolake.training.registry.wrapper import save_model

        with tempfile.TemporaryDirectory() as folder, _plain_errors():
            save_model(bundle, Path(folder) / "model")
            self._client.log_artifacts(run.id, folder)
            if not self._client.search_registered_models(f"name = '{name}'"):
                self._client.create_registered_model(name)
            source = f"{self._client.get_run(run.id).info.artifact_uri}/model"
            made = self._client.create_model_version(name, source, run.id, description=description)
            return int(made.version)

    def versions(self, name: str) -> list[tuple[int, str, str]]:
        """Number, source and run of each version."""
        with _plain_errors():
            found = self._client.search_model_versions(f"name = '{name}'")
        return [(int(one.version), one.source or "", one.run_id or "") for one in found]

    def aliased(self, name: str, alias: str) -> int | None:
        with _plain_errors():
            if not self._client.search_registered_models(f"name = '{name}'"):
                return None
            number = self._client.get_registered_model(name).aliases.get(alias)
        return None if number is None else int(number)

    def set_alias(self, name: str, alias: str, number: int) -> None:
        with _plain_errors():
            self._client.set_registered_model_alias(name, alias, str(number))

    def tag_version(self, name: str, number: int, key: str, value: str) -> None:
        with _plain_errors():
            self._client.set_model_version_tag(name, str(number), key, value)

    @contextmanager
    def downloaded(self, uri: str) -> Iterator[Path]:
        folder = tempfile.mkdtemp()
        try:
            with _plain_errors():
                path = mlflow.artifacts.download_artifacts(
                    uri, dst_path=folder, tracking_uri=self._uri
                )
            yield Path(path)
        finally:
            shutil.rmtree(folder)

    @cached_property
    def _experiment_id(self) -> str:
        if found := self._client.get_experiment_by_name(self._experiment):
            return found.experiment_id
        return self._client.create_experiment(self._experiment, self._artifact_location)
