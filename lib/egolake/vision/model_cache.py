"""The folder in $EGOLAKE_CACHE that keeps downloaded and converted models."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """The content of that file, which is made only if the cache lacks it."""
    if (path := cache_dir() / "models" / name).exists():
        return path.read_bytes()
    model = make()
    cached_path(name, lambda draft: draft.write_bytes(model))
    return model


def cached_path(name: str, write: Callable[[Path], object]) -> Path:
    """That file or folder. If it is missing, `write` makes a draft, which is then renamed."""
    if (path := cache_dir() / "models" / name).exists():
        return path
    try:
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            write(draft := Path(folder, name))
            draft.replace(path)
    except OSError as error:
        if not path.exists():  # Otherwise another process has just made it.
            raise EgolakeError(
                f"Cannot write to {path.parent} ({error.strerror}): set EGOLAKE_CACHE to a folder "
                "that you can write to."
            ) from error
    return path
