"""Scores a registered version, or a configuration, beside the baselines."""

import logging
from dataclasses import replace

from egolake.core.errors import EgolakeError
from egolake.training.configurations import find_configuration, parse_configuration
from egolake.training.minutes import MeasureMinutes
from egolake.training.registry.models import Registry
from egolake.training.scoring import Evaluation
from egolake.training.source import ExampleSource
from egolake.training.split import folds, trainable_folds
from egolake.training.task import Configuration, TrainingJob

BASELINE_FOLDS = 3
MOST_FOLDS = 5


def open_registry(source: ExampleSource) -> Registry:
    """The lake's registry, with the task's starter in it."""
    task = source.task
    registry = Registry.of(source.lake.root, task.settings)
    registry.ensure_starters()
    champion = registry.champion(task.name)
    # A question's starter comes from its phrases. Editing those keeps a trained champion in use.
    if champion and (
        champion.definition == task.definition
        or not (champion.is_starter or task.outdated(champion.definition))
    ):
        return registry
    if starter := task.starter():
        extractors = task.extractors(starter, source.lake_extractors())
        lineage = task.lineage("starter", find_configuration(task)[1], extractors, is_starter=True)
        with registry.run(f"{task.name} starter") as run:
            version = registry.register(starter, lineage, run)
        registry.set_champion(version)
        registry.record_decision(version, "promoted: it is made from the study's settings")
    return registry


def evaluate(source: ExampleSource, number: int | None, measure: MeasureMinutes) -> Evaluation:
    """Scores the champion, or that version, on the participants whom it was not trained on."""
    task, registry = source.task, open_registry(source)
    version = (
        registry.champion(task.name) if number is None else registry.version(task.name, number)
    )
    if version is None:
        raise EgolakeError(
            f"There is no {task.name} champion; train and promote one, or name a --version."
        )
    if not source.files and (mismatch := source.mismatch(version)):
        raise EgolakeError(f"Version {version.version} cannot be scored here: {mismatch}.")
    predictor = registry.load(version)
    with source.read() as data:
        train = data.examples.only(version.participants)
        test = data.examples.without(task.seen_by(version))
        if not test.participants:
            raise EgolakeError(
                f"No labelled examples are of participants whom version {version.version} was "
                "not trained on."
            )
        # A starter has no training participants here, so its baselines are cross-validated.
        splits = [(train, test)] if train.participants else folds(test, BASELINE_FOLDS)
        evaluation = Evaluation.of(
            task,
            f"version {version.version} ({version.configuration_name})",
            [(*split, predictor) for split in splits],
            parse_configuration(task, version.configuration),
            TrainingJob(data.folder, quiet=True),
        )
    try:
        minutes = None if source.files else measure(version, version.participants)
    except EgolakeError as error:
        logging.getLogger(__name__).warning(error)
        minutes = None
    return replace(evaluation, version=version.version, minutes=minutes)


def cross_validate(
    source: ExampleSource, name: str, configuration: Configuration, seed: int = 0
) -> Evaluation:
    """Trains with each participant (or fifth of them) held out in turn, and registers nothing."""
    task = source.task
    task.require_weights(configuration)
    with source.read() as data:
        job = TrainingJob(data.folder, seed)
        splits = (
            (train, test, task.fit(train, configuration, job))
            for train, test in trainable_folds(data.examples, MOST_FOLDS, "cross-validation")
        )
        return Evaluation.of(task, name, splits, configuration, job)
