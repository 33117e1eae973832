"""One writer at a time: the system's file lock on a disk, a renewed lease on object storage."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote

LEASE_SECONDS = 120.0


@contextmanager
def locked(root: UPath) -> Iterator[Callable[[], None]]:
    """Yields a check to call before each commit, which raises if the lock has been lost."""
    if is_remote(root):
        with _leased(root) as check:
            yield check
        return
    lock = FileLock(f"{root.path}/lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise _busy(root) from None
    try:
        yield lambda: None
    finally:
        lock.release()


@contextmanager
def _leased(root: UPath) -> Iterator[Callable[[], None]]:
    """Leases are numbered, and the store lets only one writer create each number."""
    fs, folder = root.fs, f"{root.path}/lock"

    def lease(number: int) -> str:
        return f"{folder}/{number:010d}"

    last = max((int(path.rpartition("/")[2]) for path in fs.find(folder)), default=0)
    if last and float(fs.cat_file(lease(last))) > time.time():
        raise _busy(root)

    def write(expiry: float, mode: str = "overwrite") -> None:
        fs.pipe_file(lease(last + 1), str(expiry).encode(), mode=mode)

    try:
        write(time.time() + LEASE_SECONDS, "create")
    except OSError:  # Stores differ in how they say that the lease exists.
        if not fs.exists(lease(last + 1)):
            raise
        raise _busy(root) from None

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 6):
            with suppress(OSError):  # The next renewal may succeed; `check` notices if none does.
                write(time.time() + LEASE_SECONDS)

    def check() -> None:
        if fs.exists(lease(last + 2)):
            raise EgolakeError(f"This run stalled, and another has taken over the lake {root}.")

    released = threading.Event()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield check
    finally:
        released.set()
        renewer.join()
        write(0)


def _busy(root: UPath) -> EgolakeError:
    return EgolakeError(f"Another egolake command is changing the lake {root}; try again later.")
