"""The networks on a GPU beside one CPU core: python benchmarks/gpu.py

It needs onnxruntime-gpu. The photos are staged as the demo's are, each with two faces.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from egolake.demo.pictures import PEOPLE, PHOTOGRAPHED_PLACES, compose
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings
from egolake.vision.extractor import Signals, Source
from egolake.vision.loading import load_extractor
from egolake.vision.network import CPU, Device, gpu
from egolake.vision.settings import VisionSettings

N_PHOTOS = 256


def staged_photos(folder: Path) -> list[Path]:
    random, paths = np.random.default_rng(0), [folder / f"{at}.jpg" for at in range(N_PHOTOS)]
    for path in paths:
        place = random.choice(list(PHOTOGRAPHED_PLACES))
        people = random.choice(list(PEOPLE), 2, replace=False).tolist()
        compose(place, people, (), None, random).save(path)
    return paths


def on_both(name: str, work: Callable[[Device], list]) -> list[list]:
    """The results on the CPU and on the GPU. A first pass, which is not timed, loads the models."""
    results, speeds = [], []
    for device in (CPU, gpu()):
        work(device)
        started = time.perf_counter()
        results.append(work(device))
        speeds.append(N_PHOTOS / (time.perf_counter() - started))
    print(f"{name}: {speeds[0]:.1f} photos/s on one core, {speeds[1]:.1f} with the GPU")
    return results


def disagreement(on_cpu: list[Signals], on_gpu: list[Signals]) -> str:
    pairs = list(zip(on_cpu, on_gpu, strict=True))
    alike = [(ours, theirs) for ours, theirs in pairs if len(ours.faces) == len(theirs.faces)]
    faces = [pair for a, b in alike for pair in zip(a.faces, b.faces, strict=True)]
    embedding = max(np.abs(a.embedding - b.embedding).max() for a, b in faces)
    scene = max(np.abs(np.asarray(a.scene) - b.scene).max() for a, b in pairs)
    return (
        f"{len(alike)} of {len(pairs)} photos have as many faces as on the CPU; largest "
        f"difference {embedding:.1e} in an embedding and {scene:.1e} in a scene feature"
    )


def main() -> None:
    extractor, network = load_extractor(VisionSettings()), ImageEncoder(ContextSettings())
    with tempfile.TemporaryDirectory() as scratch:
        paths = staged_photos(Path(scratch))
        found = on_both("Faces and scene", lambda on: [*extractor.extract(map(Source, paths), on)])
        pictures = [Image.open(path).convert("RGB") for path in paths]
    print(disagreement(*found))
    on_cpu, on_gpu = on_both("Image-text", partial(network.embed, pictures))
    cosines = np.multiply(on_cpu, on_gpu).sum(axis=1)
    print(f"Cosine to the CPU's: median {np.median(cosines):.3f}, least {min(cosines):.3f}")


if __name__ == "__main__":
    main()
