"""Temporary copies of personal data. Any later command deletes those that a killed one left."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from upath import UPath

from egolake.core.digest import digest
from egolake.core.locations import is_remote, locate
from egolake.lake.failures import DiskFull, ReadOnly, check_writable
from egolake.lake.lock import Busy, locked
from egolake.lake.storage import documents_in, names_in, read_json, remove_folder, write_json

_WORKING = "working"
_COPY_PREFIX = "egolake-stand-in-"


def working_folder(root: UPath, name: str) -> AbstractContextManager[UPath]:
    parent = root / "scratch" / _WORKING / f"{name}-{uuid4().hex}"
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
    hidden, record = _draft_of(folder), root / "drafts" / f"{digest(str(folder))}.json"
    with ExitStack() as stack:
        # If the lake cannot record the draft, the next draft of the same folder deletes it.
        with suppress(ReadOnly, DiskFull, PermissionError):
            check_writable(root)
            write_json(record, {"folder": str(folder)})
            stack.callback(record.unlink, missing_ok=True)
        stack.callback(remove_folder, UPath(hidden))
        remove_folder(UPath(hidden))
        hidden.mkdir(0o700, parents=True)
        yield hidden


def clear_if_free(root: UPath) -> None:
    with suppress(ReadOnly, PermissionError):
        _clear_working(root)
        if documents_in(root / "drafts"):
            with suppress(Busy), locked(root):
                clear(root)


def clear(root: UPath) -> None:
    """The caller holds the lake's lock."""
    _clear_working(root)
    for record in documents_in(root / "drafts"):
        if noted := read_json(record):
            hidden = _draft_of(Path(noted["folder"]))
            # A draft of another user, or on another machine, is left for a command that can.
            if os.access(hidden.parent, os.W_OK):
                with suppress(PermissionError):
                    remove_folder(UPath(hidden))
                    record.unlink()


def drafts(root: UPath) -> list[Path]:
    records = filter(None, map(read_json, documents_in(root / "drafts")))
    return [_draft_of(Path(record["folder"])) for record in records]


def _clear_working(root: UPath) -> None:
    working = root / "scratch" / _WORKING
    for parent in [*_own_temporary_copies(), *(working / name for name in names_in(working))]:
        # `files` is made under the lock. If it is missing, the owner may be about to lock.
        if "files" in names_in(parent):
            with suppress(Busy, FileNotFoundError):
                with locked(parent):
                    remove_folder(parent / "files")
                remove_folder(parent)


def _own_temporary_copies() -> list[UPath]:
    with suppress(FileNotFoundError):  # A copy was just removed, or no temporary folder is usable.
        found = Path(tempfile.gettempdir()).glob(f"{_COPY_PREFIX}*")
        return [UPath(path) for path in found if path.lstat().st_uid == os.geteuid()]
    return []


def _draft_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.egolake-draft")
