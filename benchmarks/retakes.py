"""The real day again, as a camera worn a little differently would have taken it.

python benchmarks/retakes.py DATA
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from social import narrative_day

from egolake.vision.settings import VisionSettings

HELD_OUT = range(200, 210)
"""The rules were chosen on other retakes."""


def retake(photos: Path, copy: Path, seed: int) -> None:
    """Every second one is mirrored. All are tilted, cropped and exposed anew."""
    random = np.random.default_rng(seed)
    tilt, gamma, margins = random.uniform(-3, 3), random.uniform(0.85, 1.2), random.random(4) / 50

    def change(source: str, target: str) -> None:
        if not source.endswith(".jpg"):
            shutil.copyfile(source, target)
            return
        photo = Image.open(source)
        photo.draft("RGB", (photo.width // 2, photo.height // 2))
        photo = ImageOps.mirror(photo) if seed % 2 else photo
        photo = photo.rotate(tilt, Image.Resampling.BILINEAR)
        photo = ImageOps.crop(photo, tuple((margins * photo.width).astype(int).tolist()))
        photo.point(lambda level: 255 * (level / 255) ** gamma).save(target, quality=85)

    shutil.copytree(photos, copy, copy_function=change)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    day = parser.parse_args().data / "narrative_day"
    figures = {}
    for seed in HELD_OUT:
        with tempfile.TemporaryDirectory() as folder:
            retake(day / "photos", Path(folder, "photos"), seed)
            found = narrative_day(day, Path(folder, "photos"), VisionSettings())
            figures[seed] = {name: value for name, value, _ in found}
    table = pd.DataFrame(figures)
    print(table.assign(mean=table.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
