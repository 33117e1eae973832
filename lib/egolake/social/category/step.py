"""Scores each window of each event: would an interaction here be formal?"""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.social.category.windows import READS, day_windows
from egolake.social.lstm.classifier import SeriesClassifier


def run(work: Work) -> Frames:
    if work.tables["scenes"].empty:
        return {"event_scores": pd.DataFrame()}
    model: SeriesClassifier = work.model
    windows, series = day_windows(work.tables)
    scores = windows.drop(columns="photo_ids").assign(
        formal_probability=model.probabilities(series), model_version=work.model_version
    )
    return {"event_scores": scores}


STEP = Step(
    name="category",
    version=2,
    grain="day",
    reads=READS,
    writes=("event_scores",),
    run=run,
    model="category",
)
