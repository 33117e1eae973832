"""A predictor as an MLflow pyfunc model: a row per step in, a row per series (or step) out."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from warnings import catch_warnings

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import ModelSignature, infer_signature
from mlflow.types.schema import AnyType, ColSpec, Schema

import egolake
from egolake.training.predictor import load_predictor
from egolake.training.registry.versions import BUNDLE, LINEAGE, WEIGHTS


class SeriesModel:
    """Adapts a predictor to MLflow's pyfunc interface, which takes one DataFrame."""

    def __init__(self, bundle: Path) -> None:
        self.predictor = load_predictor(bundle / WEIGHTS)

    def predict(self, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Takes `series_id`, the features and, unless the rows are in order, `step`."""
        inputs = self.predictor.inputs
        ids, series = [], []
        for series_id, rows in model_input.groupby("series_id", sort=False):
            if "step" in rows:
                rows = rows.sort_values("step")
            ids.append(str(series_id))
            series.append(
                {name: _steps(rows[name], inputs[name].width) for name in inputs if name in rows}
            )
        result = self.predictor.predict(series)
        result.insert(0, "series_id", [ids[position] for position in result.index])
        return result.reset_index(drop=True)


def save_model(bundle: Path, folder: Path) -> None:
    """Saves it with no input example, which would put a photo's features into MLflow."""
    model = SeriesModel(bundle)
    # MLflow refuses a whole number in a column of doubles, so `predict` checks the types.
    columns: list = [ColSpec(AnyType(), "series_id"), ColSpec(AnyType(), "step", required=False)]
    blank: dict[str, Any] = {"series_id": ["blank"]}
    for name, (width, required) in model.predictor.inputs.items():
        columns.append(ColSpec(AnyType(), name, required=required))
        blank[name] = [np.ones(width)]
    result = model.predict(pd.DataFrame(blank))
    with TemporaryDirectory() as scratch, catch_warnings(action="ignore", category=UserWarning):
        (data := Path(scratch) / BUNDLE).mkdir()
        for name in (WEIGHTS, LINEAGE):
            shutil.copyfile(bundle / name, data / name)
        mlflow.pyfunc.save_model(
            folder,
            loader_module=egolake.__name__,
            data_path=data,
            signature=ModelSignature(Schema(columns), infer_signature(model_output=result).outputs),
            # egolake is on no package index, so a package of that name would be someone else's.
            pip_requirements=[],
            metadata={"needs": f"egolake {egolake.__version__} or later, from its repository"},
        )


def _steps(column: pd.Series, width: int) -> np.ndarray:
    cells = [np.full(width, np.nan) if cell is None else cell for cell in column]
    return np.array(cells, dtype=np.float32).reshape(len(column), -1)
