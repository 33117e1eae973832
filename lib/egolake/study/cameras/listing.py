"""What is in the photo folder, found without opening a file."""

import os
import re
import stat
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from fsspec import AbstractFileSystem, filesystem
from fsspec.core import url_to_fs

from egolake.core.errors import EgolakeError

BROKEN_LINK = "a link to a file that is not there"
NOT_A_FILE = "not a regular file"
BAD_NAME = "its name is not UTF-8; rename it"
UNOPENABLE = (BROKEN_LINK, NOT_A_FILE, BAD_NAME)
"""Change tokens of entries that must not be opened; each is also the reason."""

# Storage systems start their own folders' names with a symbol, but so may an id such as #12.
_SYSTEM_NAME = re.compile(
    r"[.@$~].*|[#_].*(recycle|snapshot|trash|macosx|gsdata).*"
    r"|(network )?(recycle[rd]?|trash(es|box|can)?|wastebasket)([ ._]?(bin|folder))?( ?\d)?"
    r"|temporary items|dfsrprivate|lost\+found|lost\.dir|found\.\d{3}"
    r"|system volume information|desktop\.ini|thumbs\.db",
    re.I | re.S,
)


class ListedFile(NamedTuple):
    """One file in a directory listing."""

    path: str
    """Under the photo folder, starting with the participant's folder."""
    size_bytes: int
    change_token: str
    """Changes when the file does: its times on a disk, or its ETag on object storage."""


def is_system_name(name: str) -> bool:
    """Hidden files, wastebaskets, snapshots and whatever else a system leaves among the photos."""
    return bool(_SYSTEM_NAME.fullmatch(name))


def storage(photos_root: str) -> tuple[AbstractFileSystem, str]:
    """The file system of the photo folder, and the folder's path in it."""
    if "://" not in photos_root:
        return filesystem("file"), os.path.abspath(photos_root)
    files, root = url_to_fs(photos_root)
    return files, root.rstrip("/")


def list_folder(photos_root: str, folder: str = "") -> tuple[list[str], list[str]]:
    """The names of one folder's folders and files, without system names."""
    files, root = storage(photos_root)
    path = f"{root}/{folder}".rstrip("/")
    try:
        if "file" in files.protocol:
            with os.scandir(path) as entries:
                # A dead link with no suffix was a folder, and `list_files` will report it.
                found = {e.name: e.is_dir() or not (e.is_file() or "." in e.name) for e in entries}
        else:
            files.invalidate_cache()
            found = {
                entry["name"].rstrip("/").rpartition("/")[2]: entry["type"] == "directory"
                for entry in files.ls(path, detail=True)
                if entry["name"].rstrip("/") != path
            }
    except (FileNotFoundError, NotADirectoryError):
        where = f"{photos_root}/{folder}".rstrip("/")
        raise EgolakeError(f"There is no folder {where}; is it mounted?") from None
    except OSError as error:
        raise _cannot_list(path, error) from None
    names = sorted(name for name in found if not is_system_name(name))
    return [name for name in names if found[name]], [name for name in names if not found[name]]


def list_files(photos_root: str, participant_id: str) -> list[ListedFile]:
    """Every file of one participant, sorted; none if they have no folder yet."""
    files, root = storage(photos_root)
    try:
        if "file" in files.protocol:
            return sorted(_walk(root, participant_id))
        files.invalidate_cache()
        found = files.find(f"{root}/{participant_id}/", detail=True)
    except OSError as error:
        raise _cannot_list(error.filename or f"{photos_root}/{participant_id}", error) from None
    return sorted(
        ListedFile(path[len(root) + 1 :], entry["size"], _remote_token(entry))
        for path, entry in found.items()
        if entry["type"] == "file" and not path.endswith("/")
    )


def _remote_token(entry: dict[str, object]) -> str:
    return str(next(filter(None, map(entry.get, ("ETag", "etag", "mtime", "created"))), ""))


def _cannot_list(path: str, error: OSError) -> EgolakeError:
    return EgolakeError(f"Cannot list {path}: {error.strerror or error}.")


def _walk(root: str, participant_id: str) -> list[ListedFile]:
    # A link that leads back up would bring in the other participants' photos.
    real = Path(root).resolve()
    seen = {_identity(os.stat(folder)) for folder in (real, *real.parents)}
    if not os.path.lexists(f"{root}/{participant_id}"):
        return []
    found, broken, links, pending = [], [], 0, [participant_id]
    while pending:
        folder = pending.pop()
        is_system = any(map(is_system_name, folder.split("/")))
        if (identity := _identity(os.stat(f"{root}/{folder}"))) in seen:
            continue
        seen.add(identity)
        if is_system and not os.access(f"{root}/{folder}", os.R_OK | os.X_OK):
            continue
        for entry in _entries(f"{root}/{folder}"):
            path = f"{folder}/{entry.name}"
            links += entry.is_symlink()
            try:
                status = entry.stat()
            except OSError as error:
                if not (entry.is_symlink() and "." in entry.name):
                    raise _cannot_list(f"{root}/{path}", error) from None
                broken.append(path)
                found.append(_listed(path, 0, BROKEN_LINK))
                continue
            if stat.S_ISDIR(status.st_mode):
                pending.append(path)
            elif stat.S_ISREG(status.st_mode):
                # Copying tools restore the modification time, but cannot set the change time.
                token = f"{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"
                found.append(_listed(path, status.st_size, token))
            else:
                found.append(_listed(path, 0, NOT_A_FILE))
    if len(broken) > max(1, links / 2):
        raise EgolakeError(
            f"{len(broken)} links lead nowhere, such as {root}/{broken[0]}; is their disk mounted?"
        )
    return found


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """Last name first. With the folder held open, `stat` need not look up each whole path."""
    opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield from sorted(os.scandir(opened), key=attrgetter("name"), reverse=True)
    finally:
        os.close(opened)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _listed(path: str, size: int, token: str) -> ListedFile:
    if not path.isascii():
        readable = os.fsencode(path).decode("utf-8", "backslashreplace")
        if readable != path:
            return ListedFile(readable, size, BAD_NAME)
    return ListedFile(path, size, token)
