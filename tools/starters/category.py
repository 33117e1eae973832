"""Rebuilds the category starter from MiniPlaces: python -m tools.starters.category DATA"""

import argparse
from pathlib import Path

from egolake.nightly.catalogue import find_task
from egolake.training.configurations import find_configuration
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from tools.starters.publishing import fitted, write_starter
from tools.starters.staged_scenes import EVERYDAY, FORMAL, scene_views, staged_windows

WEARERS = 8


def photos_and_views(place: str) -> tuple[int, int]:
    return 100, 6 if place in FORMAL else 3 if place in EVERYDAY else 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds scenes/ and identities/")
    args = parser.parse_args()
    describe = load_extractor(VisionSettings()).scene_features
    windows = staged_windows(scene_views(args.data, describe, photos_and_views), WEARERS, 0.7)
    task = find_task("category")
    _, configuration = find_configuration(task, "starter")
    model = fitted(task, windows, configuration)
    write_starter(task, model, configuration, task.extractors(model, task.settings))


if __name__ == "__main__":
    main()
