"""The company task: from coders' spans to a model of whether the wearer is interacting."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import nn
from torch.nn import functional

from egolake.core.runs import split_at_gaps
from egolake.core.step import Frames, Work
from egolake.social.company.model import LONGEST_STEP, CompanyModel, logits
from egolake.social.company.signals import FACE_SIGNALS, READS, wearer_days
from egolake.social.interactions.social_context import with_implied_labels
from egolake.social.lstm.classifier import decisions
from egolake.social.window_labels import span_values
from egolake.training.examples import Dataset, Example
from egolake.training.loader import Batch, RowFiles
from egolake.training.metrics import Metrics, binary_metrics
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.predictor import Baseline, Scorer
from egolake.training.registry.models import load_starter
from egolake.training.task import Task, TrainingJob

Weights = dict[str, np.ndarray]
HIDDEN = 4
LEAST_FACE_SIGNAL = 0.1
"""The model for faces alone learns from an interaction only where a face signal reaches this."""


class CompanyConfiguration(NetworkConfiguration):
    """The hyperparameters of the company model."""

    from_starter: bool = True
    """Whether to start from the starter's weights and stay near them, rather than near zero."""
    shrinkage: float = Field(default=1.0, ge=0)
    """An L2 penalty on the change of the weights. It is divided by the number of labelled steps."""
    change_cost: float = Field(default=1.0, ge=0)
    """A higher cost gives fewer and longer interactions."""


class CompanyNetwork(nn.Module):
    """The company model in torch. It is monotone in each signal, so that it extrapolates safely."""

    def __init__(self, width: int, start: Weights | None, penalty: float) -> None:
        super().__init__()
        self.penalty = penalty
        shapes = {"hidden": (width, HIDDEN), "hidden_bias": (HIDDEN,), "output": (HIDDEN,)}
        shapes |= {"direct": (width,), "bias": ()}
        self.start = {
            name: torch.tensor(start[name]) if start else torch.zeros(shape)
            for name, shape in shapes.items()
        }
        self.free = nn.ParameterDict(
            {name: at + 0.01 * torch.randn(at.shape) for name, at in self.start.items()}
        )

    def weights(self) -> dict[str, torch.Tensor]:
        return dict(self.free.items()) | {
            "hidden": self.free["hidden"].abs(),
            "direct": self.free["direct"].abs(),
            "output": self.free["output"].abs(),
        }

    def forward(self, batch: Batch) -> torch.Tensor:
        weights = self.weights()
        found = logits(weights, batch["signals"], torch.tanh)
        loss = functional.binary_cross_entropy_with_logits(found, batch["label"], batch["weight"])
        moved = [weights[name] - at for name, at in self.start.items() if "bias" not in name]
        return loss + self.penalty * sum(change.square().sum() for change in moved)


class Company(Task):
    """Trains the company model on coders' spans of interaction."""

    name = "company"
    configuration_type = CompanyConfiguration
    reads = READS
    label_kind = "interacting"
    inputs_version = 2

    def own_labels(self, labels: pd.DataFrame) -> pd.DataFrame:
        return super().own_labels(with_implied_labels(labels))

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        return labelled_steps(work.participant_id, work.tables, labels)

    def fit(
        self, train: Dataset, configuration: CompanyConfiguration, job: TrainingJob
    ) -> CompanyModel:
        starter = load_starter(self.name) if configuration.from_starter else None
        alone = _fit(
            train, ("faces",), starter.faces_alone if starter else None, configuration, job
        )
        start = starter.with_context if starter else None
        both = _fit(train, ("faces", "context"), start, configuration, job)
        return CompanyModel(both, alone, configuration.change_cost)

    def extractors(self, predictor: CompanyModel, available: Mapping[str, str]) -> dict[str, str]:
        """None: its signals are probabilities, which mean the same for any extractor."""
        return {}

    def metrics(self, predictions: pd.DataFrame) -> Metrics:
        return binary_metrics(predictions)

    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> dict[str, Scorer]:
        partner = FACE_SIGNALS.index("partner")
        face_in_view = Baseline(lambda series: series["faces"][:, partner], decisions)
        return {"starter": load_starter(self.name), "a partner's face in view": face_in_view}


def labelled_steps(participant_id: str, tables: Frames, labels: pd.DataFrame) -> Iterator[Example]:
    """Each labelled run of time steps, with signals from its whole day."""
    for photos, series in wearer_days(tables)[0]:
        said = photos["photo_id"].map(span_values(photos, labels))
        said = said.groupby(photos["step"]).first().dropna()
        for run in split_at_gaps(said.index.to_numpy(), 1):
            own = {name: values[said.index[run]] for name, values in series.items()}
            yield Example(participant_id, own, (said.iloc[run] == "yes").to_numpy(int))


def _fit(
    train: Dataset,
    inputs: tuple[str, ...],
    start: Weights | None,
    configuration: CompanyConfiguration,
    job: TrainingJob,
) -> Weights:
    def rows() -> Iterator[dict]:
        for example in train:
            signals = np.hstack([example.features[name] for name in inputs])
            minutes = example.features["wait_minutes"][:, 0].clip(max=LONGEST_STEP)
            is_known = np.isfinite(signals).all(axis=1)
            if "context" not in inputs:
                # Company that no face shows would only teach that sitting still is company.
                is_known &= (example.label == 0) | (signals.max(axis=1) >= LEAST_FACE_SIGNAL)
            for step in np.flatnonzero(is_known):
                label = float(example.label[step])
                yield {"signals": signals[step], "label": label, "weight": minutes[step]}

    if start and next(rows(), None) is None:
        return start

    def new_network(files: RowFiles) -> CompanyNetwork:
        [width] = files.shapes["signals"]
        return CompanyNetwork(width, start, configuration.shrinkage / files.n_rows)

    network = fit_network(new_network, rows(), configuration, job)
    return {name: value.detach().numpy() for name, value in network.weights().items()}
