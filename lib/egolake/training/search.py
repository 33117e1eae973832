"""Grid and random search, cross-validated over the training participants on Spark."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.configurations import parse_configuration
from egolake.training.examples import Dataset
from egolake.training.scoring import predict_all
from egolake.training.split import trainable_folds
from egolake.training.task import Configuration, Task, TrainingJob

if TYPE_CHECKING:  # Executors import this module, and need no MLflow.
    from egolake.training.registry.tracking import Run

FOLDS = 3
MOST_TRIALS = 10_000


@dataclass(frozen=True)
class Search:
    """Which hyperparameter search to run."""

    method: Literal["grid", "random"]
    trials: int = 20
    """For random search."""


def candidates(base: Configuration, search: Search, seed: int) -> list[dict[str, Any]]:
    """The hyperparameters that each trial changes."""
    is_grid = search.method == "grid"
    space = getattr(base, key := "grid" if is_grid else "ranges")
    count = math.prod(map(len, space.values())) if is_grid else search.trials
    if not space or not 0 < count <= MOST_TRIALS:
        raise EgolakeError(
            f"{search.method.capitalize()} search needs `{key}` in the configuration, and 1 to "
            f"{MOST_TRIALS} trials."
        )
    if is_grid:
        return [dict(zip(space, row, strict=True)) for row in itertools.product(*space.values())]
    random = np.random.default_rng(seed)

    def draw(name: str, low: float, high: float) -> float:
        # An interval that starts at zero, such as dropout's, has no logarithm.
        is_logarithmic = min(low, high) > 0
        share = random.random()
        value = low * (high / low) ** share if is_logarithmic else low + (high - low) * share
        return round(value) if isinstance(getattr(base, name, None), int) else value

    return [{name: draw(name, *ends) for name, ends in space.items()} for _ in range(count)]


def best_configuration(
    task: Task, data: Dataset, base: Configuration, search: Search, job: TrainingJob, parent: "Run"
) -> Configuration:
    """One Spark task fits each fold of each trial; the driver logs each trial as a nested run."""
    from egolake.lake.spark import context

    splits = trainable_folds(data, FOLDS, "a search, besides those held out,")
    changes = candidates(base, search, job.seed)
    trials = [parse_configuration(task, base.model_dump() | change) for change in changes]
    fits = [(trial, *split) for trial in trials for split in splits]
    fit = partial(_fit_fold, task, replace(job, workers=1, quiet=True))
    results = context().parallelize(fits, len(fits)).map(fit).collect()
    name, scores = task.primary_metric, {}
    for number, change in enumerate(changes):
        own = results[number * len(splits) : (number + 1) * len(splits)]
        with parent.nested(f"trial {number + 1}") as run:
            run.log_parameters({**change, "folds": len(splits)})
            if failure := next((found for found in own if isinstance(found, str)), None):
                run.log_parameters({"failure": failure})
                continue
            # Pooled, since a fold of one participant may lack a class.
            metrics = task.metrics(pd.concat(own, ignore_index=True))
            run.log_metrics(metrics)
            run.log_curves({f"fold_{name}": [task.metrics(found)[name] for found in own]})
            if math.isfinite(metrics[name]):
                scores[number] = metrics[name]
    if not scores:
        raise EgolakeError(failure or f"No trial of the search had a defined {name}.")
    best = (min if name in task.lower_is_better else max)(scores, key=scores.__getitem__)
    parent.log_parameters({"search": search.method, "best_trial": best + 1})
    parent.log_metrics({f"cross_validated_{name}": scores[best]})
    return trials[best]


def _fit_fold(
    task: Task, job: TrainingJob, fit: tuple[Configuration, Dataset, Dataset]
) -> pd.DataFrame | str:
    """The fold's predictions, or why there are none: a diverging trial must not end the search."""
    configuration, train, test = fit
    try:
        return predict_all(task.fit(train, configuration, job), test)
    except EgolakeError as error:
        return str(error)
