"""Scores a registered version, or a configuration, beside the baselines."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.configurations import checked, find_configuration
from egolake.training.examples import Dataset
from egolake.training.minutes import MeasureMinutes
from egolake.training.reading import gathered
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import ModelVersion
from egolake.training.scoring import Evaluation, outcomes_of
from egolake.training.split import folds, require_classes, require_participants
from egolake.training.task import Configuration, Fitting, Source, Task

BASELINE_FOLDS = 3
MOST_FOLDS = 5


def open_registry(source: Source, task: Task | None = None) -> Registry:
    registry = Registry.of(source.lake.root, source.settings)
    registry.ensure_starters()
    if task and task.definition:
        _ensure_study_starter(task, source, registry)
    return registry


def _ensure_study_starter(task: Task, source: Source, registry: Registry) -> None:
    """Registers what the nightly job uses without labels, so that the gate compares with it."""
    champion = registry.champion(task.name)
    if champion and champion.definition == task.definition:
        return
    if champion and not champion.is_starter and not task.outdated(champion.definition):
        return
    if (starter := task.starter()) is None:
        return
    extractors = lake_extractors(task, starter, source)
    lineage = task.starter_lineage(find_configuration(task)[1], extractors)
    with registry.run(f"{task.name} starter") as run:
        version = registry.register(starter, lineage, run)
    registry.set_champion(version)
    registry.record_decision(version, "promoted: it is made from the study's settings")


def evaluate(
    task: Task, source: Source, number: int | None = None, measure: MeasureMinutes | None = None
) -> Evaluation:
    """Scores the champion, or that version, on the participants whom it was not trained on."""
    registry = open_registry(source, task)
    version = (
        registry.champion(task.name) if number is None else registry.version(task.name, number)
    )
    if version is None:
        raise EgolakeError(
            f"There is no {task.name} champion; train and promote one, or name a --version."
        )
    predictor = registry.load(version)
    if not source.files and (mismatch := extractor_mismatch(task, version, predictor, source)):
        raise EgolakeError(f"Version {version.version} cannot be scored here: {mismatch}.")
    with gathered(task, source) as found:
        test = found.data.without(task.seen_by(version))
        if not test.participants:
            raise EgolakeError(
                f"No labelled examples are of participants whom version {version.version} was "
                "not trained on."
            )
        train = found.data.only(version.participants)
        if train.participants:
            splits = [(train, test)]
        else:
            splits = list(folds(test, BASELINE_FOLDS)) if len(test.participants) > 1 else []
        configuration, job = checked(task, version.configuration), Fitting(found.folder, quiet=True)
        fitted = [(fit_on, score_on, predictor) for fit_on, score_on in splits]
        evaluation = Evaluation.of(
            task,
            f"version {version.version} ({version.configuration_name})",
            version.version,
            outcomes_of(predictor, test),
            baseline_outcomes(task, fitted, test, configuration, job),
        )
    if source.files or not measure:
        return evaluation
    try:
        return replace(evaluation, minutes=measure(version, version.participants))
    except EgolakeError as error:
        logging.getLogger(__name__).warning(error)
        return evaluation


def cross_validate(
    task: Task,
    source: Source,
    name: str,
    configuration: Configuration,
    seed: int = 0,
    with_baselines: bool = True,
) -> Evaluation:
    """Trains with each participant (or fifth of them) held out in turn, and registers nothing."""
    task.require_weights()
    with gathered(task, source) as found:
        require_participants(found.data, "cross-validation")
        job = Fitting(found.folder, seed)
        fitted = []
        for train, test in folds(found.data, MOST_FOLDS):
            require_classes(train, "The training participants of one fold")
            fitted.append((train, test, task.fit(train, configuration, job)))
        outcomes = [outcomes_of(predictor, test) for _, test, predictor in fitted]
        baselines = (
            baseline_outcomes(task, fitted, found.data, configuration, job)
            if with_baselines
            else {}
        )
        return Evaluation.of(task, name, None, pd.concat(outcomes, ignore_index=True), baselines)


def baseline_outcomes(
    task: Task,
    splits: Iterable[tuple[Dataset, Dataset, Any]],
    test: Dataset,
    configuration: Configuration,
    job: Fitting,
) -> dict[str, pd.DataFrame]:
    """Each split is a training set, its part of `test`, and the model to compare with."""
    parts = defaultdict(list)
    for fit_on, score_on, predictor in splits:
        for name, scorer in task.baselines(fit_on, predictor, configuration, job).items():
            parts[name].append(outcomes_of(scorer, score_on))
    found = {name: pd.concat(some, ignore_index=True) for name, some in parts.items()}
    for name, scorer in task.fixed_baselines(test).items():
        if name not in found:
            found[name] = outcomes_of(scorer, test)
    # Drop a baseline that could not be fitted in every fold, since its score is not comparable.
    return {name: rows for name, rows in found.items() if len(rows) == test.n_labels}


def lake_extractors(task: Task, predictor: Any, source: Source) -> dict[str, str]:
    """The feature extractors that built the lake or, before its first run, that would."""
    settings = source.settings
    if source.lake.has_run():
        settings = source.lake.last_settings(type(settings))
    recorded = source.lake.extractors()
    named = task.extractors(predictor, settings)
    return {role: recorded.get(role, name) for role, name in named.items()}


def extractor_mismatch(task: Task, version: ModelVersion, predictor: Any, source: Source) -> str:
    """How the model's feature extractors differ from the lake's. Empty if they are the same."""
    if version.inputs_version != task.inputs_version:
        return "it reads features that only an earlier release of egolake computed; train again"
    if outdated := task.outdated(version.definition):
        return outdated
    current = lake_extractors(task, predictor, source)
    return "; ".join(
        f"it was trained on the {role} extractor {used}, and the lake's is {current.get(role)}"
        for role, used in version.extractors.items()
        if current.get(role) != used
    )
