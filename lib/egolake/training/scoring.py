"""Runs models and baselines over examples, and compares their scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.training.examples import Dataset, batched
from egolake.training.metrics import Metrics, participant_intervals
from egolake.training.minutes import Minutes
from egolake.training.predictor import Scorer
from egolake.training.task import Task

SERIES_AT_ONCE = 128


def outcomes_of(scorer: Scorer, data: Dataset) -> pd.DataFrame:
    parts = []
    for examples in batched(data, SERIES_AT_ONCE):
        found = scorer.predict([example.features for example in examples])
        participants = np.array([example.participant_id for example in examples], dtype=object)
        truth = np.concatenate([np.atleast_1d(example.label) for example in examples])
        parts.append(found.assign(participant_id=participants[found.index], truth=truth))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class Score:
    """One model's metrics, with their 95% intervals."""

    metrics: Metrics
    intervals: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, task: Task, outcomes: pd.DataFrame) -> "Score":
        return cls(task.metrics(outcomes), participant_intervals(outcomes, task.metrics))

    def to_json(self) -> dict[str, Any]:
        defined = {name: None if math.isnan(v) else v for name, v in self.metrics.items()}
        return {**defined, "intervals": self.intervals}

    def cell(self, metric: str) -> str:
        if math.isnan(value := self.metrics.get(metric, math.nan)):
            return "-"
        if metric not in self.intervals:
            return f"{value:.3f}"
        low, high = self.intervals[metric]
        return f"{value:.3f} [{low:.2f}, {high:.2f}]"


@dataclass(frozen=True)
class Evaluation:
    """A model's scores on held-out participants, beside those of its baselines."""

    task: str
    model: str
    version: int | None
    participants: tuple[str, ...]
    n_examples: int
    score: Score
    baselines: dict[str, Score]
    tables: dict[str, pd.DataFrame]
    minutes: Minutes | None = None
    is_cross_fitted: bool = False

    @classmethod
    def of(
        cls,
        task: Task,
        model: str,
        version: int | None,
        outcomes: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> "Evaluation":
        return cls(
            task.name,
            model,
            version,
            tuple(sorted(set(outcomes["participant_id"]))),
            len(outcomes),
            Score.of(task, outcomes),
            {name: Score.of(task, found) for name, found in baselines.items()},
            task.tables(outcomes),
            is_cross_fitted=task.is_cross_fitted,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "model": self.model,
            "version": self.version,
            "participants": self.participants,
            "n_examples": self.n_examples,
            **self.score.to_json(),
            "minutes": self.minutes and self.minutes.to_json(),
            "baselines": {name: score.to_json() for name, score in self.baselines.items()},
            "tables": {
                name: table.astype(object).where(table.notna(), None).to_dict("index")
                for name, table in self.tables.items()
            },
        }

    def to_text(self) -> str:
        scores = {self.model: self.score, **self.baselines}
        cells = {
            name: {metric: score.cell(metric) for metric in self.score.metrics}
            for name, score in scores.items()
        }
        n = len(self.participants)
        how = ", cross-validated" if self.is_cross_fitted else " not trained on"
        intervals = (
            "95% intervals come from resampling participants"
            if n >= FEWEST_PARTICIPANTS
            else f"intervals need {FEWEST_PARTICIPANTS} participants or more"
        )
        return "\n\n".join(
            [
                f"{self.task}: {self.n_examples} examples of {n} participant{'s' * (n > 1)}"
                f"{how}; {intervals}.",
                pd.DataFrame(cells).T.to_string(),
                *([self.minutes.to_text()] if self.minutes else []),
                *(
                    f"{name.replace('_', ' ').capitalize()}\n{table.to_string()}"
                    for name, table in self.tables.items()
                ),
            ]
        )
