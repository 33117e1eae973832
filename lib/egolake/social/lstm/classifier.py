"""The papers' LSTMs. One recurrence serves training, in torch, and scoring, in NumPy."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from egolake.social.lstm.encoders import EventEncoder, TrackEncoder
from egolake.training.predictor import Input, Series, saved_as


@saved_as("lstm-design")
@dataclass(frozen=True)
class LstmDesign:
    """The size of an LSTM, and which of the papers' variants it is."""

    blocks: int
    cells_per_block: int = 1
    """The cells of a block share its gates."""
    forget_gate: bool = True
    gate_steepness: float = 1.0
    squashing: Literal["tanh", "logistic"] = "tanh"
    """`logistic` is the first LSTM's: cell input within ±2 and cell output within ±1."""
    readout: Literal["last", "mean"] = "last"
    shortcut: bool = False
    """Whether the output also sees the inputs themselves, which never saturate as cells do."""

    def weight_shapes(self, n_inputs: int) -> dict[str, tuple[int, ...]]:
        """Columns are the input, output and forget gates, then the cells."""
        cells = self.blocks * self.cells_per_block
        gates = 3 if self.forget_gate else 2
        columns = gates * self.blocks + cells
        return {
            "input": (n_inputs, columns),
            "recurrent": (cells, columns),
            "bias": (columns,),
            "peephole": (gates, self.blocks, self.cells_per_block),
            "output": (cells + n_inputs * self.shortcut,),
            "output_bias": (1,),
        }

    def pooling(self, length: int) -> np.ndarray:
        """Each step's weight in what the output layer sees."""
        if self.readout == "mean":
            return np.full(length, 1 / length)
        return (np.arange(length) == length - 1).astype(float)

    def outputs(self, weights: Any, steps: Any, sigmoid: Callable, tanh: Callable) -> Iterator[Any]:
        """The cells' output at each step, for arrays or tensors of (series, step, feature)."""
        n, blocks = len(steps), self.blocks
        peepholes = list(weights["peephole"])

        def gate(number: int, net: Any, state: Any) -> Any:
            total = net[:, number * blocks : (number + 1) * blocks]
            if state is not None:
                total = total + (state * peepholes[number]).sum(-1)
            if self.gate_steepness != 1:
                total = total * self.gate_steepness
            return sigmoid(total)[:, :, None]

        is_tanh = self.squashing == "tanh"
        state = output = None
        for net in (steps @ weights["input"] + weights["bias"]).swapaxes(0, 1):
            if output is not None:
                net = net + output @ weights["recurrent"]
            proposed = net[:, len(peepholes) * blocks :].reshape(n, blocks, -1)
            added = gate(0, net, state) * (tanh(proposed) if is_tanh else 2 * tanh(proposed / 2))
            if state is None:
                state = added
            else:
                state = added + (gate(2, net, state) * state if self.forget_gate else state)
            output = (gate(1, net, state) * tanh(state if is_tanh else state / 2)).reshape(n, -1)
            yield output


@saved_as("series-classifier")
@dataclass(frozen=True)
class SeriesClassifier:
    """Detection or category: preprocessing, an LSTM and a sigmoid."""

    encoder: TrackEncoder | EventEncoder
    design: LstmDesign
    weights: dict[str, np.ndarray]
    context_weight: float = 0.0
    """The weight of the image-text model's logit for `formal`, which is added to the LSTM's."""
    lstm_weight: float = 1.0
    context_bias: float = 0.0
    """This and the two weights are trained with the LSTM, and apply where that logit is known."""

    @property
    def inputs(self) -> Mapping[str, Input]:
        context = {"formal": Input(required=False)} if self.context_weight else {}
        return {**self.encoder.inputs, **context}

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        return decisions(self.probabilities(series))

    def probabilities(self, series: Sequence[Series]) -> np.ndarray:
        """NaN for a track whose face is never seen."""
        encoded = [self.encoder.encode(one) for one in series]
        by_length = defaultdict(list)
        for position, steps in enumerate(encoded):
            if len(steps):
                by_length[len(steps)].append(position)
        found = np.full(len(series), np.nan)
        for length, positions in by_length.items():
            steps = np.stack([encoded[position] for position in positions]).astype(float)
            outputs = self.design.outputs(self.weights, steps, expit, np.tanh)
            shares = self.design.pooling(length)
            pooled = sum(share * output for share, output in zip(shares, outputs, strict=True))
            if self.design.shortcut:
                pooled = np.hstack([pooled, shares @ steps])
            found[positions] = pooled @ self.weights["output"] + self.weights["output_bias"]
        if self.context_weight:
            context = np.reshape([context_terms(one) for one in series], (-1, 2))
            mixing = self.context_weight, self.lstm_weight, self.context_bias
            found = with_context(found, context, *mixing)
        # Matrix products differ in their last bits from one batch size to another.
        return expit(found).round(6)


def context_terms(series: Series) -> np.ndarray:
    """1 if the image-text model saw the series, else 0; and its mean logit for `formal`."""
    logits = logit(series.get("formal", np.full(1, np.nan)).clip(0.01, 0.99))
    return np.array([np.isfinite(logits).any(), np.nan_to_num(logits).mean()])


def with_context(own: Any, context: Any, context_weight: Any, lstm_weight: Any, bias: Any) -> Any:
    """The logits of a batch, from the LSTM's `own` and a row of `context_terms` for each."""
    mixed = lstm_weight * own + context_weight * context[:, 1] + bias
    return own + context[:, 0] * (mixed - own)


def decisions(probabilities: np.ndarray | pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {"probability": probabilities, "prediction": (probabilities >= 0.5).astype(np.int64)}
    )
