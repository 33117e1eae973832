"""Rebuilds the detection starter, by simulation: python -m tools.starters.detection DATA"""

import argparse
import tempfile
from pathlib import Path

from upath import UPath

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings
from egolake.training.examples import Dataset
from egolake.training.metrics import Metrics
from egolake.training.predictor import load_predictor
from egolake.training.registry.models import STARTERS
from egolake.training.registry.versions import WEIGHTS
from egolake.training.scoring import outcomes_of
from egolake.training.task import Source
from tools.starters.publishing import publish
from tools.starters.simulated_tracks import simulated_tracks


def real_scores(data: Path, starter: Path = STARTERS["detection"]) -> dict[str, Metrics]:
    """On f_formations, which the starter is not trained on: all of it, then each data set."""
    with tempfile.TemporaryDirectory() as folder:
        source = Source(Lake(folder), Settings(), data / "f_formations" / "series.csv")
        series = Dataset.write(find_task("detection").file_examples(source), UPath(folder))
        outcomes = outcomes_of(load_predictor(starter / WEIGHTS), series)
    parts = {"all": outcomes, **dict(iter(outcomes.groupby("participant_id")))}
    return {name: find_task("detection").metrics(part) for name, part in parts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds f_formations/, to test on")
    parser.add_argument("--out", type=Path, default=STARTERS["detection"])
    args = parser.parse_args()
    print(publish("detection", simulated_tracks(8, 1000), roles=(), out=args.out).to_text())
    for name, scores in real_scores(args.data, args.out).items():
        print(f"f_formations, {name}: F1 {scores['f1']:.3f}, AUC {scores['auc']:.3f}")


if __name__ == "__main__":
    main()
