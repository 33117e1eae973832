"""A small network over each moment's evidence, and the best path through a day's beliefs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from egolake.core.runs import split_at_gaps
from egolake.social.company.evidence import CONTEXT_EVIDENCE, FACE_EVIDENCE, LONGEST_STEP
from egolake.training.crf import viterbi
from egolake.training.predictor import Input, Series, saved_as

SUREST = 4.0
"""No logit counts for more, so that one photo cannot outweigh minutes."""
BREAK = 10.0
"""Minutes without a photo after which a day starts afresh."""


def logits(weights: Mapping[str, Any], evidence: Any, tanh: Callable) -> Any:
    """For arrays or tensors."""
    hidden = tanh(evidence @ weights["hidden"] + weights["hidden_bias"])
    return evidence @ weights["direct"] + hidden @ weights["output"] + weights["bias"]


@saved_as("company-model")
@dataclass(frozen=True)
class CompanyModel:
    with_context: dict[str, np.ndarray]
    faces_alone: dict[str, np.ndarray]
    """For days without the image-text model."""
    change_cost: float
    """Logits times minutes that it takes to start or end company."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        return {
            "faces": Input(len(FACE_EVIDENCE)),
            "context": Input(len(CONTEXT_EVIDENCE), required=False),
            "wait_minutes": Input(),
        }

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        return pd.concat([self._decide(one, position) for position, one in enumerate(series)])

    def _decide(self, series: Series, position: int) -> pd.DataFrame:
        weights, evidence = self.faces_alone, series["faces"]
        if np.isfinite(series.get("context", np.nan)).all():
            weights, evidence = self.with_context, np.hstack([evidence, series["context"]])
        scores = logits(weights, evidence.astype(float), np.tanh).round(4)
        waits = series["wait_minutes"][:, 0]
        # The last photo before a gap says no more than any other.
        minutes = np.where(waits > 2 * LONGEST_STEP, np.median(waits), waits)
        gains = scores.clip(-SUREST, SUREST) * minutes.clip(max=LONGEST_STEP)
        emissions = np.column_stack([np.zeros(len(gains)), gains])
        transitions = self.change_cost * (np.eye(2) - 1)
        runs = split_at_gaps(np.cumsum(waits) - waits, BREAK)
        path = np.concatenate([viterbi(emissions[run], transitions) for run in runs])
        found = {"probability": expit(scores).round(4), "prediction": path}
        return pd.DataFrame(found, np.full(len(path), position))
