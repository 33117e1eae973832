"""Extraction beside a stock pipeline of MTCNN, FaceNet and VGG16.

    python benchmarks/extraction.py PHOTOS

Needs no Spark, Java or MLflow. Each row has one process a core and one thread a process, and is
timed after its models are loaded.
"""

import argparse
import math
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from PIL import Image

from egolake.vision.decode import read_picture
from egolake.vision.extractor import DECODED_PER_SEARCHED, Extractor, Source
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings

Handler = Callable[[Sequence[Path]], object]
CORES = len(os.sched_getaffinity(0))
STOCK_PHOTOS_PER_CORE = 12
_handler: Handler


@dataclass(frozen=True)
class Timing:
    name: str
    photos: int
    seconds: float
    cpu_seconds: float
    worker_megabytes: float
    """The most that any worker held after a chunk of photos."""

    @property
    def photos_per_second(self) -> float:
        return self.photos / self.seconds


def photos_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))


def sample(photos: Sequence[Path], count: int) -> list[Path]:
    """Evenly spread."""
    count = min(count, len(photos))
    return [photos[(2 * index + 1) * len(photos) // (2 * count)] for index in range(count)]


def enlarge(photos: Sequence[Path], folder: Path, megapixels: float = 5) -> list[Path]:
    """Staged copies. They hold less fine detail than a camera's own, and so decode faster."""
    copies = [folder / f"{index}.jpg" for index in range(len(photos))]
    for path, copy in zip(photos, copies, strict=True):
        with Image.open(path) as photo:
            scale = math.sqrt(megapixels * 1e6 / (photo.width * photo.height))
            photo.resize([round(side * scale) for side in photo.size]).save(copy, quality=90)
    return copies


def stock(photos: Sequence[Path], cores: int = CORES) -> Timing:
    chosen = sample(photos, STOCK_PHOTOS_PER_CORE * cores)
    return _time("stock pipeline", _stock_pipeline, chosen, cores, chunk=1)


def decoding(photos: Sequence[Path], cores: int = CORES) -> Timing:
    return _time("decoding alone", _decoder, photos, cores)


def pool(photos: Sequence[Path], cores: int = CORES) -> Timing:
    return _time(
        "process pool", partial(_extraction, load_extractor(VisionSettings())), photos, cores
    )


def _stock_pipeline() -> Handler:
    """MTCNN on the full photo, InceptionResnetV1 on each face, and VGG16.

    Only MTCNN's weights change the time, so the other two networks are not downloaded.
    """
    import torch
    from facenet_pytorch import MTCNN, InceptionResnetV1
    from torchvision.models import VGG16_Weights, vgg16

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # or untrained weights could make it look slower than it is
    detector, identity, scene = MTCNN(keep_all=True), InceptionResnetV1().eval(), vgg16().eval()
    preprocess = VGG16_Weights.DEFAULT.transforms()

    @torch.inference_mode()
    def handle(paths: Sequence[Path]) -> None:
        for path in paths:
            photo = Image.open(path).convert("RGB")
            if (faces := detector(photo)) is not None:
                identity(faces)
            scene(preprocess(photo)[None])

    return handle


def _decoder() -> Handler:
    side = DECODED_PER_SEARCHED * VisionSettings().detector_size
    return lambda paths: [read_picture(path, side=side) for path in paths]


def _extraction(extractor: Extractor) -> Handler:
    return lambda paths: list(extractor.extract(map(Source, paths)))


def _start_worker(start: Callable[[], Handler], first: Path, ready: Any) -> None:
    global _handler
    _handler = start()
    _handler([first])
    ready.wait()


def _work(paths: Sequence[Path]) -> tuple[float, int]:
    before = time.process_time()
    _handler(paths)
    return time.process_time() - before, psutil.Process().memory_info().rss


def _time(
    name: str, start: Callable[[], Handler], photos: Sequence[Path], cores: int, chunk: int = 8
) -> Timing:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    context = multiprocessing.get_context("spawn")
    arguments = (start, photos[0], context.Barrier(cores))
    chunks = [photos[index : index + chunk] for index in range(0, len(photos), chunk)]
    with ProcessPoolExecutor(cores, context, _start_worker, arguments) as workers:
        list(workers.map(_work, [[]] * cores))
        before = time.perf_counter()
        cpu, memory = zip(*workers.map(_work, chunks), strict=True)
        seconds = time.perf_counter() - before
    return Timing(name, len(photos), seconds, sum(cpu), max(memory) / 1e6)


def table(timings: Sequence[Timing]) -> str:
    """The first is the stock pipeline. CPU time is the fairer ratio on a busy machine."""
    first = timings[0]
    lines = [f"{'':<20} photos  photos/s  x stock  CPU ms/photo  x stock  MB/worker"]
    for each in timings:
        cost = each.cpu_seconds / each.photos
        lines.append(
            f"{each.name:<20}{each.photos:7}{each.photos_per_second:10.1f}"
            f"{each.photos_per_second / first.photos_per_second:9.1f}{1000 * cost:14.1f}"
            f"{first.cpu_seconds / first.photos / cost:9.1f}{each.worker_megabytes:11.0f}"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="a folder of upright JPEGs")
    parser.add_argument("--cores", type=int, default=CORES)
    parser.add_argument("--repeat", type=int, default=1, help="take each photo this many times")
    parser.add_argument("--megapixels", type=float, help="enlarge 200 of the photos to this size")
    args = parser.parse_args()
    if not (photos := photos_in(args.photos)):
        parser.error(f"{args.photos} holds no JPEG")
    with tempfile.TemporaryDirectory() as scratch:
        if args.megapixels:
            photos = enlarge(sample(photos, 200), Path(scratch), args.megapixels)
        repeated = photos * args.repeat
        timings = [stock(photos, args.cores), decoding(repeated, args.cores)]
        timings.append(pool(repeated, args.cores))
    print(table(timings))


if __name__ == "__main__":
    main()
