"""Where the demo keeps its photos and its lake."""

from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir, locate
from egolake.lake.store import Lake, Location

MARKER = "demo.txt"
"""A file in a lake that the demo made. It holds the path of the staged photos' folder."""


def demo_photos() -> Path:
    return cache_dir() / "demo" / "photos"


def demo_lake() -> Path:
    return cache_dir() / "demo" / "lake"


def open_demo_lake(location: Location, photos: Path) -> Lake:
    """Creates the lake if it is new. It refuses a study's, whose wearers would be replaced."""
    lake = Lake(location)
    if not lake.exists():
        lake = Lake.create(location)
        (lake.root / MARKER).write_text(str(locate(photos)), encoding="utf-8")
    require_demo(lake)
    return lake


def require_demo(lake: Lake) -> None:
    """Refuses a lake that the demo did not make, or in which other photos have run since."""
    marker = lake.root / MARKER
    if not marker.exists() or (lake.has_run() and lake.photos_root != marker.read_text("utf-8")):
        raise EgolakeError(f"The lake {lake.root} is not the demo's; staged data needs its own.")
