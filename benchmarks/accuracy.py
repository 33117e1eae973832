"""Every accuracy bar, and the speed of extraction: python benchmarks/accuracy.py DATA"""

import argparse
from pathlib import Path

import detection
import extraction
import faces
import social


def speed(data: Path) -> list[tuple[str, float, str]]:
    photos = extraction.photos_in(data / "narrative_day" / "photos")
    ratio = extraction.pool(photos).photos_per_second / extraction.stock(photos).photos_per_second
    return [("extraction in a process pool, times the stock pipeline", ratio, ">= 25")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of research data sets")
    data = parser.parse_args().data
    for measure in (social.measure, detection.measure, faces.measure, speed):
        for name, value, bar in measure(data):
            print(f"{name:<72}{value:8.3f}  {bar}", flush=True)


if __name__ == "__main__":
    main()
