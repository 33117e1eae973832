"""The labelled track windows of the real recordings."""

from pathlib import Path

import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.lake.store import Lake
from egolake.social.detection.step import track_series
from egolake.training.examples import Example
from tools.starters.held_out import is_held_out_day

LABELS = Path(__file__).parent / "labels" / "tracks.csv"
"""Model-labelled: whether the person at that point is in the wearer's conversation group."""


def real_tracks(lake: Lake, held_out: bool) -> list[Example]:
    """The windows that hold a labelled face, of the training or of the test days.

    An example's `participant_id` is its recording and day.
    """
    points = pd.read_csv(LABELS).merge(lake.read("photos", columns=["photo_id", "path"]))
    faces = faces_under(points, lake.read("faces", columns=["photo_id", "face_id", *BOX]))
    said = dict(zip(faces["face_id"], faces["interacting"], strict=True))
    windows = lake.read("track_windows").sort_values(["participant_id", "started_at", "window_id"])
    examples = []
    for window, series in zip(windows.itertuples(), track_series(windows), strict=True):
        values = {said[face_id] for face_id in window.face_ids if face_id in said}
        if len(values) == 1 and is_held_out_day(window.participant_id, window.day) == held_out:
            unit = f"{window.participant_id} {window.day}"
            examples.append(Example(unit, series, int(values == {"yes"})))
    return examples
