"""Small files and folders, on a disk or object storage. A file is replaced atomically.

fsspec's `exists` and `is_file` return False when storage fails. These functions raise instead.
"""

import json
import os
import shutil
from collections.abc import Mapping
from typing import Any

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote


def write_document(path: UPath, text: str) -> None:
    if is_remote(path):
        path.write_text(text, "utf-8")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft.path, path.path)


def write_json(path: UPath, document: Mapping[str, Any]) -> None:
    write_document(path, json.dumps(document, indent=2))


def read_json(path: UPath) -> dict[str, Any] | None:
    try:
        return json.loads(path.fs.cat_file(path.path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise EgolakeError(f"{path} is damaged; restore it from a backup.") from None


def read_documents(folder: UPath) -> list[str]:
    return [folder.fs.cat_file(path.path).decode() for path in documents_in(folder)]


def documents_in(folder: UPath) -> list[UPath]:
    return [folder / name for name in names_in(folder) if name.endswith(".json")]


def names_in(folder: UPath) -> list[str]:
    try:
        paths = folder.fs.ls(folder.path, detail=False)
    except (FileNotFoundError, NotADirectoryError):
        return []
    inside = {path.rstrip("/") for path in paths} - {folder.path}
    return sorted(path.rpartition("/")[2] for path in inside)


def files_under(place: UPath) -> list[str]:
    """The paths of a folder's files at any depth, or of the file itself."""
    if is_remote(place):
        return place.fs.find(place.path)
    if os.path.isfile(place.path):
        return [place.path]
    return [path for name in names_in(place) for path in files_under(place / name)]


def remove_folder(folder: UPath) -> None:
    if is_remote(folder):
        for path in files_under(folder):
            folder.fs.rm_file(path)
    elif folder.exists():
        shutil.rmtree(folder.path)
