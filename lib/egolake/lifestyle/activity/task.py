"""The activity task: from coders' labels, or a file of a classifier's answers, to a BiLSTM-CRF."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.metrics import precision_recall_fscore_support

from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import read_sheet
from egolake.core.step import Work
from egolake.lifestyle.activity.groups import ActivityGroups, class_name
from egolake.lifestyle.activity.model import ANSWERS, ActivityPredictor, network_input
from egolake.lifestyle.activity.network import PADDING, ActivityNetwork
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.activity.starter_model import starter, with_study_classes
from egolake.lifestyle.day import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel
from egolake.lifestyle.settings import LifestyleSettings
from egolake.lifestyle.ticks import SECONDS, TICK_SECONDS, Ticks
from egolake.study.labels.spans import label_at
from egolake.study.settings import IngestSettings
from egolake.training.crf import log_conditionals
from egolake.training.examples import Dataset, Example
from egolake.training.loader import RowFiles
from egolake.training.metrics import Metrics
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.predictor import Baseline, Predictor, Scorer, Series
from egolake.training.task import Files, Task, TrainingJob
from egolake.vision.context.settings import ContextSettings

MOST_CLASSES = 300
TRANSITION_PRIOR, ANSWER_PRIOR = 100, 300
"""Pseudo-counts, in photos, that shrink a class's estimates towards those of all classes."""
NO_GROUP = "no group"
CLASSIFIER_ALONE = Baseline(lambda stretch: stretch[ANSWERS][:, 0])
READS = FEATURE_COLUMNS | {
    "photos": ("photo_id", "taken_at", "is_usable"),
    "objects": ("photo_id", "features"),
}

log = logging.getLogger(__name__)


class ActivityConfiguration(NetworkConfiguration):
    """The hyperparameters of the BiLSTM-CRF."""

    window: int = Field(15, ge=1, le=200)
    """In ticks of half a minute, whatever the camera's rate."""
    stride: int = Field(5, ge=1)
    """Ticks between the starts of training windows."""
    hidden_units: int = Field(64, ge=1)
    dropout: float = Field(0.5, ge=0, lt=1)
    crf: bool = True
    objects: bool = True
    """Whether to read object features, where the lake has them."""


