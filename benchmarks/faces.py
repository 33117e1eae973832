"""Accuracy of face detection, head pose and expression: python benchmarks/faces.py DATA"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from options import data_and_vision
from scipy.optimize import linear_sum_assignment

from egolake.vision.extractor import Extractor, Source
from egolake.vision.faces import overlaps
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from tools.starters import expression, head_pose

Figure = tuple[str, float, str]
SMALLEST_SHARE, SAME_FACE = 0.05, 0.5


def measure(data: Path, vision: VisionSettings | None = None) -> list[Figure]:
    extractor = load_extractor(vision or VisionSettings())
    return [
        *group_photos(data, extractor),
        *poses(data, extractor),
        *expressions(data, extractor),
    ]


def group_photos(data: Path, extractor: Extractor) -> Iterator[Figure]:
    """Faces whose height is under 5% of the long side count neither way, nor do invalid ones."""
    folder = data / "group_photos"
    wanted = found = false = 0
    for file, labels in pd.read_csv(folder / "boxes.csv").groupby("file"):
        [signals] = extractor.extract([Source(folder / file)])
        assert signals.width
        assert signals.height
        smallest = SMALLEST_SHARE * max(signals.width, signals.height)
        counts = ((labels["h"] >= smallest) & (labels["invalid"] == 0)).to_numpy()
        boxes = np.array([(f.x, f.y, f.width, f.height) for f in signals.faces]).reshape(-1, 4)
        true = labels[["x", "y", "w", "h"]].to_numpy()
        is_same = overlaps(_corners(true), _corners(boxes)) >= SAME_FACE
        rows, columns = linear_sum_assignment(is_same, maximize=True)
        matched = is_same[rows, columns]
        wanted += counts.sum()
        found += counts[rows[matched]].sum()
        false += (np.delete(boxes, columns[matched], axis=0)[:, 3] >= smallest).sum()
    yield "group_photos: recall", found / wanted, ">= 0.85"
    yield "group_photos: precision", found / (found + false), ">= 0.95"


def _corners(boxes: np.ndarray) -> np.ndarray:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def poses(data: Path, extractor: Extractor) -> Iterator[Figure]:
    """The starter has seen all ten people, so it is fitted again without each."""
    errors = head_pose.held_out_errors(head_pose.sightings(data, extractor.backend))
    yield "head_pose: mean yaw error on unseen people, degrees", errors["yaw"], "<= 10"
    yield "head_pose: mean pitch error on unseen people, degrees", errors["pitch"], "<= 12"


def expressions(data: Path, extractor: Extractor) -> Iterator[Figure]:
    assert extractor.expression
    results = expression.validate(data, extractor.expression)
    yield "expressions: accuracy on the majority vote", results["is_right"].mean(), ">= 0.78"


def main() -> None:
    for name, value, bar in measure(*data_and_vision(__doc__)):
        print(f"{name:<68}{value:7.3f}  {bar}")


if __name__ == "__main__":
    main()
