"""Trains a version, scores it on the held-out participants and registers it."""

import logging
import math
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.evaluate import baseline_outcomes, lake_extractors, open_registry
from egolake.training.examples import Dataset
from egolake.training.reading import Gathered, gathered
from egolake.training.registry.models import Registry
from egolake.training.registry.tracking import Run
from egolake.training.registry.versions import Lineage, ModelVersion
from egolake.training.scoring import Evaluation, outcomes_of
from egolake.training.search import Search, best_configuration
from egolake.training.settings import TrainingSettings
from egolake.training.split import (
    already_held_out,
    choose_held_out,
    require_classes,
    require_participants,
)
from egolake.training.task import Configuration, Fitting, Source, Task
from egolake.training.validation_sample import ValidationSample


@dataclass(frozen=True)
class Trained:
    """A newly registered version, and its evaluation."""

    version: ModelVersion
    evaluation: Evaluation


def train(
    task: Task,
    source: Source,
    name: str,
    configuration: Configuration,
    *,
    seed: int = 0,
    workers: int = 1,
    hold_out: Collection[str] = (),
    search: Search | None = None,
    registry: Registry | None = None,
    use_sample: bool = False,
) -> Trained:
    """The labels of the validation sample are left out, unless `use_sample`."""
    task.require_weights()
    registry = registry or open_registry(source, task)
    sample = None if use_sample or source.files else ValidationSample.of(source.lake)
    with gathered(task, source, without=sample) as found:
        data = found.data
        if found.n_sample_labels:
            logging.getLogger(__name__).warning(
                f"{found.n_sample_labels:,} label(s) belong to the validation sample, and are kept "
                "out of training. Code other days, or give --use-sample to learn from them too."
            )
        held_out = _held_out(task, source, registry, data, hold_out)
        training = data.without(held_out)
        test = data if task.is_cross_fitted else data.only(held_out)
        if not training.participants:
            raise EgolakeError(
                "Too few participants: each of these is held out, now or by an earlier version, "
                "so none is left to train on."
            )
        if not task.only_rules_out(training.label_counts):
            require_classes(training, "The training participants")
        job = Fitting(found.folder, seed, workers)
        with registry.run(f"{task.name} {name}", resume=True) as run:
            if search:
                configuration = best_configuration(
                    task, training, configuration, search, job, registry, run
                )
            predictor = task.fit(training, configuration, job)
            outcomes = outcomes_of(predictor, test)
            splits = [(training, test, predictor)]
            baselines = baseline_outcomes(task, splits, test, configuration, job)
            evaluation = Evaluation.of(task, name, None, outcomes, baselines)
            lineage = Lineage(
                task=task.name,
                inputs_version=task.inputs_version,
                configuration_name=name,
                configuration=configuration.model_dump(mode="json", exclude={"grid", "ranges"}),
                seed=seed,
                participants=training.participants,
                held_out=held_out,
                unvalidated=_unvalidated(task, found, training),
                definition=task.definition,
                extractors=task.file_extractors(predictor, source)
                if source.files
                else lake_extractors(task, predictor, source),
                table_versions=found.table_versions,
                files={option: str(path.resolve()) for option, path in source.files.items()},
                metrics={k: v for k, v in evaluation.score.metrics.items() if math.isfinite(v)},
            )
            _log(run, lineage, evaluation, job, training.n_labels)
            for table_name, table in task.curves(outcomes).items():
                run.log_table(table_name, table)
            if gone := source.lake.withdrawn() & set(data.participants):
                raise EgolakeError(f"Participant {min(gone)} withdrew meanwhile; train again.")
            return Trained(registry.register(predictor, lineage, run), evaluation)


def _held_out(
    task: Task, source: Source, registry: Registry, data: Dataset, named: Collection[str]
) -> tuple[str, ...]:
    if not task.is_cross_fitted:
        require_participants(data, "training")
    if not task.only_rules_out(data.label_counts):
        require_classes(data, "The labelled examples")
    versions = registry.versions(task.name)
    if task.is_cross_fitted:
        return already_held_out(data, versions, named)
    share = source.settings.of(TrainingSettings).held_out_share
    return choose_held_out(data, versions, registry.champion(task.name), share, named)


def _unvalidated(task: Task, found: Gathered, training: Dataset) -> tuple[str, ...] | None:
    """A cross-fitted model is taught across the cohort, so leaving out everyone whom it has seen
    would leave nobody. Validation ignores labels that are not blind, so they cannot flatter it."""
    if not task.is_cross_fitted:
        return None
    return tuple(name for name in training.participants if name in found.with_blind_labels)


def _log(run: Run, lineage: Lineage, evaluation: Evaluation, job: Fitting, n_training: int) -> None:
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
    scores = {name: score.metrics for name, score in evaluation.baselines.items()}
    tables = {**job.tables, **evaluation.tables, "baselines": pd.DataFrame(scores).T}
    for name, table in tables.items():
        run.log_table(name, table)
