"""What a lake needs of a disk: hard links, and folders that the executors' Unix user can share."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote


def make_lake_folder(root: UPath) -> None:
    """For its owner alone, unless it was made beforehand for one group and closed to all others."""
    path = Path(root.path)
    path.mkdir(0o700, parents=True, exist_ok=True)
    _check_hard_links(root)  # First, since such a disk may refuse to change permissions too.
    if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) != stat.S_IRWXG:
        path.chmod(0o700)


def _check_hard_links(root: UPath) -> None:
    """Delta commits by linking a file, which fails if another writer has taken the name."""
    with TemporaryDirectory(dir=root.path) as folder:
        Path(folder, "file").touch()
        try:
            os.link(Path(folder, "file"), Path(folder, "link"))
        except OSError as error:
            raise EgolakeError(
                f"The disk of {root} cannot make hard links ({error.strerror}), which a lake "
                "needs. exFAT, FAT and some network shares lack them. Put the lake on another "
                "disk; the photos can stay where they are."
            ) from None


def make_shared_folder(folder: UPath) -> None:
    """Makes a participant's folder in a table, so that the driver owns it and can delete from it.

    If the table's folder or the lake's can be written by other users, this one can be too.
    """
    if is_remote(folder):
        return
    path = Path(folder.path)
    path.mkdir(exist_ok=True)
    table, lake = path.parent, path.parents[2]
    shared = [each for each in (table, lake) if each.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH)]
    model = (shared or [table])[0].stat()
    with suppress(PermissionError):  # Only a member of the group may, and on some disks nobody.
        os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid if shared else -1)
    if shared:
        with suppress(PermissionError):
            shutil.copystat(shared[0], path)  # This copies an access control list too.


def let_owner_read(file: UPath) -> None:
    """For a file in another user's folder, whatever the writer's umask. The folder guards it."""
    if not is_remote(file) and os.stat(file.parent.path).st_uid != os.geteuid():
        with suppress(PermissionError):
            os.chmod(file.path, 0o644)


def is_another_users(folder: UPath) -> bool:
    """Whether this user can change the table, but cannot delete from this folder of it."""
    return not is_remote(folder) and _is_writable(folder.parent) and not _is_writable(folder)


def _is_writable(folder: UPath) -> bool:
    return os.access(folder.path, os.W_OK, effective_ids=True)
