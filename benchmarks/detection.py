"""Accuracy of interaction detection on f_formations: python benchmarks/detection.py DATA"""

import argparse
import tempfile
from pathlib import Path

from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.training.configurations import find_configuration
from egolake.training.evaluate import cross_validate
from egolake.training.scoring import values_of
from egolake.training.source import ExampleSource
from tools.starters.detection import real_scores


def measure(data: Path) -> list[tuple[str, float, str]]:
    """Name, value and bar. Series of all three data sets are pooled."""
    task, files = find_task("detection"), {"series": data / "f_formations" / "series.csv"}
    with tempfile.TemporaryDirectory() as folder:
        source = ExampleSource(task, Lake.create(folder), files)
        scores = values_of(cross_validate(source, *find_configuration(task)).figures)
    return [
        ("detection starter, F1 on data not trained on", real_scores(data)["all"]["f1"], ">= 0.85"),
        ("detection trained, F1 with each data set held out", scores["f1"], ">= 0.87"),
        ("detection trained, AUC with each data set held out", scores["auc"], ">= 0.94"),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds f_formations/")
    for name, value, bar in measure(parser.parse_args().data):
        print(f"{name}: {value:.3f} ({bar})")
