"""The activity task: from coders' labels, or a file of a classifier's answers, to a BiLSTM-CRF."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from sklearn.metrics import precision_recall_fscore_support

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.core.spreadsheets import read_sheet
from egolake.lifestyle.activity.groups import ActivityGroups, class_name
from egolake.lifestyle.activity.model import ANSWERS, ActivityPredictor, network_input
from egolake.lifestyle.activity.network import PADDING, ActivityNetwork
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.activity.start import in_study_terms, starter
from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel
from egolake.lifestyle.settings import LifestyleSettings
from egolake.lifestyle.step import STEP
from egolake.lifestyle.stretches import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.lifestyle.ticks import TICK_SECONDS, Ticks
from egolake.study.labels.spans import label_at
from egolake.study.settings import IngestSettings
from egolake.training.crf import count_pairs, log_conditionals
from egolake.training.examples import Dataset, Example
from egolake.training.loader import export_rows
from egolake.training.metrics import Metrics, multiclass_metrics
from egolake.training.optimise import NetworkConfiguration, optimise
from egolake.training.predictor import Predictor, Scorer, Series
from egolake.training.task import Fitting, PinnedLake, Source, Task
from egolake.vision.context.settings import ContextSettings

MOST_CLASSES = 300
TRANSITION_PRIOR, ANSWER_PRIOR = 100, 300
"""Pseudo-counts, in photos, that shrink a class's estimates towards those of all classes."""
NO_GROUP = "no group"
FEATURE_TABLES = (*FEATURE_COLUMNS, "objects")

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


@dataclass(frozen=True)
class PhotoByPhoto:
    """A baseline that repeats the file's classifier or, given a class, always answers that."""

    always: str | None = None

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        lengths = [len(next(iter(stretch.values()))) for stretch in series]
        answers = self.always or np.concatenate([stretch[ANSWERS][:, 0] for stretch in series])
        return pd.DataFrame({"prediction": answers}, np.repeat(np.arange(len(series)), lengths))


