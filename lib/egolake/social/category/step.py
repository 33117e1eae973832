"""Scores each window of each event: would an interaction here be formal?"""

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.social.lstm.classifier import SeriesClassifier
from egolake.training.predictor import Series

KEPT = ("event_id", "window_id", "started_at", "ended_at")
SIGNALS = ("scene", "expressions")


def event_series(windows: pd.DataFrame) -> list[Series]:
    return [
        {name: np.asarray(window[name]).reshape(len(window["photo_ids"]), -1) for name in SIGNALS}
        for window in windows.to_dict("records")
    ]


def run(work: Work) -> Frames:
    model: SeriesClassifier = work.model
    windows = work.tables["event_windows"]
    scores = windows[list(KEPT)].assign(
        formal_probability=model.probabilities(event_series(windows)),
        model_version=work.model_version,
    )
    return {"event_scores": scores}


STEP = Step(
    name="category",
    version=1,
    grain="day",
    reads={"event_windows": (*KEPT, "photo_ids", *SIGNALS)},
    writes=("event_scores",),
    run=run,
    model="category",
)
