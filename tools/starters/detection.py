"""Rebuilds the detection starter: python -m tools.starters.detection LAKE

LAKE holds the streams and narrative_day.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from upath import UPath

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.training.configurations import find_configuration
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics
from egolake.training.registry.models import load_starter
from egolake.training.scoring import predict_all
from tools.starters.publishing import fitted, write_starter
from tools.starters.real_tracks import real_tracks
from tools.starters.simulated_tracks import simulated_tracks

TASK = find_task("detection")
_, CONFIGURATION = find_configuration(TASK, "starter")
N_SIMULATED, N_REAL = 3000, 1500
"""Tracks to train on. The real ones are repeated, half of each class, to reach their number."""
DISTANCE_NOISE, ANGLE_NOISE = 0.1, 8
"""Of each repeat: a share of the distance, and degrees. Both are about the measurements' error."""


def mixed_tracks(real: Sequence[Example]) -> Iterator[Example]:
    """The simulation covers what few days cannot, but only real tracks teach the other signals."""
    for example in simulated_tracks(1, N_SIMULATED):
        kept = {name: example.features[name] for name in ("distance_cm", "yaw")}
        yield replace(example, features=kept)
    random = np.random.default_rng(0)
    for label in (0, 1) if real else ():
        own = [example for example in real if example.label == label]
        for number in range(N_REAL // 2):
            track = dict(own[number % len(own)].features)
            track["distance_cm"] = track["distance_cm"] * np.exp(random.normal(0, DISTANCE_NOISE))
            for name in ("yaw", "pitch", "roll"):
                track[name] = track[name] + random.normal(0, ANGLE_NOISE, track[name].shape)
            yield Example("real", track, label)


def real_scores(data: Path) -> dict[str, Metrics]:
    """On f_formations, which the starter is not trained on: all of it, then each data set."""
    examples = TASK.file_examples({"series": data / "f_formations" / "series.csv"})
    with tempfile.TemporaryDirectory() as folder:
        predictions = predict_all(load_starter("detection"), Dataset.write(examples, UPath(folder)))
    parts = {"all": predictions, **dict(iter(predictions.groupby("participant_id")))}
    return {name: TASK.metrics(part) for name, part in parts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path, metavar="LAKE")
    lake = Lake.open(parser.parse_args().lake)
    real = [*real_tracks(lake, held_out=False), *real_tracks(lake, held_out=True)]
    write_starter(TASK, fitted(TASK, mixed_tracks(real), CONFIGURATION), CONFIGURATION, {})


if __name__ == "__main__":
    main()
