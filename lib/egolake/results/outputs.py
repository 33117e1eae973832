"""Where a report or a release may be written."""

from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.lake.store import Lake


def output_folder(location: str | Path, lake: Lake) -> Path:
    located = locate(location)
    if is_remote(located):
        raise EgolakeError(f"{location} is on object storage; name a folder on this machine.")
    folder = Path(located.path)
    if folder.is_file():
        raise EgolakeError(f"{folder} is a file; name a folder.")
    # The next run would take it for a participant, or for their files.
    if lake.has_run() and folder.is_relative_to(lake.photos_root):
        raise EgolakeError(f"{folder} is in the photo folder, which is only read; name another.")
    if folder.is_relative_to(str(lake.root / "tables")):
        raise EgolakeError(f"{folder} is among the lake's tables; name another folder.")
    return folder
