"""The paper's detection table, on a wearable camera's tracks: python benchmarks/tracks.py LAKE

LAKE holds the streams and narrative_day. Every model is trained without the held-out days.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from upath import UPath

from egolake.lake.store import Lake
from egolake.training.configurations import find_configuration
from egolake.training.examples import Dataset
from egolake.training.metrics import with_intervals
from egolake.training.scoring import predict_all, shown
from egolake.training.task import TrainingJob
from tools.starters.detection import CONFIGURATION, TASK, mixed_tracks
from tools.starters.publishing import fitted
from tools.starters.real_tracks import real_tracks

PAPER = ("SID1", "SID2", "SID3", "SID4")
SHOWN = ("precision", "recall", "accuracy", "f1", "auc")


def report(name: str, predictions: pd.DataFrame) -> None:
    """The days are too few to resample, so the intervals resample windows."""
    score = with_intervals(predictions.assign(participant_id=range(len(predictions))), TASK.metrics)
    print(f"{name:<44}", *(f"{metric} {shown(score[metric])}" for metric in SHOWN), flush=True)


def main(lake: Lake, job: TrainingJob) -> None:
    real = real_tracks(lake, held_out=False)
    train = Dataset.write(real, job.folder)
    (folder := job.folder / "test").mkdir()
    test = Dataset.write(real_tracks(lake, held_out=True), folder)
    print(f"Windows by label: {train.label_counts} to train on, {test.label_counts} to test on")

    configurations = {name: find_configuration(TASK, name)[1] for name in (*PAPER, "compact")}
    models = {name: TASK.fit(train, one, job) for name, one in configurations.items()}
    baselines = TASK.baselines(train, test, models["SID4"], CONFIGURATION, job)
    for name, model in {**baselines, **models}.items():
        report(name, predict_all(model, test))

    for name, inputs, tracks in (
        ("starter's network, simulated tracks alone", "SID1", []),
        ("starter's network, both, inputs of SID1", "SID1", real),
        ("starter's network, both, inputs of SID4", "SID4", real),
    ):
        features = configurations[inputs].model_dump(include={"features"})
        chosen = CONFIGURATION.model_copy(update=features)
        report(name, predict_all(fitted(TASK, mixed_tracks(tracks), chosen), test))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path, metavar="LAKE")
    with tempfile.TemporaryDirectory() as scratch:
        main(Lake.open(parser.parse_args().lake), TrainingJob(UPath(scratch), quiet=True))