class Activity(Task):
    """Trains and scores a study's own activity model."""

    name = label_kind = "activity"
    configuration_type = ActivityConfiguration
    reads = READS
    file_option = "series"

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        photos = usable_in_order(work.tables["photos"])
        photos["activity"] = label_at(photos["taken_at"], labels).map(class_name, "ignore")
        if (labelled := photos["activity"].notna().to_numpy()).any():
            features = {k: rows[labelled] for k, rows in day_features(photos, work.tables).items()}
            yield from self._examples(work.participant_id, photos[labelled], features)

    def file_examples(self, files: Files) -> Iterator[Example]:
        columns = ["participant_id", "time", "activity", ANSWERS]
        date_order = self.settings.of(IngestSettings).date_order
        sheet = read_sheet(files["series"], columns, [], {"prediction": ANSWERS}, date_order)
        names = {name: sheet.text(name).map(class_name) for name in ("activity", ANSWERS)}
        rows = pd.DataFrame(names).assign(
            participant_id=sheet.text("participant_id", required=True),
            time=sheet.datetimes("time", required=True),
        )
        rows = rows[~rows[list(names)].isin(["", "na", "n/a", "nan", "null"]).any(axis=1)]
        if rows.empty:
            raise EgolakeError(f"No row of {sheet.name} has both activity and {ANSWERS}.")
        for line, time in rows["time"].items():
            if not isinstance(time, datetime):
                raise sheet.error(line, "time has a date but no time of day")
        rows = rows.assign(taken_at=pd.to_datetime(rows["time"], utc=True))
        for name, own in rows.sort_values("taken_at", kind="stable").groupby("participant_id"):
            yield from self._examples(name, own, {ANSWERS: own[[ANSWERS]].to_numpy(str)})

    def _examples(self, name: str, photos: pd.DataFrame, features: Series) -> Iterator[Example]:
        max_gap, truth = self.settings.of(LifestyleSettings).max_gap_minutes, photos["activity"]
        for rows, stretch in stretches(photos["taken_at"], features, max_gap):
            yield Example(name, stretch, truth.iloc[rows].to_numpy(str))

    def fit(
        self, train: Dataset, configuration: ActivityConfiguration, job: TrainingJob
    ) -> ActivityPredictor:
        first = next(iter(train)).features
        main = next(name for name in (ANSWERS, CONTEXT, "scene") if name in first)
        reads = (main, "objects") if configuration.objects and "objects" in first else (main,)
        classes = _classes(train, main)
        start = with_study_classes(self._starter(), train, classes) if main == CONTEXT else None
        groups = ActivityGroups(self.settings.of(LifestyleSettings).groups)
        if not job.quiet and (unmapped := [name for name in classes if not groups.group(name)]):
            log.warning(
                "Time in these activities is not scored until they are in lifestyle.groups: %s.",
                ", ".join(unmapped),
            )
        transitions = start.transitions if start else _transitions(train, classes)

        def new_network(_: RowFiles) -> ActivityNetwork:
            network = ActivityNetwork(
                len(classes),
                scene_size=network_input(first, reads[:1], classes).shape[1],
                object_size=first["objects"].shape[1] if "objects" in reads else 0,
                hidden=configuration.hidden_units,
                dropout=configuration.dropout,
                transitions=transitions if configuration.crf else None,
                answers=_answer_scores(train, classes) if ANSWERS in reads else None,
            )
            if start:
                network.start_without_corrections(sum(len(Ticks.of(e.features)) for e in train))
            return network

        windows = _windows(train, reads, classes, start, configuration)
        weights = fit_network(new_network, windows, configuration, job).weights()
        return ActivityPredictor(classes, reads, configuration.window, weights, TICK_SECONDS, start)

    def extractors(self, predictor: Predictor, available: Mapping[str, str]) -> dict[str, str]:
        if ANSWERS in predictor.inputs:
            # No lake has these answers, so the gate keeps such a model out of the nightly job.
            return {"scene": ANSWERS}
        return super().extractors(predictor, available)

    def metrics(self, predictions: pd.DataFrame) -> Metrics:
        truth, prediction = self._groups(predictions)
        group_accuracy = float((truth == prediction)[truth != NO_GROUP].mean())
        return super().metrics(predictions) | {"group_accuracy": group_accuracy}

    def tables(self, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {
            "each_activity": _each_activity(predictions["truth"], predictions["prediction"]),
            **super().tables(predictions),
            "group_confusion_matrix": pd.crosstab(*self._groups(predictions)),
        }

    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> Mapping[str, Scorer]:
        found: dict[str, Scorer] = {}
        is_trained = isinstance(predictor, ActivityPredictor)
        if is_trained and predictor.start:
            found["the starter"] = self._starter()
        if train.participants:
            if is_trained and configuration.crf:
                no_crf = configuration.model_copy(update={"crf": False})
                unlogged = replace(job, quiet=True, curves={})
                found["BiLSTM with no CRF"] = self.fit(train, no_crf, unlogged)
            [(name, _)] = train.label_counts.most_common(1)
            found["commonest class"] = Baseline(lambda stretch: [name] * len(stretch[SECONDS]))
        if ANSWERS in predictor.inputs:
            found[f"{ANSWERS} alone"] = CLASSIFIER_ALONE
        return found

    def _starter(self) -> PhraseModel:
        return starter(self.settings.of(ContextSettings))

    def _groups(self, predictions: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        groups = ActivityGroups(self.settings.of(LifestyleSettings).groups)
        truth, prediction = predictions["truth"], predictions["prediction"]
        of = {
            name: groups.group(name) or NO_GROUP for name in {*truth.unique(), *prediction.unique()}
        }
        return truth.map(of), prediction.map(of)


def _each_activity(truth: pd.Series, prediction: pd.Series) -> pd.DataFrame:
    names = sorted({*truth, *prediction})
    scores = precision_recall_fscore_support(truth, prediction, labels=names, zero_division=np.nan)
    columns = dict(zip(("precision", "recall", "f1", "photos"), scores, strict=True))
    return pd.DataFrame(columns, names).astype({"photos": int}).round(3)


def _classes(train: Dataset, main_input: str) -> tuple[str, ...]:
    """The labelled classes, plus the starter's or the classifier's, which few days may lack."""
    names = set(train.label_counts)
    if main_input == CONTEXT:
        names.update(PHRASES)
    if main_input == ANSWERS:
        names.update(*(example.features[ANSWERS][:, 0].tolist() for example in train))
    if len(names) > MOST_CLASSES:
        raise EgolakeError(
            f"The labels name {len(names)} activities, and a model can learn {MOST_CLASSES}; "
            "merge some of them."
        )
    return tuple(sorted(names))


def _transitions(train: Dataset, classes: tuple[str, ...]) -> np.ndarray:
    labels = (Ticks.of(example.features).labels(example.label, classes) for example in train)
    return log_conditionals(((own[:-1], own[1:]) for own in labels), len(classes), TRANSITION_PRIOR)


def _answer_scores(train: Dataset, classes: tuple[str, ...]) -> np.ndarray:
    """For each of the classifier's answers, its log likelihood under each true class."""
    pairs = (np.searchsorted(classes, [e.label, e.features[ANSWERS][:, 0]]) for e in train)
    return log_conditionals(pairs, len(classes), ANSWER_PRIOR).T


def _windows(
    train: Dataset,
    reads: tuple[str, ...],
    classes: tuple[str, ...],
    start: PhraseModel | None,
    configuration: ActivityConfiguration,
) -> Iterator[dict[str, np.ndarray]]:
    size = configuration.window
    for example in train:
        ticks = Ticks.of(example.features)
        inputs = {"features": network_input(example.features, reads, classes)}
        if start:
            inputs["start"] = start.scores(example.features)
        labels = ticks.labels(example.label, classes)
        short = (0, max(0, size - len(labels)))
        columns = {
            name: np.pad(ticks.means(rows), (short, (0, 0))) for name, rows in inputs.items()
        }
        columns["labels"] = np.pad(labels, short, constant_values=PADDING)
        last = len(columns["labels"]) - size
        for first in [*range(0, last, configuration.stride), last]:
            yield {name: rows[first : first + size] for name, rows in columns.items()}
