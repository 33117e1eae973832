"""Is the wearer in company? Learns from coders' spans, starting from the starter's weights."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import nn
from torch.nn import functional

from egolake.core.runs import split_at_gaps
from egolake.core.settings import Sections
from egolake.core.step import Frames
from egolake.social.company.model import LONGEST_STEP, CompanyModel, logits
from egolake.social.company.signals import FACE_SIGNALS, READS, wearer_days
from egolake.social.interactions.social_context import with_implied_labels
from egolake.social.lstm.classifier import decisions
from egolake.social.window_labels import span_values
from egolake.training.examples import Dataset, Example
from egolake.training.loader import Batch, export_rows
from egolake.training.metrics import Metrics, binary_metrics
from egolake.training.optimise import NetworkConfiguration, optimise
from egolake.training.predictor import Scorer, Series, load_predictor
from egolake.training.registry.models import STARTERS
from egolake.training.registry.versions import WEIGHTS
from egolake.training.task import Fitting, PinnedLake, Task

Weights = dict[str, np.ndarray]
HIDDEN = 4
FAINTLY_SEEN = 0.1
"""The least face signal from which the model for faces alone can learn of company."""


class CompanyConfiguration(NetworkConfiguration):
    """The hyperparameters of the company model."""

    from_starter: bool = True
    """Whether to start from the starter's weights and stay near them, rather than near zero."""
    shrinkage: float = Field(default=1.0, ge=0)
    """Holds the weights to their start, the more so the fewer labelled minutes there are."""
    change_cost: float = Field(default=1.0, ge=0)
    """A higher cost gives fewer and longer interactions."""


class Network(nn.Module):
    """Monotone in each signal, so that it stays sensible on days unlike any it saw."""

    def __init__(self, width: int, start: Weights | None, pull: float) -> None:
        super().__init__()
        self.pull = pull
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
        return loss + self.pull * sum(change.square().sum() for change in moved)


class Company(Task):
    """Trains the company model on coders' spans of interaction."""

    name = "company"
    configuration_type = CompanyConfiguration
    reads = tuple(READS)
    label_kind = "interacting"
    primary_metric = "f1"
    inputs_version = 2

    def own_labels(self, labels: pd.DataFrame) -> pd.DataFrame:
        return super().own_labels(with_implied_labels(labels))

    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        tables = {table: lake.read(table, participant_id, READS[table]) for table in READS}
        return labelled_steps(participant_id, tables, labels)

    def fit(
        self, train: Dataset, configuration: CompanyConfiguration, job: Fitting
    ) -> CompanyModel:
        starter = _starter() if configuration.from_starter else None
        alone = _fit(
            train, ("faces",), starter.faces_alone if starter else None, configuration, job
        )
        start = starter.with_context if starter else None
        both = _fit(train, ("faces", "context"), start, configuration, job)
        return CompanyModel(both, alone, configuration.change_cost)

    def extractors(self, predictor: CompanyModel, settings: Sections) -> dict[str, str]:
        """None: its signals are probabilities, which mean the same for any extractor."""
        return {}

    def metrics(self, outcomes: pd.DataFrame) -> Metrics:
        columns = (outcomes[name].to_numpy() for name in ("truth", "prediction", "probability"))
        return binary_metrics(*columns)

    def baselines(
        self, train: Dataset, predictor: CompanyModel, configuration: object, job: Fitting
    ) -> dict[str, Scorer]:
        return {"starter": _starter()} if self.name in STARTERS else {}

    def fixed_baselines(self, test: Dataset) -> dict[str, Scorer]:
        return {"a partner's face in view": FaceInView()}


def labelled_steps(participant_id: str, tables: Frames, labels: pd.DataFrame) -> Iterator[Example]:
    """Each labelled run of time steps, with signals from its whole day."""
    for photos, series in wearer_days(tables)[0]:
        said = photos["photo_id"].map(span_values(photos, labels))
        said = said.groupby(photos["step"]).first().dropna()
        for run in split_at_gaps(said.index.to_numpy(), 1):
            own = {name: values[said.index[run]] for name, values in series.items()}
            yield Example(participant_id, own, (said.iloc[run] == "yes").to_numpy(int))


class FaceInView:
    """The baseline that finds company only in photos with a partner's face."""

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        seen = [one["faces"][:, FACE_SIGNALS.index("partner")] for one in series]
        positions = np.repeat(np.arange(len(seen)), [len(steps) for steps in seen])
        return decisions(np.concatenate(seen)).set_axis(positions)


def _starter() -> CompanyModel:
    return load_predictor(STARTERS["company"] / WEIGHTS)


def _fit(
    train: Dataset,
    inputs: tuple[str, ...],
    start: Weights | None,
    configuration: CompanyConfiguration,
    job: Fitting,
) -> Weights:
    def rows() -> Iterator[dict]:
        for example in train:
            signals = np.hstack([example.features[name] for name in inputs])
            minutes = example.features["wait_minutes"][:, 0].clip(max=LONGEST_STEP)
            is_known = np.isfinite(signals).all(axis=1)
            if "context" not in inputs:
                # Company that no face shows would only teach that sitting still is company.
                is_known &= (example.label == 0) | (signals.max(axis=1) >= FAINTLY_SEEN)
            for step in np.flatnonzero(is_known):
                label = float(example.label[step])
                yield {"signals": signals[step], "label": label, "weight": minutes[step]}

    if start and next(rows(), None) is None:
        return start
    torch.manual_seed(job.seed)
    export = export_rows(rows(), job)
    width = export.shapes["signals"][0]
    network = Network(width, start, configuration.shrinkage / export.n_rows)
    optimise(network, export, configuration, job)
    for file in export.files:
        file.unlink()
    return {name: value.detach().numpy() for name, value in network.weights().items()}
