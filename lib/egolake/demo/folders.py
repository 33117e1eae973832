"""Where the demo keeps its photos and its lake."""

from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir, locate
from egolake.lake.store import Lake, Location

MARKER = "demo.txt"
"""In a lake that the demo made; it names the staged photos' folder."""


def demo_photos() -> Path:
    return cache_dir() / "demo" / "photos"


def demo_lake() -> Path:
    return cache_dir() / "demo" / "lake"


def claim(location: Location, photos: Path) -> Lake:
    """A new lake or the demo's own. In any other, staged wearers would replace the study's."""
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
