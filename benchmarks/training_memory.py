"""Peak memory of `egolake train` at 1x and 10x the windows: python benchmarks/training_memory.py"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from egolake.lake.store import Lake
from egolake.training.examples import Example
from egolake.training.registry.models import Registry
from tools.starters.window_lake import write_windows

STEPS, SCENE_WIDTH, WINDOWS_EACH = 20, 1280, 200


def staged_windows(wearers: int) -> Iterator[Example]:
    """Event windows, which at 100 kB each are the largest that training reads."""
    random = np.random.default_rng(0)
    for wearer in range(wearers):
        for label in random.integers(2, size=WINDOWS_EACH).tolist():
            scene = random.random((STEPS, SCENE_WIDTH), np.float32)
            scene[:, :20] += label
            features = {"scene": scene, "expressions": np.full((STEPS, 8), np.nan, np.float32)}
            yield Example(f"p{wearer:03d}", features, label)


def stage_lake(folder: str, wearers: int) -> None:
    write_windows(Lake.create(folder), "category", staged_windows(wearers))
    Registry(folder).ensure_starters()


def peak_megabytes(wearers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        # Staged apart, because a child's peak starts from the size of its parent.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(stage_lake, folder, wearers).result()
        command = [sys.executable, "-m", "egolake", "train", "category", "--lake", folder]
        training = subprocess.Popen([*command, "--set", "epochs=1"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(training.pid, 0)
        if status:
            sys.exit("Training failed.")
        return usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wearers", type=int, default=5, help="at 1x")
    fewest = parser.parse_args().wearers
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    peaks = []
    for count in (fewest, 10 * fewest):
        peaks.append(peak_megabytes(count))
        size = count * WINDOWS_EACH * STEPS * SCENE_WIDTH * 4 / 2**20
        print(f"{count * WINDOWS_EACH} windows, {size:.0f} MB: peak {peaks[-1]:.0f} MB", flush=True)
    print(f"Ratio: {peaks[1] / peaks[0]:.2f}")
