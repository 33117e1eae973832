"""The interface that a task implements, so that the same commands train, score and promote it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from pydantic import Field
from upath import UPath

from egolake.core.settings import Section, Sections
from egolake.core.step import Work
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics, multiclass_metrics
from egolake.training.predictor import Predictor, Scorer
from egolake.training.registry.versions import Lineage, ModelVersion

Files = Mapping[str, Path]
"""Files of examples, by command-line option: `series`, `images` or `image_labels`."""


class Configuration(Section):
    """A named entry of mlflow/configurations/<task>.yaml. A task adds its hyperparameters."""

    grid: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    """Values that grid search tries."""
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Intervals that random search samples log-uniformly."""


@dataclass(frozen=True)
class TrainingJob:
    """The resources for fitting one model, and where the fit records its learning curves."""

    folder: UPath
    """For temporary files. It is private, and is removed when the command ends."""
    seed: int = 0
    workers: int = 1
    quiet: bool = False
    curves: dict[str, list[float]] = field(default_factory=dict)
    """The fit adds to it; MLflow gets each list as a metric with steps."""


class Task(ABC):
    """A kind of model that a study can train.

    In its methods, `predictions` are a predictor's rows, with `participant_id` and `truth` added.
    """

    name: str
    configuration_type: ClassVar[type[Configuration]]
    reads: ClassVar[Mapping[str, Sequence[str]]]
    """The columns, by table, from which `day_examples` makes examples."""
    label_kind: str
    file_option: ClassVar[str | None] = None
    """The command-line option that `file_examples` needs, if the task can learn from files."""
    primary_metric: ClassVar[str] = "f1"
    """Search optimises it, and a candidate must be no worse than the champion in it."""
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    inputs_version: ClassVar[int] = 1
    """Raised when the task's features change so that its earlier models cannot read them."""
    is_cross_fitted: ClassVar[bool] = False
    """Whether a model scores each example with a copy of itself that did not learn from it. Then
    no participant need be held out, and every label serves both to train and to test."""

    def __init__(self, settings: Sections) -> None:
        self.settings = settings

    def own_labels(self, labels: pd.DataFrame) -> pd.DataFrame:
        """Those of the study's labels that the task learns from."""
        return labels[labels["kind"] == self.label_kind].reset_index(drop=True)

    @abstractmethod
    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        """The examples of one labelled day, given all the participant's `own_labels`."""

    def file_examples(self, files: Files) -> Iterator[Example]:
        raise NotImplementedError

    def require_weights(self, configuration: Any) -> None:  # noqa: B027  Most need none.
        """Raises if a pretrained network is unavailable. It is called before examples are read."""

    @abstractmethod
    def fit(self, train: Dataset, configuration: Any, job: TrainingJob) -> Predictor:
        """Fits the model and all its preprocessing, on training participants alone."""

    def extractors(self, predictor: Any, available: Mapping[str, str]) -> dict[str, str]:
        """Those of the feature extractors, by role, that the model depends on."""
        return {role: name for role, name in available.items() if role in predictor.inputs}

    def metrics(self, predictions: pd.DataFrame) -> Metrics:
        """Called hundreds of times for the intervals. NaN where undefined."""
        return multiclass_metrics(predictions)

    def tables(self, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Tables that `evaluate` prints and that are logged to MLflow."""
        return {"confusion_matrix": pd.crosstab(predictions["truth"], predictions["prediction"])}

    def logged_tables(self, predictor: Any, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Tables that are logged to MLflow but not printed."""
        return {}

    @abstractmethod
    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> Mapping[str, Scorer]:
        """Baselines to score on `test`. They are fitted on `train`, which may be empty."""

    def is_as_good(self, metric: str, value: float, other: float) -> bool:
        """Whether the value is at least as good as the other. False for NaN."""
        return value <= other if metric in self.lower_is_better else value >= other

    def seen_by(self, version: ModelVersion | None) -> set[str]:
        """The participants on whom that version cannot be scored."""
        return set() if self.is_cross_fitted or not version else set(version.participants)

    def lineage(
        self, name: str, configuration: Configuration, extractors: Mapping[str, str], **more: Any
    ) -> Lineage:
        """The lineage of a model that is fitted with the configuration of that name."""
        return Lineage(
            task=self.name,
            inputs_version=self.inputs_version,
            configuration_name=name,
            configuration=configuration.model_dump(mode="json", exclude={"grid", "ranges"}),
            definition=self.definition,
            extractors=dict(extractors),
            **more,
        )

    # Only a task that the study defines in its settings, such as a question, overrides the rest.

    @property
    def configurations_name(self) -> str:
        """The name of its file in mlflow/configurations."""
        return self.name

    @property
    def definition(self) -> dict[str, Any]:
        """What the study's settings say of the task. Each version records it."""
        return {}

    def starter(self) -> Predictor | None:
        """The model that the definition gives without any label."""
        return None

    def outdated(self, definition: Mapping[str, Any]) -> str:
        """Why a model that was trained under that definition cannot be used now, if it cannot."""
        return ""

    def is_mostly_negative(self, label_counts: Counter) -> bool:
        """Whether these labels can only measure false positives. Then one class is enough, and
        the gate compares with the champion but sets no thresholds."""
        return False
