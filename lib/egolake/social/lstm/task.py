"""What detection and category share: an LSTM that gives each series one of two classes."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from egolake.social.lstm.augmentation import eigenvector_noise
from egolake.social.lstm.baselines import Features, constant, hm_svm, logistic
from egolake.social.lstm.classifier import LstmDesign, SeriesClassifier, context_terms
from egolake.social.lstm.network import LstmNetwork
from egolake.social.lstm.streaming import mean_and_covariance
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics, binary_metrics
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.predictor import Scorer
from egolake.training.split import folds
from egolake.training.task import Task, TrainingJob

LONGEST_SERIES = 60
"""The papers' longest. A longer series is learnt in pieces, and scored whole."""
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
    """An L2 penalty on the cells' output weights. It is divided by the number of examples."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    balance_classes: bool = False
    """Weighs each class's examples so that the two count equally."""
    context_weight: float = Field(default=0.0, ge=0)
    """For category: the weight that the image-text model starts with; 0 leaves that model out."""
    noisy_copies: int = Field(default=0, ge=0, le=1000)
    """Copies of each training series with eigenvector noise."""
    noise_sigma: float = Field(default=0.01, ge=0)

    def design(self) -> LstmDesign:
        return LstmDesign(**self.model_dump(include={field.name for field in fields(LstmDesign)}))


class LstmTask(Task):
    """A task whose model is an LSTM that gives each series one of two classes."""

    file_option = "series"
    class_names: tuple[str, str]
    extractor_roles: tuple[str, ...]
    """The feature extractors that every configuration depends on."""
    baseline_examples = 2000
    """About how many examples the baselines learn from."""

    @abstractmethod
    def fit_encoder(self, train: Dataset, configuration: Any, job: TrainingJob) -> Any: ...

    @abstractmethod
    def baseline_features(self, train: Dataset, encoder: Any) -> dict[str, Features]:
        """The features of each logistic regression that the LSTM is compared with, by its name."""

    def rules(self) -> dict[str, Scorer]:
        """Baselines that need no fitting."""
        return {}

    def augmented(self, train: Dataset, configuration: Any, seed: int) -> Iterable[Example]:
        """The same examples on every call, so that they need not be held in memory."""
        return train

    def fit(
        self, train: Dataset, configuration: LstmConfiguration, job: TrainingJob
    ) -> SeriesClassifier:
        train, validation = _early_stopping_split(train, configuration)
        encoder, design = self.fit_encoder(train, configuration, job), configuration.design()
        random, longest, counts = np.random.default_rng(job.seed), 1, np.zeros(2)
        for example in self.augmented(train, configuration, job.seed):
            longest = min(LONGEST_SERIES, max(longest, len(encoder.encode(example.features))))
            counts[example.label] += 1
        weights = counts.mean() / counts if configuration.balance_classes else np.ones(2)
        if configuration.noisy_copies:
            _, covariance = mean_and_covariance(
                encoder.encode(example.features)[:, : encoder.n_continuous]
                for example in self.augmented(train, configuration, job.seed)
            )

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

        penalty = configuration.shrinkage / train.n_labels
        options = configuration.dropout, penalty, configuration.context_weight
        network = fit_network(
            lambda files: LstmNetwork(design, files.shapes["steps"][1], *options),
            rows(self.augmented(train, configuration, job.seed), configuration.noisy_copies),
            configuration,
            job,
            rows(validation, 0) if validation else None,
        )
        return SeriesClassifier(encoder, design, network.arrays(), *network.mixing().tolist())

    def extractors(self, predictor: Any, available: Mapping[str, str]) -> dict[str, str]:
        reads_expressions = predictor.inputs.keys() & {"expression", "expressions"}
        roles = (*self.extractor_roles, "expression") if reads_expressions else self.extractor_roles
        return {role: name for role, name in available.items() if role in roles}

    def metrics(self, predictions: pd.DataFrame) -> Metrics:
        return binary_metrics(predictions)

    def tables(self, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        cells = np.bincount(2 * predictions["truth"] + predictions["prediction"], minlength=4)
        matrix = pd.DataFrame(
            cells.reshape(2, 2),
            [f"labelled {name}" for name in self.class_names],
            [f"scored {name}" for name in self.class_names],
        )
        return {"confusion_matrix": matrix}

    def logged_tables(self, predictor: Any, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """ROC and precision-recall at fixed thresholds, so that no single window's score shows."""
        cuts = pd.Index(np.linspace(0, 1, CURVE_POINTS).round(2), name="threshold")
        above = pd.DataFrame(predictions[["probability"]].to_numpy() >= cuts.to_numpy(), None, cuts)
        is_positive = predictions["truth"].to_numpy(bool)
        curve = {
            "false_positive_rate": above[~is_positive].mean(),
            "recall": above[is_positive].mean(),
            "precision": above[is_positive].sum() / above.sum(),
        }
        return {"roc_and_precision_recall": pd.DataFrame(curve)}

    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> dict[str, Scorer]:
        [(commonest, _)] = (train.label_counts or test.label_counts).most_common(1)
        found: dict[str, Scorer] = {"majority class": constant(commonest)}
        if len({example.label for example in train.sample(self.baseline_examples)}) == 2:
            for name, features in self.baseline_features(train, predictor.encoder).items():
                found[name] = logistic(features, train.sample(self.baseline_examples))
            found["HM-SVM"] = hm_svm(predictor.encoder.encode, train.sample(self.baseline_examples))
        return found | self.rules()


def _early_stopping_split(
    train: Dataset, configuration: LstmConfiguration
) -> tuple[Dataset, Dataset | None]:
    """The smallest fifth of the participants, where the rest still have both classes."""
    if configuration.patience and len(train.participants) > 1:
        rest, validation = min(folds(train, 5), key=lambda pair: pair[1].n_labels)
        if len(rest.label_counts) == 2:
            return rest, validation
    return train, None


def _padded(
    steps: np.ndarray, design: LstmDesign, length: int, label: int, weight: float
) -> dict[str, Any]:
    padded, pooling = np.zeros((length, steps.shape[1])), np.zeros(length)
    padded[: len(steps)], pooling[: len(steps)] = steps, design.pooling(len(steps))
    return {"steps": padded, "pooling": pooling, "label": float(label), "weight": weight}
