"""Working copies of personal data, kept so that a later command can clear a killed one's."""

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
    holder = root / "scratch" / _WORKING / f"{name}-{uuid4().hex}"
    if not is_remote(holder):
        check_writable(root)
        holder.mkdir(parents=True)
    return _held(holder)


@contextmanager
def temporary_copy_folder() -> Iterator[Path]:
    with _held(locate(tempfile.mkdtemp(prefix=_COPY_PREFIX))) as folder:
        yield Path(folder.path)


def is_temporary_copy(root: UPath) -> bool:
    return root.parent.name.startswith(_COPY_PREFIX)


@contextmanager
def _held(holder: UPath) -> Iterator[UPath]:
    try:
        with locked(holder):
            if not is_remote(holder):
                (holder / "files").mkdir()
            yield holder / "files"
    finally:
        with suppress(FileNotFoundError):  # An erasure may be removing it too.
            remove_folder(holder)


@contextmanager
def draft(root: UPath, folder: Path) -> Iterator[Path]:
    hidden, record = _draft_of(folder), root / "drafts" / f"{digest(str(folder))}.json"
    with ExitStack() as stack:
        # Where nothing can be recorded, the next draft of the same folder clears this one.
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
        if _of_the_lock(root) or documents_in(root / "drafts"):
            with suppress(Busy), locked(root):
                clear(root)


def clear(root: UPath) -> None:
    """The caller holds the lake's lock."""
    _clear_working(root)
    for folder in _of_the_lock(root):
        remove_folder(folder)
    for record in documents_in(root / "drafts"):
        if noted := read_json(record):
            hidden = _draft_of(Path(noted["folder"]))
            # Another user's, or on another machine: the record waits for a command that sees it.
            if os.access(hidden.parent, os.W_OK):
                with suppress(PermissionError):
                    remove_folder(UPath(hidden))
                    record.unlink()


def drafts(root: UPath) -> list[Path]:
    records = filter(None, map(read_json, documents_in(root / "drafts")))
    return [_draft_of(Path(record["folder"])) for record in records]


def _clear_working(root: UPath) -> None:
    working = root / "scratch" / _WORKING
    for holder in [*_own_temporary_copies(), *(working / name for name in names_in(working))]:
        # `files` is made under the lock, so without it the owner may be about to lock.
        if "files" in names_in(holder):
            with suppress(Busy, FileNotFoundError):
                with locked(holder):
                    remove_folder(holder / "files")
                remove_folder(holder)


def _own_temporary_copies() -> list[UPath]:
    with suppress(FileNotFoundError):  # One has just ended, or every temporary folder is full.
        found = Path(tempfile.gettempdir()).glob(f"{_COPY_PREFIX}*")
        return [UPath(path) for path in found if path.lstat().st_uid == os.geteuid()]
    return []


def _of_the_lock(root: UPath) -> list[UPath]:
    """Format 1 kept its working copies directly in scratch/."""
    folders = (root / "scratch" / name for name in names_in(root / "scratch") if name != _WORKING)
    return [folder for folder in folders if names_in(folder)]


def _draft_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.egolake-draft")
