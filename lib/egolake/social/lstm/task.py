"""What detection and category share: an LSTM that gives each series one of two classes."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
from pydantic import Field

from egolake.social.lstm.augmentation import eigenvector_noise
from egolake.social.lstm.baselines import constant
from egolake.social.lstm.classifier import LstmDesign, SeriesClassifier, context_terms
from egolake.social.lstm.network import LstmNetwork
from egolake.social.lstm.scene_words import RunningCovariance
from egolake.training.examples import Dataset, Example
from egolake.training.loader import export_rows
from egolake.training.metrics import Metrics, binary_metrics
from egolake.training.optimise import NetworkConfiguration, optimise
from egolake.training.predictor import Scorer
from egolake.training.split import folds
from egolake.training.task import Fitting, Task

LONGEST_SERIES = 60
"""The papers' longest. A longer series is learnt in pieces, and scored whole."""
BASELINE_SAMPLE = 2000
CURVE_POINTS = 101


class LstmConfiguration(NetworkConfiguration):
    """The hyperparameters that the detection and category LSTMs share."""

    blocks: int = Field(default=16, ge=1, le=2000)
    cells_per_block: int = Field(default=1, ge=1, le=100)
    forget_gate: bool = True
    gate_steepness: float = Field(default=1.0, gt=0)
    squashing: Literal["tanh", "logistic"] = "tanh"
    readout: Literal["last", "mean"] = "last"
    shortcut: bool = False
    shrinkage: float = Field(default=0.0, ge=0)
    """Holds the cells' part in the output down, the more so the fewer examples there are."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    balance_classes: bool = False
    """Weighs each class's examples so that the two count equally."""
    context_weight: float = Field(default=0.0, ge=0)
    """For category: the weight that the image-text model starts with; 0 leaves that model out."""
    noisy_copies: int = Field(default=0, ge=0, le=1000)
    """Copies of each training series with eigenvector noise."""
    noise_sigma: float = Field(default=0.01, ge=0)

    def design(self) -> LstmDesign:
        return LstmDesign(
            self.blocks,
            self.cells_per_block,
            self.forget_gate,
            self.gate_steepness,
            self.squashing,
            self.readout,
            self.shortcut,
        )


class BinaryTask(Task):
    """A task whose model is an LSTM that gives each series one of two classes."""

    primary_metric = "f1"
    class_names: tuple[str, str]

    @abstractmethod
    def fit_encoder(self, train: Dataset, configuration: Any, job: Fitting) -> Any: ...

    def enlarged(
        self, train: Dataset, configuration: Any, random: np.random.Generator
    ) -> Iterable[Example]:
        return train

    def fit(
        self, train: Dataset, configuration: LstmConfiguration, job: Fitting
    ) -> SeriesClassifier:
        torch.manual_seed(job.seed)
        random = np.random.default_rng(job.seed)
        fitting, checking = _early_stopping_split(train, configuration)
        encoder = self.fit_encoder(fitting, configuration, job)
        design, running, longest = configuration.design(), RunningCovariance(), 1
        counts = np.zeros(2)
        # Replayed from one seed, so that the enlarged set is never held in memory.
        for example in self.enlarged(fitting, configuration, np.random.default_rng(job.seed)):
            steps = encoder.encode(example.features)
            running.add(steps[:, : encoder.n_continuous])
            longest = min(LONGEST_SERIES, max(longest, len(steps)))
            counts[example.label] += 1
        weights = counts.mean() / counts if configuration.balance_classes else np.ones(2)
        covariance = running.covariance()

        def noisy_copy(steps: np.ndarray) -> np.ndarray:
            return eigenvector_noise(steps, covariance, configuration.noise_sigma, random)

        def rows(examples: Iterable[Example], copies: int) -> Iterator[dict[str, Any]]:
            for example in examples:
                steps, label = encoder.encode(example.features), example.label
                context = {"context": context_terms(example.features)}
                for piece in np.array_split(steps, -(-len(steps) // longest)):
                    for version in (piece, *(noisy_copy(piece) for _ in range(copies))):
                        row = _padded(version, design, longest, label, weights[label])
                        yield (row | context) if configuration.context_weight else row

        examples = self.enlarged(fitting, configuration, np.random.default_rng(job.seed))
        export = export_rows(rows(examples, configuration.noisy_copies), job)
        validation = export_rows(rows(checking, 0), job) if checking else None
        network = LstmNetwork(
            design,
            export.shapes["steps"][1],
            configuration.dropout,
            configuration.shrinkage / fitting.n_labels,
            configuration.context_weight,
        )
        optimise(network, export, configuration, job, validation)
        for file in export.files + (validation.files if validation else ()):
            file.unlink()
        return SeriesClassifier(encoder, design, network.arrays(), *network.mixing().tolist())

    def metrics(self, outcomes: pd.DataFrame) -> Metrics:
        columns = (outcomes[name].to_numpy() for name in ("truth", "prediction", "probability"))
        return binary_metrics(*columns)

    def tables(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        cells = np.bincount(2 * outcomes["truth"] + outcomes["prediction"], minlength=4)
        matrix = pd.DataFrame(
            cells.reshape(2, 2),
            [f"labelled {name}" for name in self.class_names],
            [f"scored {name}" for name in self.class_names],
        )
        return {"confusion_matrix": matrix}

    def curves(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """ROC and precision-recall at fixed thresholds, so that no one window's score shows."""
        cuts = np.linspace(0, 1, CURVE_POINTS).round(2)
        negatives, positives = (
            np.sort(outcomes.loc[outcomes["truth"] == label, "probability"]) for label in (0, 1)
        )
        counts = pd.DataFrame(
            {
                "hits": len(positives) - np.searchsorted(positives, cuts),
                "false_alarms": len(negatives) - np.searchsorted(negatives, cuts),
            },
            pd.Index(cuts, name="threshold"),
        )
        curve = {
            "false_positive_rate": counts["false_alarms"] / len(negatives),
            "recall": counts["hits"] / len(positives),
            "precision": counts["hits"] / counts.sum(axis=1),
        }
        return {"roc_and_precision_recall": pd.DataFrame(curve)}

    def fixed_baselines(self, test: Dataset) -> dict[str, Scorer]:
        return majority_class(test)


def majority_class(data: Dataset) -> dict[str, Scorer]:
    return {"majority class": constant(data.label_counts.most_common(1)[0][0])}


def _early_stopping_split(
    train: Dataset, configuration: LstmConfiguration
) -> tuple[Dataset, Dataset | None]:
    """The smallest fifth of the participants, where the rest still have both classes."""
    if configuration.patience and len(train.participants) > 1:
        fitting, checking = min(folds(train, 5), key=lambda pair: pair[1].n_labels)
        if len(fitting.label_counts) == 2:
            return fitting, checking
    return train, None


def _padded(
    steps: np.ndarray, design: LstmDesign, length: int, label: int, weight: float
) -> dict[str, Any]:
    padded, pooling = np.zeros((length, steps.shape[1])), np.zeros(length)
    padded[: len(steps)], pooling[: len(steps)] = steps, design.pooling(len(steps))
    return {"steps": padded, "pooling": pooling, "label": float(label), "weight": weight}
