"""A trained activity network in NumPy, as executors run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from egolake.lifestyle.phrase_model import OPTIONAL_INPUTS, PhraseModel, feature
from egolake.lifestyle.ticks import Ticks
from egolake.training.crf import viterbi
from egolake.training.predictor import Input, Series, by_series, saved_as

ANSWERS = "cnn_prediction"
"""The input of a network that reads another classifier's answers in place of scene features."""


def network_input(stretch: Series, names: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """The named features side by side. An answer that is a class's name becomes one-hot."""
    parts = [feature(stretch, name) for name in names]
    parts = [part == np.array(classes) if part.dtype.kind == "U" else part for part in parts]
    return np.hstack(parts, dtype=np.float32)


@saved_as("activity-network")
@dataclass(frozen=True)
class ActivityPredictor:
    """A study's trained BiLSTM-CRF, which names the activity in each photo of a stretch."""

    classes: tuple[str, ...]
    reads: tuple[str, ...]
    """`context`, `scene` or ANSWERS, then `objects` if it has that branch."""
    window: int
    """The length of the BiLSTM's windows, in ticks."""
    weights: dict[str, np.ndarray]
    tick_seconds: float | None = None
    """None where each photo is a tick."""
    start: PhraseModel | None = None
    """The starter in this model's classes, whose scores the network corrects."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        layers = zip(self.reads, ("scene", "objects"), strict=False)
        widths = {name: Input(self.weights[f"{layer}.weight"].shape[1]) for name, layer in layers}
        return widths | OPTIONAL_INPUTS

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """Each series is an unbroken stretch of wear, and is decoded whole."""
        return by_series(map(self._decode, series)).to_frame("prediction")

    def _decode(self, stretch: Series) -> np.ndarray:
        ticks = Ticks.of(stretch, self.tick_seconds)
        scores = self.emissions(ticks.means(network_input(stretch, self.reads, self.classes)))
        if self.start:
            scores += ticks.means(self.start.scores(stretch))
        path = viterbi(scores, self.weights["transitions"])[ticks.of_photo]
        return np.array(self.classes, object)[path]

    def emissions(self, features: np.ndarray) -> np.ndarray:
        """Class scores for one stretch's ticks.

        The BiLSTM only ever learnt from windows, so it reads each window of the stretch, and a
        tick gets the mean of the windows that hold it.
        """
        length = len(features)
        combined = np.pad(self._combine(features), ((0, max(0, self.window - length)), (0, 0)))
        states = np.hstack(
            [self._mean_states(combined, ""), self._mean_states(combined[::-1], "_reverse")[::-1]]
        )
        scores = self._linear("output", states[:length])
        if ANSWERS in self.reads:
            scores += features @ self.weights["answers"]
        return scores

    def _combine(self, features: np.ndarray) -> np.ndarray:
        scene, objects = np.hsplit(features, [self.weights["scene.weight"].shape[1]])
        branches = [self._linear("scene", _standardised(scene))]
        if "objects" in self.reads:
            branches.append(self._linear("objects", _standardised(objects)))
        return self._linear("combine", np.hstack(branches).clip(0)).clip(0)

    def _mean_states(self, combined: np.ndarray, direction: str) -> np.ndarray:
        from_input, from_state, *biases = (
            self.weights[f"lstm.{name}_l0{direction}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        inputs = combined @ from_input.T + sum(biases)
        windows, units = len(combined) - self.window + 1, from_state.shape[1]
        state = cell = np.zeros((windows, units), np.float32)
        total, count = np.zeros((len(combined), units)), np.zeros((len(combined), 1))
        for step in range(self.window):
            rows = slice(step, step + windows)
            gates = inputs[rows] + state @ from_state.T
            input_gate, forget_gate, candidate, output_gate = np.hsplit(gates, 4)
            cell = expit(forget_gate) * cell + expit(input_gate) * np.tanh(candidate)
            state = expit(output_gate) * np.tanh(cell)
            total[rows] += state
            count[rows] += 1
        return total / count

    def _linear(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.weights[f"{layer}.weight"].T + self.weights[f"{layer}.bias"]


def _standardised(features: np.ndarray) -> np.ndarray:
    centred = features - features.mean(axis=1, keepdims=True)
    return centred / np.sqrt(features.var(axis=1, keepdims=True) + 1e-5)
