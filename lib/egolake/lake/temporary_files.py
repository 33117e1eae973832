"""Temporary copies of personal data. Any later command deletes those that a killed one left.

Each copy has a folder that is locked while its command runs. A draft lies outside the lake, so its
locked folder only records where it is.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from upath import UPath

from egolake.core.locations import is_remote, locate
from egolake.lake.failures import DiskFull, ReadOnly, check_writable
from egolake.lake.lock import Busy, locked
from egolake.lake.storage import names_in, read_json, remove_folder, write_json

_WORKING, _DRAFTS = "working", "drafts"
_COPY_PREFIX = "egolake-stand-in-"


def working_folder(root: UPath, name: str, kind: str = _WORKING) -> AbstractContextManager[UPath]:
    parent = root / "scratch" / kind / f"{name}-{uuid4().hex}"
    if not is_remote(parent):
        check_writable(root)
        parent.mkdir(parents=True)
    return _locked_folder(parent)


@contextmanager
def temporary_copy_folder() -> Iterator[Path]:
    with _locked_folder(locate(tempfile.mkdtemp(prefix=_COPY_PREFIX))) as folder:
        yield Path(folder.path)


def is_temporary_copy(root: UPath) -> bool:
    return root.parent.name.startswith(_COPY_PREFIX)


@contextmanager
def _locked_folder(parent: UPath) -> Iterator[UPath]:
    try:
        with locked(parent):
            if not is_remote(parent):
                (parent / "files").mkdir()
            yield parent / "files"
    finally:
        with suppress(FileNotFoundError):  # An erasure may be removing it too.
            remove_folder(parent)


@contextmanager
def draft(root: UPath, folder: Path) -> Iterator[Path]:
    hidden = _draft_of(folder)
    with ExitStack() as stack:
        # If the lake cannot record the draft, the next draft of the same folder deletes it.
        with suppress(ReadOnly, DiskFull, PermissionError):
            record = stack.enter_context(working_folder(root, "export", _DRAFTS))
            write_json(record / "draft.json", {"folder": str(folder)})
        stack.callback(remove_folder, UPath(hidden))
        remove_folder(UPath(hidden))
        hidden.mkdir(0o700, parents=True)
        yield hidden


def drafts(root: UPath) -> list[Path]:
    return [path for parent in _folders(root, _DRAFTS) if (path := _recorded_draft(parent))]


def clear(root: UPath) -> None:
    """Deletes the copies that no running command uses, as far as this user may."""
    for parent in [*_own_temporary_copies(), *_folders(root, _WORKING), *_folders(root, _DRAFTS)]:
        with suppress(Busy, FileNotFoundError, ReadOnly, PermissionError):
            # `files` is made under the lock. If it is missing, the owner may be about to lock.
            if "files" not in names_in(parent):
                continue
            with locked(parent):
                if hidden := _recorded_draft(parent):
                    if not os.access(hidden.parent, os.W_OK):
                        continue  # It is another user's, or on another machine.
                    remove_folder(UPath(hidden))
                remove_folder(parent / "files")
            remove_folder(parent)


def clear_even_in_use(root: UPath) -> None:
    """Only the records of drafts that this user cannot delete remain."""
    clear(root)
    for name in set(names_in(root / "scratch")) - {_DRAFTS}:
        remove_folder(root / "scratch" / name)


def _folders(root: UPath, kind: str) -> list[UPath]:
    folder = root / "scratch" / kind
    return [folder / name for name in names_in(folder)]


def _draft_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.egolake-draft")


def _recorded_draft(parent: UPath) -> Path | None:
    record = read_json(parent / "files" / "draft.json")
    return _draft_of(Path(record["folder"])) if record else None


def _own_temporary_copies() -> list[UPath]:
    with suppress(FileNotFoundError):  # A copy was just removed, or no temporary folder is usable.
        found = Path(tempfile.gettempdir()).glob(f"{_COPY_PREFIX}*")
        return [UPath(path) for path in found if path.lstat().st_uid == os.geteuid()]
    return []
