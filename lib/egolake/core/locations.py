"""Folders on a disk or on object storage."""

import os
from pathlib import Path

from upath import UPath

from egolake.core.errors import EgolakeError

# delta-rs and Hadoop read the first, but s3fs only the second.
if "AWS_REGION" in os.environ:
    os.environ["AWS_DEFAULT_REGION"] = os.environ["AWS_REGION"]


def locate(location: str | os.PathLike[str] | UPath) -> UPath:
    """An absolute location, which means the same to an executor as to the driver."""
    path = UPath(location)
    if path.protocol in ("", "file"):
        return UPath(Path(path.path).expanduser().resolve())
    if path.protocol != "s3a":
        raise EgolakeError(f"{location} is neither a folder nor an s3a:// address.")
    # Other processes write there too, so a remembered listing would be wrong.
    return UPath(location, use_listings_cache=False)


def is_remote(path: UPath) -> bool:
    return bool(path.protocol)


def cache_dir() -> Path:
    folder = Path(os.environ.get("EGOLAKE_CACHE") or Path.home() / ".cache" / "egolake")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()
