"""Stable digests, for ids and fingerprints."""

import hashlib
import json
from pathlib import Path

from pydantic_core import to_jsonable_python


def digest(*values: object) -> str:
    """Sixteen hex digits that depend on every value, its position and whether it is None."""
    text = json.dumps(values, default=to_jsonable_python, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Twelve hex digits of the file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
