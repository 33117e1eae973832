"""Scores each window of each track: is this person interacting with the wearer?"""

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.social.lstm.classifier import SeriesClassifier
from egolake.training.predictor import Series

KEPT = ("track_id", "window_id", "started_at", "ended_at")
SIGNALS = ("distance_cm", "yaw", "pitch", "roll", "expression")


def track_series(windows: pd.DataFrame) -> list[Series]:
    return [
        {name: np.asarray(window[name]).reshape(-1, 1) for name in SIGNALS}
        for window in windows.to_dict("records")
    ]


def run(work: Work) -> Frames:
    model: SeriesClassifier = work.model
    windows = work.tables["track_windows"]
    found = model.predict(track_series(windows))
    scores = windows[list(KEPT)].assign(
        probability=found["probability"].to_numpy(),
        is_interacting=found["prediction"].to_numpy(bool),
        model_version=work.model_version,
    )
    # A window in which the face is never seen has no score.
    return {"track_scores": scores[scores["probability"].notna()]}


STEP = Step(
    name="detection",
    version=1,
    grain="day",
    reads={"track_windows": KEPT + SIGNALS},
    writes=("track_scores",),
    run=run,
    model="detection",
)
