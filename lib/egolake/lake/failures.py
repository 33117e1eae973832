"""Turns storage errors into messages that a user can act on."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from deltalake.exceptions import DeltaError, TableNotFoundError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote

# Named, not imported, since only object storage needs them. Their errors are not OSErrors.
_STORE_CLIENTS = ("botocore", "aiobotocore", "aiohttp", "fsspec")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ReadOnly(EgolakeError):
    """The command must change a lake that the user may only read."""

    def __init__(self, root: UPath) -> None:
        super().__init__(f"The lake {root} is read-only to you, and this command must change it.")


class DiskFull(EgolakeError):
    """The lake's disk has no room for what the command must write."""

    def __init__(self, root: UPath) -> None:
        super().__init__(
            f"The disk of the lake {root} is full; free some space, perhaps with `egolake "
            "maintain`, and repeat the command."
        )


def is_permitted(root: UPath) -> bool:
    """Always true of object storage, whose permissions show only on a write."""
    return not _is_folder(root) or os.access(root.path, os.W_OK, effective_ids=True)


def check_permitted(root: UPath) -> None:
    if not is_permitted(root):
        raise ReadOnly(root)


def check_writable(root: UPath, room_bytes: int = 2**20) -> None:
    """Called before writing, so that a command stops while it can still record why."""
    check_permitted(root)
    if _is_folder(root) and shutil.disk_usage(root.path).free < room_bytes:
        raise DiskFull(root)


@contextmanager
def reporting_full_disk(root: UPath) -> Iterator[None]:
    """Raises DiskFull if a write in the block fails for lack of space."""
    try:
        yield
    except (DeltaError, OSError) as error:
        # delta-rs gives only the text of the system's error.
        if any(os.strerror(code) in str(error) for code in _NO_ROOM):
            raise DiskFull(root) from error
        raise


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except TableNotFoundError as error:
        raise EgolakeError(
            "A table of the lake is lost; `egolake run` rebuilds it, or says what to restore."
        ) from error
    except BrokenPipeError:
        raise
    except Exception as error:
        # delta-rs nests its causes on coloured lines.
        cause = " ".join(re.sub(r"\s*\x1b\[31m↳\x1b\[0m", ":", str(error)).split()).rstrip(".")
        if isinstance(error, OSError):
            raise EgolakeError(cause) from error
        if isinstance(error, DeltaError) or type(error).__module__.startswith(_STORE_CLIENTS):
            raise EgolakeError(
                f"Storage failed ({cause}); repeat the command once that is put right."
            ) from error
        raise


def _is_folder(root: UPath) -> bool:
    return not is_remote(root) and os.path.isdir(root.path)