class Activity(Task):
    """Trains and scores a study's own activity model."""

    name = label_kind = "activity"
    configuration_type = ActivityConfiguration
    reads = ("photos", *FEATURE_TABLES)
    primary_metric = "f1"

    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        photos = lake.read("photos", participant_id, ["day", "photo_id", "taken_at", "is_usable"])
        photos = usable_in_order(photos)
        photos["activity"] = label_at(photos["taken_at"], labels).map(class_name, "ignore")
        for day, rows in photos.groupby("day"):
            if (labelled := rows["activity"].notna().to_numpy()).any():
                tables = {
                    table: lake.read(table, participant_id, STEP.reads[table], day)
                    for table in FEATURE_TABLES
                }
                features = {
                    name: each[labelled] for name, each in day_features(rows, tables).items()
                }
                yield from self._examples(participant_id, rows[labelled], features)

    def file_examples(self, source: Source) -> Iterator[Example]:
        if source.series is None:
            raise EgolakeError("The activity model is trained from the lake or from --series.")
        columns = ["participant_id", "time", "activity", ANSWERS]
        sheet = read_sheet(source.series, columns, aliases={"prediction": ANSWERS})
        names = {name: sheet.text(name).map(class_name) for name in ("activity", ANSWERS)}
        rows = pd.DataFrame(names).assign(
            participant_id=sheet.text("participant_id", required=True),
            time=sheet.datetimes("time", True, source.settings.of(IngestSettings).date_order),
        )
        rows = rows[~rows[list(names)].isin(["", "na", "n/a", "nan", "null"]).any(axis=1)]
        if rows.empty:
            raise EgolakeError(f"No row of {source.series} has both activity and {ANSWERS}.")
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
        self, train: Dataset, configuration: ActivityConfiguration, job: Fitting
    ) -> ActivityPredictor:
        first = next(iter(train)).features
        main = next(name for name in (ANSWERS, CONTEXT, "scene") if name in first)
        reads = (main, "objects") if configuration.objects and "objects" in first else (main,)
        classes = _classes(train, main)
        start = in_study_terms(self._starter(), train, classes) if main == CONTEXT else None
        groups = ActivityGroups(self.settings.of(LifestyleSettings).groups)
        if not job.quiet and (unmapped := [name for name in classes if not groups.group(name)]):
            log.warning(
                "Time in these activities is not scored until they are in lifestyle.groups: %s.",
                ", ".join(unmapped),
            )
        transitions = start.transitions if start else _transitions(train, classes)
        torch.manual_seed(job.seed)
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
            network.defer_to_start(sum(len(Ticks.of(each.features)) for each in train))
        windows = _windows(train, reads, classes, start, configuration)
        optimise(network, export_rows(windows, job), configuration, job)
        return ActivityPredictor(
            classes, reads, configuration.window, network.weights(), TICK_SECONDS, start
        )

    def extractors(self, predictor: Predictor, settings: Sections) -> dict[str, str]:
        roles = ["scene" if name == ANSWERS else name for name in predictor.inputs]
        return {role: name for role, name in settings.extractors().items() if role in roles}

    def file_extractors(self, predictor: ActivityPredictor, source: Source) -> dict[str, str]:
        # No lake has these answers, so the gate keeps such a model out of the nightly job.
        return {"scene": ANSWERS}

    def metrics(self, outcomes: pd.DataFrame) -> Metrics:
        truth, prediction = self._groups(outcomes)
        mapped = truth != NO_GROUP
        return {
            **multiclass_metrics(outcomes["truth"].to_numpy(), outcomes["prediction"].to_numpy()),
            "group_accuracy": float((truth == prediction)[mapped].mean()),
        }

    def tables(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {
            "each_activity": _each_activity(outcomes["truth"], outcomes["prediction"]),
            **super().tables(outcomes),
            "group_confusion_matrix": pd.crosstab(*self._groups(outcomes)),
        }

    def baselines(
        self, train: Dataset, predictor: Any, configuration: ActivityConfiguration, job: Fitting
    ) -> Mapping[str, Scorer]:
        found: dict[str, Scorer] = {}
        is_trained = isinstance(predictor, ActivityPredictor)
        if is_trained and predictor.start:
            found["the starter"] = self._starter()
        if is_trained and configuration.crf:
            alone = configuration.model_copy(update={"crf": False})
            found["BiLSTM with no CRF"] = self.fit(
                train, alone, replace(job, quiet=True, curves={})
            )
        return found | {"commonest class": PhotoByPhoto(train.label_counts.most_common(1)[0][0])}

    def fixed_baselines(self, test: Dataset) -> Mapping[str, Scorer]:
        return {f"{ANSWERS} alone": PhotoByPhoto()} if ANSWERS in next(iter(test)).features else {}

    def _starter(self) -> PhraseModel:
        return starter(self.settings.of(ContextSettings))

    def _groups(self, outcomes: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        groups = ActivityGroups(self.settings.of(LifestyleSettings).groups)
        truth, prediction = outcomes["truth"], outcomes["prediction"]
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


def _labels(example: Example, classes: tuple[str, ...], ticks: Ticks) -> np.ndarray:
    return np.searchsorted(classes, example.label[ticks.nearest_photo])


def _transitions(train: Dataset, classes: tuple[str, ...]) -> np.ndarray:
    counts = np.zeros((len(classes), len(classes)))
    for example in train:
        labels = _labels(example, classes, Ticks.of(example.features))
        counts += count_pairs(labels[:-1], labels[1:], len(classes))
    return log_conditionals(counts, TRANSITION_PRIOR)


def _answer_scores(train: Dataset, classes: tuple[str, ...]) -> np.ndarray:
    """For each of the classifier's answers, its log likelihood under each true class."""
    counts = np.zeros((len(classes), len(classes)))
    for example in train:
        truth, answers = np.searchsorted(classes, [example.label, example.features[ANSWERS][:, 0]])
        counts += count_pairs(truth, answers, len(classes))
    return log_conditionals(counts, ANSWER_PRIOR).T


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
        labels = _labels(example, classes, ticks)
        short = (0, max(0, size - len(labels)))
        columns = {
            name: np.pad(ticks.means(rows), (short, (0, 0))) for name, rows in inputs.items()
        }
        columns["labels"] = np.pad(labels, short, constant_values=PADDING)
        last = len(columns["labels"]) - size
        for first in [*range(0, last, configuration.stride), last]:
            yield {name: rows[first : first + size] for name, rows in columns.items()}
