"""The interface that a task implements, so that the same commands train, score and promote it."""

import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from pydantic import Field
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.settings import Section, Sections
from egolake.lake.store import Lake
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics
from egolake.training.predictor import Predictor, Scorer
from egolake.training.registry.versions import Lineage, ModelVersion


class Configuration(Section):
    """A named entry of mlflow/configurations/<task>.yaml. A task adds its hyperparameters."""

    grid: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    """Values that grid search tries."""
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Intervals that random search samples log-uniformly."""


@dataclass(frozen=True)
class Source:
    """Where examples come from: the lake, unless files are named."""

    lake: Lake
    settings: Sections
    series: Path | None = None
    images: Path | None = None
    image_labels: Path | None = None
    same_extractors: bool = False
    """Whether the user says that the series were made by the extractors in `settings`."""

    @property
    def files(self) -> dict[str, Path]:
        named = {"series": self.series, "images": self.images, "image_labels": self.image_labels}
        return {option: path for option, path in named.items() if path}

    @cached_property
    def _withdrawn(self) -> set[str]:
        return {participant_id.casefold() for participant_id in self.lake.withdrawn()}

    def has_withdrawn(self, participant_id: str) -> bool:
        """In any letter case, since a file's ids are typed apart from the folders' names."""
        return participant_id.casefold() in self._withdrawn


@dataclass(frozen=True)
class PinnedLake:
    """The lake's tables as they stood when reading began."""

    lake: Lake
    versions: dict[str, int]

    def read(
        self,
        table: str,
        participant_id: str,
        columns: Sequence[str] | None = None,
        day: date | None = None,
    ) -> pd.DataFrame:
        return self.lake.read(table, participant_id, columns, day, self.versions[table])

    def days(self, table: str, participant_id: str) -> list[date]:
        return sorted(set(self.read(table, participant_id, ["day"])["day"]))


@dataclass(frozen=True)
class Fitting:
    """The resources of one fit, and where it records its learning curves."""

    folder: UPath
    """For exports. It is private, and removed when the command ends."""
    seed: int = 0
    workers: int = 1
    quiet: bool = False
    curves: dict[str, list[float]] = field(default_factory=dict)
    """The fit adds to it; MLflow gets each list as a metric with steps."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The fit may add to it; MLflow gets each as a CSV file."""

    def new_file(self, suffix: str) -> UPath:
        return self.folder / f"{uuid.uuid4().hex}{suffix}"


class Task(ABC):
    """A kind of model that a study can train.

    In its methods, `outcomes` are a predictor's rows, with `participant_id` and `truth` added.
    """

    name: str
    configuration_type: ClassVar[type[Configuration]]
    reads: ClassVar[tuple[str, ...]]
    """The tables to pin, besides `labels`."""
    label_kind: str
    primary_metric: ClassVar[str]
    """Search optimises it, and a candidate must be no worse than the champion in it."""
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    inputs_version: ClassVar[int] = 1
    """Raised when the task's features change so that its earlier models cannot read them."""
    is_cross_fitted: ClassVar[bool] = False
    """Whether a model scores each example with a copy of itself that did not learn from it. Then
    no participant need be held out, and every label serves both to train and to test."""

    def __init__(self, settings: Sections) -> None:
        self.settings = settings

    @property
    def configurations_name(self) -> str:
        """Of its file in mlflow/configurations."""
        return self.name

    @property
    def definition(self) -> dict[str, Any]:
        """For a task that the study defines, what its settings say. Each version records it."""
        return {}

    def starter(self) -> Predictor | None:
        """For such a task, the model that the settings give without any label."""
        return None

    def starter_lineage(
        self, configuration: Configuration, extractors: Mapping[str, str]
    ) -> Lineage:
        return Lineage(
            task=self.name,
            inputs_version=self.inputs_version,
            configuration_name="starter",
            configuration=configuration.model_dump(mode="json", exclude={"grid", "ranges"}),
            seed=0,
            participants=(),
            held_out=(),
            definition=self.definition,
            extractors=dict(extractors),
            is_starter=True,
        )

    def outdated(self, definition: Mapping[str, Any]) -> str:
        """Why a model that was trained under that definition cannot be used now, if it cannot."""
        return ""

    def only_rules_out(self, label_counts: Counter) -> bool:
        """Whether these labels can only show that the starter finds what is not there. One class
        then suffices, and the gate compares with the champion but sets no thresholds."""
        return False

    def seen_by(self, version: ModelVersion | None) -> set[str]:
        """The participants on whom that version cannot be scored."""
        return set() if self.is_cross_fitted or not version else set(version.participants)

    def require_weights(self) -> None:  # noqa: B027  Most tasks need none.
        """Stops training before any example is read, if a network that it needs cannot be had."""

    def own_labels(self, labels: pd.DataFrame) -> pd.DataFrame:
        """Those of the study's labels that the task learns from."""
        return labels[labels["kind"] == self.label_kind].reset_index(drop=True)

    @abstractmethod
    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        """One participant's examples, given their labels of this task's kind."""

    def file_examples(self, source: Source) -> Iterator[Example]:
        raise EgolakeError(f"The {self.name} model is trained from the lake's labels alone.")

    @abstractmethod
    def fit(self, train: Dataset, configuration: Any, job: Fitting) -> Predictor:
        """Fits the model and all its preprocessing, on training participants alone."""

    @abstractmethod
    def extractors(self, predictor: Any, settings: Sections) -> dict[str, str]:
        """The identity, under these settings, of each feature extractor that the model needs."""

    def file_extractors(self, predictor: Any, source: Source) -> dict[str, str]:
        """The same for a model trained from files."""
        return self.extractors(predictor, source.settings)

    @abstractmethod
    def metrics(self, outcomes: pd.DataFrame) -> Metrics:
        """Called hundreds of times for the intervals. NaN where undefined."""

    def tables(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Tables that `evaluate` prints and that are logged to MLflow."""
        return {"confusion_matrix": pd.crosstab(outcomes["truth"], outcomes["prediction"])}

    def curves(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Tables that are logged to MLflow but not printed."""
        return {}

    @abstractmethod
    def baselines(
        self, train: Dataset, predictor: Any, configuration: Any, job: Fitting
    ) -> Mapping[str, Scorer]:
        """Baselines to compare with the predictor, fitted on `train`, which may hold one class."""

    def fixed_baselines(self, test: Dataset) -> Mapping[str, Scorer]:
        """Baselines that need no fitting, so can be shown even for a single participant."""
        return {}

    def reaches(self, metric: str, value: float, bar: float) -> bool:
        """Whether the value is at least as good as the bar. False for NaN."""
        return value <= bar if metric in self.lower_is_better else value >= bar
