"""Fits a torch network to training rows, in this process or across Spark tasks."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from statistics import fmean
from typing import Any, Literal, TypeVar

import torch
from pydantic import Field
from torch import distributed, nn
from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.training.loader import Batch, RowFiles, n_rows_of, open_batches, write_rows
from egolake.training.task import Configuration, TrainingJob

LBFGS_ITERATIONS = 5
LARGEST_GRADIENT = 5.0

Network = TypeVar("Network", bound=nn.Module)


class NetworkConfiguration(Configuration):
    """The optimiser's hyperparameters, which every torch network shares."""

    optimiser: Literal["adam", "sgd", "lbfgs"] = "adam"
    learning_rate: float = Field(default=0.01, gt=0)
    momentum: float = Field(default=0.0, ge=0, le=1)
    """For SGD."""
    weight_decay: float = Field(default=0.0, ge=0)
    batch_size: int = Field(default=64, ge=1)
    """Summed over all workers."""
    epochs: int = Field(default=10, ge=1)
    min_steps: int = Field(default=0, ge=0)
    """With few examples, each epoch repeats its pass until training has this many batches."""
    anneal: bool = False
    """Lowers the learning rate to zero along a cosine."""
    patience: int | None = Field(default=None, ge=1)
    """Stops after this many epochs with no better validation loss, and keeps the best weights."""


def fit_network(
    make_network: Callable[[RowFiles], Network],
    rows: Iterable[Mapping[str, Any]],
    configuration: NetworkConfiguration,
    job: TrainingJob,
    validation_rows: Iterable[Mapping[str, Any]] | None = None,
    curve: str = "loss",
) -> Network:
    """Trains a new network, whose forward pass gives a batch's mean loss.

    Each epoch's loss is added to `job.curves`, under the name `curve`.
    """
    train = write_rows(rows, job)
    validation = None if validation_rows is None else write_rows(validation_rows, job)
    torch.manual_seed(job.seed)
    network = make_network(train)
    arguments = (network, train, validation, configuration, job)
    if job.workers == 1:
        state, curves = _optimise(*arguments)
    else:
        from egolake.training.cluster import run_distributed

        state, curves = run_distributed(job.workers, _optimise, *arguments)
    for file in train.files + (validation.files if validation else ()):
        file.unlink()
    job.curves.update({curve: curves.pop("loss"), **curves})
    if not all(map(math.isfinite, job.curves[curve])):
        raise EgolakeError("Training diverged; try a lower learning_rate.")
    network.load_state_dict(state)
    return network.eval()


def _optimise(
    network: nn.Module,
    train: RowFiles,
    validation: RowFiles | None,
    configuration: NetworkConfiguration,
    job: TrainingJob,
) -> tuple[dict[str, Any], dict[str, list[float]]]:
    worker = distributed.get_rank() if job.workers > 1 else 0
    torch.manual_seed(job.seed + worker)
    size = configuration.batch_size
    steps = train.n_batches(size) * configuration.epochs
    repeats = max(1, math.ceil(configuration.min_steps / steps))
    stepper = _Stepper(network, configuration, steps * repeats, job.workers)
    curves: dict[str, list[float]] = {"loss": []}
    best = network.state_dict()
    with ExitStack() as stack:
        one_pass = stack.enter_context(open_batches(train, size, job.seed, worker))
        if validation:
            validation_pass = stack.enter_context(
                open_batches(validation, size, 0, worker, is_shuffled=False)
            )
        epochs = range(configuration.epochs)
        for epoch in tqdm(epochs, "Training", unit="epoch", disable=job.quiet or None, leave=False):
            network.train()
            batches = (batch for _ in range(repeats) for batch in one_pass())
            curves["loss"].append(fmean(map(stepper.step, batches)))
            if validation and configuration.patience:
                losses = curves.setdefault("validation_loss", [])
                losses.append(stepper.total_loss(validation_pass()) / validation.n_rows)
                best_epoch = losses.index(min(losses))
                if best_epoch == epoch:
                    best = copy.deepcopy(network.state_dict())
                elif epoch - best_epoch >= configuration.patience:
                    break
    return best, curves


class _Stepper:
    """Takes optimiser steps. It averages both loss and gradients over workers, as L-BFGS needs."""

    def __init__(
        self, network: nn.Module, configuration: NetworkConfiguration, n_steps: int, workers: int
    ) -> None:
        self._network, self._configuration, self._workers = network, configuration, workers
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self._n_steps, self._taken = n_steps, 0
        self._optimiser = self._new_optimiser()

    def step(self, batch: Batch) -> float:
        if self._configuration.optimiser == "lbfgs":
            # Curvature that was learnt on one batch misleads on the next.
            self._optimiser = self._new_optimiser()
        elif self._configuration.anneal:
            share = (1 + math.cos(math.pi * self._taken / self._n_steps)) / 2
            self._optimiser.param_groups[0]["lr"] = share * self._configuration.learning_rate
        self._taken += 1
        return float(self._optimiser.step(lambda: self._loss_and_gradients(batch)))

    def total_loss(self, batches: Iterator[Batch]) -> float:
        """The sum of the rows' losses, over all workers."""
        self._network.eval()
        with torch.no_grad():
            losses = [self._network(batch) * n_rows_of(batch) for batch in batches]
        return float(self._averaged(torch.stack(losses).sum())) * self._workers

    def _loss_and_gradients(self, batch: Batch) -> torch.Tensor:
        self._optimiser.zero_grad()
        loss = self._network(batch)
        loss.backward()
        if self._workers > 1:
            for weight in self._weights:
                # A short batch leaves the recurrent weights unused, perhaps on this worker alone.
                own = torch.zeros_like(weight) if weight.grad is None else weight.grad
                weight.grad = self._averaged(own)
        if self._configuration.optimiser != "lbfgs":
            nn.utils.clip_grad_norm_(self._weights, LARGEST_GRADIENT)
        return self._averaged(loss.detach())

    def _averaged(self, values: torch.Tensor) -> torch.Tensor:
        if self._workers > 1:
            distributed.all_reduce(values)
        return values / self._workers

    def _new_optimiser(self) -> Any:
        chosen = self._configuration
        rate, decay = chosen.learning_rate, chosen.weight_decay
        if chosen.optimiser == "sgd":
            return torch.optim.SGD(self._weights, rate, chosen.momentum, weight_decay=decay)
        if chosen.optimiser == "adam":
            return torch.optim.AdamW(self._weights, rate, weight_decay=decay)
        return torch.optim.LBFGS(
            self._weights, rate, LBFGS_ITERATIONS, line_search_fn="strong_wolfe"
        )
