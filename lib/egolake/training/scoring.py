"""Runs a model and its baselines over test examples, and reports their scores."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.core.words import counted
from egolake.training.agreement import Figure, Figures
from egolake.training.examples import Dataset, batched
from egolake.training.metrics import Metrics, with_intervals
from egolake.training.minutes import Minutes
from egolake.training.predictor import Scorer
from egolake.training.task import Configuration, Task, TrainingJob

SERIES_AT_ONCE = 128
Split = tuple[Dataset, Dataset, Scorer]
"""Examples to fit the baselines on, examples to test on, and the model to test."""


def predict_all(scorer: Scorer, data: Dataset) -> pd.DataFrame:
    """The scorer's rows for every example, with `participant_id` and `truth` added."""
    parts = []
    for examples in batched(data, SERIES_AT_ONCE):
        found = scorer.predict([example.features for example in examples])
        participants = np.array([example.participant_id for example in examples], dtype=object)
        truth = np.hstack([example.label for example in examples])
        parts.append(found.assign(participant_id=participants[found.index], truth=truth))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class Evaluation:
    """A model's scores on held-out participants, beside those of its baselines."""

    task: Task
    model: str
    predictions: pd.DataFrame
    figures: Figures
    baselines: dict[str, Figures]
    version: int | None = None
    minutes: Minutes | None = None

    @classmethod
    def of(
        cls,
        task: Task,
        model: str,
        splits: Iterable[Split],
        configuration: Configuration,
        job: TrainingJob,
    ) -> "Evaluation":
        """Pools the predictions of all the splits."""
        own, others = [], defaultdict(list)
        for train, test, predictor in splits:
            own.append(predict_all(predictor, test))
            for name, scorer in task.baselines(train, test, predictor, configuration, job).items():
                others[name].append(predict_all(scorer, test))
        baselines = {
            name: with_intervals(pd.concat(parts, ignore_index=True), task.metrics)
            for name, parts in others.items()
            if len(parts) == len(own)  # One that is missing from a split is not comparable.
        }
        predictions = pd.concat(own, ignore_index=True)
        return cls(task, model, predictions, with_intervals(predictions, task.metrics), baselines)

    def to_json(self) -> dict[str, Any]:
        minutes = self.minutes and (
            {"of": self.minutes.name, "n_days": self.minutes.n_days} | _json(self.minutes.figures)
        )
        return {
            "task": self.task.name,
            "model": self.model,
            "version": self.version,
            "participants": sorted(set(self.predictions["participant_id"])),
            "n_examples": len(self.predictions),
            **_json(self.figures),
            "minutes": minutes,
            "baselines": {name: _json(figures) for name, figures in self.baselines.items()},
            "tables": {
                name: table.astype(object).where(table.notna(), None).to_dict("index")
                for name, table in self.task.tables(self.predictions).items()
            },
        }

    def to_text(self) -> str:
        n = self.predictions["participant_id"].nunique()
        how = ", cross-validated" if self.task.is_cross_fitted else " not trained on"
        intervals = (
            "95% intervals come from resampling participants"
            if n >= FEWEST_PARTICIPANTS
            else f"intervals need {FEWEST_PARTICIPANTS} participants or more"
        )
        examples = f"{len(self.predictions)} examples of {counted(n, 'participant')}"
        rows = pd.DataFrame([self.figures, *self.baselines.values()], [self.model, *self.baselines])
        parts = [f"{self.task.name}: {examples}{how}; {intervals}.", rows.map(shown).to_string()]
        if self.minutes:
            parts.append(_minutes_text(self.minutes))
        for name, table in self.task.tables(self.predictions).items():
            parts.append(f"{name.replace('_', ' ').capitalize()}\n{table.to_string()}")
        return "\n\n".join(parts)


def values_of(figures: Figures) -> Metrics:
    return {name: figure.value for name, figure in figures.items()}


def shown(figure: Figure, style: str = ".3f", interval_style: str = ".2f") -> str:
    """Such as `0.812 [0.74, 0.88]`, or `-` if it is undefined."""
    value, low, high = figure
    if math.isnan(value):
        return "-"
    interval = "" if math.isnan(low) else f" [{low:{interval_style}}, {high:{interval_style}}]"
    return f"{value:{style}}{interval}"


def _json(figures: Figures) -> dict[str, Any]:
    values = {name: None if math.isnan(f.value) else f.value for name, f in figures.items()}
    intervals = {name: f[1:] for name, f in figures.items() if not math.isnan(f.ci_low)}
    return {**values, "intervals": intervals}


def _minutes_text(minutes: Minutes) -> str:
    figures, total = minutes.figures, values_of(minutes.figures)
    cells = {name: shown(figures[name]) for name in ("precision", "recall", "kappa")}
    cells["bias, minutes a day"] = shown(figures["bias_minutes"], "+.1f", "+.1f")
    cells["error, minutes a day"] = shown(figures["error"], ".1f")
    return (
        f"Minutes: in {total['coded']:,.0f} coded minutes of {counted(minutes.n_days, 'day')}, the "
        f"results have {total['found']:,.0f} of the coders' "
        f"{total['found'] + total['missed']:,.0f} {minutes.name} minutes, and add "
        f"{total['added']:,.0f}.\n{pd.DataFrame([cells]).to_string(index=False)}"
    )
