"""Rebuilds the category starter from MiniPlaces: python -m tools.starters.category DATA"""

import argparse
from pathlib import Path

from egolake.training.registry.models import STARTERS
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from tools.starters.publishing import publish
from tools.starters.staged_scenes import EVERYDAY, FORMAL, scene_views, staged_windows

WEARERS = 8


def photos_and_views(place: str) -> tuple[int, int]:
    return 100, 6 if place in FORMAL else 3 if place in EVERYDAY else 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds scenes/ and identities/")
    parser.add_argument("--out", type=Path, default=STARTERS["category"])
    args = parser.parse_args()
    describe = load_extractor(VisionSettings()).scene_features
    windows = staged_windows(scene_views(args.data, describe, photos_and_views), WEARERS, 0.7)
    print(publish("category", windows, roles=["scene"], out=args.out).to_text())


if __name__ == "__main__":
    main()
