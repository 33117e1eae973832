"""The command line of the benchmarks that measure faces."""

import argparse
from pathlib import Path

from egolake.vision.settings import VisionSettings


def data_and_vision(description: str | None) -> tuple[Path, VisionSettings]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--face-backend", choices=["centerface", "facenet"], default="centerface")
    parser.add_argument("--detector-size", type=int, default=VisionSettings().detector_size)
    parser.add_argument("--models-folder", type=Path)
    choices = vars(parser.parse_args())
    return choices.pop("data"), VisionSettings(**choices)
