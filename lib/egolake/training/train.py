"""Trains a version, scores it on the held-out participants and registers it."""

from collections.abc import Collection
from math import isfinite

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.evaluate import open_registry
from egolake.training.examples import Dataset
from egolake.training.registry.models import Registry
from egolake.training.registry.tracking import Run
from egolake.training.registry.versions import Lineage, ModelVersion
from egolake.training.scoring import Evaluation, values_of
from egolake.training.search import Search, best_configuration
from egolake.training.settings import TrainingSettings
from egolake.training.source import ExampleSource
from egolake.training.split import (
    already_held_out,
    choose_held_out,
    require_classes,
    require_participants,
)
from egolake.training.task import Configuration, Task, TrainingJob
from egolake.training.validation_sample import ValidationSample


def train(
    source: ExampleSource,
    name: str,
    configuration: Configuration,
    *,
    seed: int,
    workers: int,
    hold_out: Collection[str],
    search: Search | None,
    use_sample: bool,
) -> tuple[ModelVersion, Evaluation]:
    """The labels of the validation sample are left out, unless `use_sample`."""
    task = source.task
    task.require_weights(configuration)
    registry = open_registry(source)
    sample = None if use_sample else ValidationSample.of(source.lake)
    with source.read(sample=sample) as data:
        held_out = _held_out(task, registry, data.examples, hold_out)
        training = data.examples.without(held_out)
        test = data.examples if task.is_cross_fitted else data.examples.only(held_out)
        if not training.participants:
            raise EgolakeError(
                "Too few participants: each of these is held out, now or by an earlier version, "
                "so none is left to train on."
            )
        if not task.is_mostly_negative(training.label_counts):
            require_classes(training, "The training participants")
        job = TrainingJob(data.folder, seed, workers)
        with registry.run(f"{task.name} {name}", resume=True) as run:
            if search:
                configuration = best_configuration(task, training, configuration, search, job, run)
            predictor = task.fit(training, configuration, job)
            evaluation = Evaluation.of(
                task, name, [(training, test, predictor)], configuration, job
            )
            # A cross-fitted model may learn from everyone, which would leave nobody to validate
            # on. Validation uses only blind labels, so its other labels cannot bias the result.
            blind = tuple(p for p in training.participants if p in data.with_blind_labels)
            lineage = task.lineage(
                name,
                configuration,
                task.extractors(predictor, source.extractors()),
                seed=seed,
                participants=training.participants,
                held_out=held_out,
                unvalidated=blind if task.is_cross_fitted else None,
                table_versions=data.table_versions,
                files={option: str(path.resolve()) for option, path in source.files.items()},
                metrics={k: f.value for k, f in evaluation.figures.items() if isfinite(f.value)},
            )
            _log(run, lineage, evaluation, job, training.n_labels)
            run.log_tables(task.logged_tables(predictor, evaluation.predictions))
            if gone := source.withdrawn_among(data.examples.participants):
                raise EgolakeError(f"Participant {min(gone)} withdrew meanwhile; train again.")
            return registry.register(predictor, lineage, run), evaluation


def _held_out(
    task: Task, registry: Registry, data: Dataset, named: Collection[str]
) -> tuple[str, ...]:
    if not task.is_cross_fitted:
        require_participants(data, "training")
    if not task.is_mostly_negative(data.label_counts):
        require_classes(data, "The labelled examples")
    versions = registry.versions(task.name)
    if named or task.is_cross_fitted:
        return already_held_out(data, versions, named)
    share = task.settings.of(TrainingSettings).held_out_share
    return choose_held_out(data, versions, registry.champion(task.name), share)


def _log(
    run: Run, lineage: Lineage, evaluation: Evaluation, job: TrainingJob, n_training: int
) -> None:
    run.log_parameters(
        {
            "task": lineage.task,
            "configuration": lineage.configuration_name,
            "seed": lineage.seed,
            "workers": job.workers,
            "n_training_examples": n_training,
            "n_training_participants": len(lineage.participants),
            "n_held_out_participants": len(lineage.held_out),
            **lineage.configuration,
            **{f"table_version.{k}": v for k, v in lineage.table_versions.items()},
            **{f"extractor.{k}": v for k, v in lineage.extractors.items()},
            **lineage.files,
        }
    )
    run.log_curves(job.curves)
    run.log_metrics(lineage.metrics)
    baselines = {name: values_of(figures) for name, figures in evaluation.baselines.items()}
    tables = evaluation.task.tables(evaluation.predictions)
    run.log_tables(tables | {"baselines": pd.DataFrame(baselines).T})
