"""Trains a version, scores it on the held-out participants and registers it."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.evaluate import baseline_outcomes, lake_extractors, open_registry
from egolake.training.reading import gathered
from egolake.training.registry.models import Registry
from egolake.training.registry.tracking import Run
from egolake.training.registry.versions import Lineage, ModelVersion
from egolake.training.scoring import Evaluation, outcomes_of
from egolake.training.search import Search, best_configuration
from egolake.training.settings import TrainingSettings
from egolake.training.split import choose_held_out, require_classes, require_participants
from egolake.training.task import Configuration, Fitting, Source, Task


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
) -> Trained:
    task.require_weights()
    registry = registry or open_registry(source)
    with gathered(task, source) as found:
        data = found.data
        require_participants(data, "training")
        require_classes(data, "The labelled examples")
        held_out = choose_held_out(
            data,
            registry.versions(task.name),
            registry.champion(task.name),
            source.settings.of(TrainingSettings).held_out_share,
            hold_out,
        )
        training, test = data.without(held_out), data.only(held_out)
        if not training.participants:
            raise EgolakeError(
                "Too few participants: each of these is held out, now or by an earlier version, "
                "so none is left to train on."
            )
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
