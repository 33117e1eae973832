"""One writer at a time: the system's file lock on a disk, a renewed lease on object storage."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.failures import ReadOnly, check_permitted, check_writable

LEASE_SECONDS = 120.0


class Busy(EgolakeError):
    """Another command holds the lake's lock."""

    def __init__(self, root: UPath) -> None:
        super().__init__(f"Another egolake command is changing the lake {root}; try again later.")


def locked(root: UPath) -> AbstractContextManager[Callable[[], None]]:
    """Yields a check for before each commit, which raises if the lock is lost or the disk full."""
    return _leased(root) if is_remote(root) else _file_locked(root)


@contextmanager
def _file_locked(root: UPath) -> Iterator[Callable[[], None]]:
    check_permitted(root)
    path = f"{root.path}/lock"
    if os.path.isdir(path):  # The leases of a lake that was copied from object storage.
        shutil.rmtree(path, ignore_errors=True)
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(root) from None
    except PermissionError:
        raise ReadOnly(root) from None
    try:
        yield lambda: check_writable(root)
    finally:
        lock.release()


@contextmanager
def _leased(root: UPath) -> Iterator[Callable[[], None]]:
    """Leases are numbered, and the store lets only one writer create each number."""
    fs, folder = root.fs, f"{root.path}/lock"

    def lease(number: int) -> str:
        return f"{folder}/{number:010d}"

    def is_taken(number: int) -> bool:
        with suppress(FileNotFoundError):
            return bool(fs.cat_file(lease(number)))
        return False

    names = [path.rpartition("/")[2] for path in fs.find(folder)]
    last = max((int(name) for name in names if name.isdigit()), default=0)
    if last and float(fs.cat_file(lease(last))) > time.time():
        raise Busy(root)

    def write(expiry: float, mode: str = "overwrite") -> None:
        fs.pipe_file(lease(last + 1), str(expiry).encode(), mode=mode)

    try:
        if "lock" in names:  # The lock file of a lake that was copied from a disk.
            fs.rm_file(folder)
        write(time.time() + LEASE_SECONDS, "create")
    except PermissionError:
        raise ReadOnly(root) from None
    except OSError:  # Stores differ in how they say that the lease exists.
        if not is_taken(last + 1):
            raise
        raise Busy(root) from None
    with suppress(OSError):  # Creating the same lease again must fail.
        write(time.time() + LEASE_SECONDS, "create")
        write(0)
        raise EgolakeError(
            f"The store of the lake {root} ignores conditional writes (If-None-Match), so two "
            "commands could overwrite each other; use a store that supports them, and s3fs "
            "2024.12.0 or later."
        )

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 6):
            # A dropped connection is no OSError. `check` notices if no renewal succeeds.
            with suppress(Exception):
                write(time.time() + LEASE_SECONDS)

    def check() -> None:
        if is_taken(last + 2):
            raise EgolakeError(f"This run stalled, and another has taken over the lake {root}.")

    released = threading.Event()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield check
    finally:
        released.set()
        renewer.join()
        with suppress(Exception):  # The lease then runs out by itself.
            write(0)
