"""A small network over each time step's signals, followed by Viterbi decoding."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from egolake.core.runs import split_at_gaps
from egolake.training.crf import viterbi
from egolake.training.predictor import Input, Series, saved_as

LONGEST_STEP = 2.0
"""The most minutes that one photo stands for."""
LARGEST_LOGIT = 4.0
"""No logit counts for more, so that one photo cannot outweigh minutes."""
BREAK_MINUTES = 10.0
"""After a gap of this many minutes, Viterbi decoding starts again."""


def logits(weights: Mapping[str, Any], signals: Any, tanh: Callable) -> Any:
    """The network's output, for NumPy arrays or for torch tensors."""
    hidden = tanh(signals @ weights["hidden"] + weights["hidden_bias"])
    return signals @ weights["direct"] + hidden @ weights["output"] + weights["bias"]


@saved_as("company-model")
@dataclass(frozen=True)
class CompanyModel:
    """Decides for each time step of a day whether the wearer is interacting."""

    with_context: dict[str, np.ndarray]
    faces_alone: dict[str, np.ndarray]
    """The weights for days without the image-text model."""
    change_cost: float
    """The penalty for starting or ending an interaction, in logits times minutes."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        of_faces, of_both = len(self.faces_alone["direct"]), len(self.with_context["direct"])
        return {
            "faces": Input(of_faces),
            "context": Input(of_both - of_faces, required=False),
            "wait_minutes": Input(),
        }

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        return pd.concat([self._decide(one, position) for position, one in enumerate(series)])

    def _decide(self, series: Series, position: int) -> pd.DataFrame:
        weights, signals = self.faces_alone, series["faces"]
        if np.isfinite(series.get("context", np.nan)).all():
            weights, signals = self.with_context, np.hstack([signals, series["context"]])
        scores = logits(weights, signals.astype(float), np.tanh).round(4)
        waits = series["wait_minutes"][:, 0]
        # The last photo before a gap gets the usual weight.
        minutes = np.where(waits > 2 * LONGEST_STEP, np.median(waits), waits)
        gains = scores.clip(-LARGEST_LOGIT, LARGEST_LOGIT) * minutes.clip(max=LONGEST_STEP)
        emissions = np.column_stack([np.zeros(len(gains)), gains])
        transitions = self.change_cost * (np.eye(2) - 1)
        runs = split_at_gaps(np.cumsum(waits) - waits, BREAK_MINUTES)
        path = np.concatenate([viterbi(emissions[run], transitions) for run in runs])
        found = {"probability": expit(scores).round(4), "prediction": path}
        return pd.DataFrame(found, np.full(len(path), position))
