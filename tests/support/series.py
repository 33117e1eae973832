"""Simulated labelled tracks, as examples and as a --series file."""

from functools import cache

import numpy as np
import pandas as pd

from tools.starters.simulated_tracks import simulated_tracks

QUICK = ["--set", "min_steps=40", "--set", "epochs=2"]


def series_rows(wearers=4, tracks_each=60, reach=1.0, seed=0):
    """With `reach` 2, people talk from twice as far as the starter expects."""
    rows = _rows(wearers, tracks_each, seed)
    return rows.assign(distance_cm=rows["distance_cm"] * reach)


def write_series(path, rows):
    rows.to_csv(path, index=False)
    return path


@cache
def _rows(wearers, tracks_each, seed):
    frames = []
    for number, example in enumerate(simulated_tracks(wearers, tracks_each, seed)):
        signals = pd.DataFrame({name: v[:, 0] for name, v in example.features.items()}).dropna()
        frames.append(
            signals.astype(float)
            .round(1)
            .assign(
                series_id=f"s{number:04d}",
                participant_id=example.participant_id,
                step=np.arange(len(signals)),
                label=example.label,
            )
        )
    return pd.concat(frames, ignore_index=True)
