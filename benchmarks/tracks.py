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
from egolake.training.evaluate import baseline_outcomes
from egolake.training.examples import Dataset
from egolake.training.scoring import Score, outcomes_of
from egolake.training.task import Fitting
from tools.starters.detection import CONFIGURATION, TASK, mixed_tracks
from tools.starters.publishing import fitted
from tools.starters.real_tracks import real_tracks

PAPER = ("SID1", "SID2", "SID3", "SID4")
SHOWN = ("precision", "recall", "accuracy", "f1", "auc")


def report(name: str, outcomes: pd.DataFrame) -> None:
    """The days are too few to resample, so the intervals resample windows."""
    score = Score.of(TASK, outcomes.assign(participant_id=range(len(outcomes))))
    print(f"{name:<44}", *(f"{metric} {score.cell(metric)}" for metric in SHOWN), flush=True)


def main(lake: Lake, job: Fitting) -> None:
    real = real_tracks(lake, held_out=False)
    train = Dataset.write(real, job.folder)
    (folder := job.folder / "test").mkdir()
    test = Dataset.write(real_tracks(lake, held_out=True), folder)
    print(f"Windows by label: {train.label_counts} to train on, {test.label_counts} to test on")

    configurations = {name: find_configuration(TASK, name)[1] for name in (*PAPER, "compact")}
    models = {name: TASK.fit(train, one, job) for name, one in configurations.items()}
    splits = [(train, test, models["SID4"])]
    for name, outcomes in baseline_outcomes(TASK, splits, test, CONFIGURATION, job).items():
        report(name, outcomes)
    for name, model in models.items():
        report(name, outcomes_of(model, test))

    for name, inputs, tracks in (
        ("starter's network, simulated tracks alone", "SID1", []),
        ("starter's network, both, inputs of SID1", "SID1", real),
        ("starter's network, both, inputs of SID4", "SID4", real),
    ):
        chosen = CONFIGURATION.model_copy(update={"features": configurations[inputs].features})
        report(name, outcomes_of(fitted(TASK, mixed_tracks(tracks), chosen), test))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path, metavar="LAKE")
    with tempfile.TemporaryDirectory() as scratch:
        main(Lake.open(parser.parse_args().lake), Fitting(UPath(scratch), quiet=True))
