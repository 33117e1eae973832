"""A day's windows for the category model: those around faces, and the rest of each event."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.runs import split_at_gaps
from egolake.core.step import Frames
from egolake.training.predictor import Series
from egolake.vision.expression import EXPRESSIONS

KEPT = ["event_id", "window_id", "started_at", "ended_at"]
READS = {
    "photos": ("photo_id", "taken_at"),
    "scenes": ("photo_id", "features"),
    "surroundings": ("photo_id", "formal"),
    "events": ("event_id", "started_at"),
    "event_windows": (*KEPT, "photo_ids", "scene", "expressions"),
}
FACELESS_PHOTOS = 20


def day_windows(tables: Frames) -> tuple[pd.DataFrame, list[Series]]:
    """Rows with `photo_ids`, and their series. Every usable photo is in one."""
    windows = [*tables["event_windows"].to_dict("records"), *_faceless(tables)]
    formal = tables["surroundings"].set_index("photo_id")["formal"].to_dict()
    series: list[Series] = []
    for window in windows:
        window["formal"] = [formal.get(photo_id) for photo_id in window["photo_ids"]]
        series.append(
            {
                name: np.asarray(window[name], np.float32).reshape(len(window["photo_ids"]), -1)
                for name in ("scene", "expressions", "formal")
            }
        )
    return pd.DataFrame(windows, columns=[*KEPT, "photo_ids"]), series


def _faceless(tables: Frames) -> Iterator[dict]:
    photos = tables["photos"].merge(tables["scenes"]).sort_values(["taken_at", "photo_id"])
    events = tables["events"].sort_values("started_at")
    event = events["started_at"].searchsorted(photos["taken_at"], "right") - 1
    left = np.flatnonzero(~photos["photo_id"].isin(tables["event_windows"]["photo_ids"].explode()))
    for run in split_at_gaps(left + event[left], 1):
        for positions in np.array_split(left[run], math.ceil(len(run) / FACELESS_PHOTOS)):
            own, event_id = photos.iloc[positions], events["event_id"].iloc[event[positions[0]]]
            yield {
                "event_id": event_id,
                "window_id": digest(event_id, own["photo_id"].iloc[0]),
                "started_at": own["taken_at"].iloc[0],
                "ended_at": own["taken_at"].iloc[-1],
                "photo_ids": own["photo_id"].tolist(),
                "scene": np.stack(own["features"].tolist()),
                "expressions": np.full((len(own), len(EXPRESSIONS)), np.nan),
            }
