"""The interface of a trained model, and its file format."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError

Series = Mapping[str, np.ndarray]
"""Features by name, each of shape (steps, width). One photo is a series of one step."""


class Input(NamedTuple):
    """One feature that a model reads: its numbers for each step, and whether it must be given."""

    width: int = 1
    required: bool = True


class Scorer(Protocol):
    """Anything that predicts labels from series, such as a model or a baseline."""

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        """A row per series, or per step, in order and indexed by the series' position.

        It has a column `prediction`, comparable with the label, and any others.
        """


class Predictor(Scorer, Protocol):
    """A model that can be saved: a dataclass of arrays, bytes, JSON values and such dataclasses."""

    @property
    def inputs(self) -> Mapping[str, Input]: ...


def by_series(values: Iterable[Any]) -> pd.Series:
    """A column for `predict`, from each series' one value or its array of a value for each step."""
    return pd.Series(list(values), dtype=object).explode().infer_objects()


@dataclasses.dataclass(frozen=True)
class Baseline:
    """A scorer that applies a function to each series. It gives one value, or one for each step."""

    function: Callable[[Series], Any]
    as_rows: Callable[[pd.Series], pd.DataFrame] = lambda values: values.to_frame("prediction")

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        return self.as_rows(by_series(map(self.function, series)))


Model = TypeVar("Model", bound=type)
_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def saved_as(name: str) -> Callable[[Model], Model]:
    """Registers a model's dataclass under a stable name, so that its code is free to move."""

    def register(kind: Model) -> Model:
        _CLASSES[name], _NAMES[kind] = kind, name
        return kind

    return register


def save_predictor(predictor: Predictor, path: Path) -> None:
    """Writes NumPy's .npz, not a pickle, so that loading a model runs none of its author's code."""
    arrays: dict[str, Any] = {}

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray | bytes):
            name = str(len(arrays))
            is_bytes = isinstance(value, bytes)
            arrays[name] = np.frombuffer(value, np.uint8) if is_bytes else value
            return {"bytes" if is_bytes else "array": name}
        if dataclasses.is_dataclass(value):
            fields = {f.name: describe(getattr(value, f.name)) for f in dataclasses.fields(value)}
            return {"kind": _NAMES[type(value)], "fields": fields}
        if isinstance(value, Mapping):
            return {"dict": {key: describe(item) for key, item in value.items()}}
        if isinstance(value, tuple | list):
            return [describe(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    layout = json.dumps(describe(predictor))
    np.savez(path, layout=np.frombuffer(layout.encode(), np.uint8), **arrays)


def load_predictor(path: Path) -> Any:
    def build(layout: Any) -> Any:
        match layout:
            case {"array": name}:
                return arrays[name]
            case {"bytes": name}:
                return arrays[name].tobytes()
            case {"dict": items}:
                return {key: build(item) for key, item in items.items()}
            # Only a class that has been imported is known: a file never says what to import.
            case {"kind": name, "fields": fields} if name in _CLASSES:
                return _CLASSES[name](**build({"dict": fields}))
            case {"kind": name}:
                raise EgolakeError(f"The model has a {name}, which is not a model of this egolake.")
            case dict():
                raise EgolakeError(
                    "The model was saved by another release of egolake; upgrade egolake, and let "
                    "`egolake run` upgrade the lake that it was trained in."
                )
            case list():
                return tuple(build(item) for item in layout)
        return layout

    with np.load(path) as arrays:
        return build(json.loads(arrays["layout"].tobytes()))
