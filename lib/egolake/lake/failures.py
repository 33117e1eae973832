"""Storage that cannot be written or reached, as a sentence."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from deltalake.exceptions import DeltaError, TableNotFoundError
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote

# By name, since they are installed only for object storage. Their errors are no OSErrors.
_STORE_CLIENTS = ("botocore", "aiobotocore", "aiohttp", "fsspec")


class ReadOnly(EgolakeError):
    def __init__(self, root: UPath) -> None:
        super().__init__(f"The lake {root} is read-only to you, and this command must change it.")


class DiskFull(EgolakeError):
    def __init__(self, root: UPath) -> None:
        super().__init__(
            f"The disk of the lake {root} is full; free some space, perhaps with `egolake "
            "maintain`, and repeat the command."
        )


def check_permitted(root: UPath) -> None:
    """Object storage says so only when it is written to."""
    if _is_folder(root) and not os.access(root.path, os.W_OK, effective_ids=True):
        raise ReadOnly(root)


def check_writable(root: UPath, room_bytes: int = 2**20) -> None:
    """Asked beforehand, because delta-rs answers a failed write with a panic."""
    check_permitted(root)
    if _is_folder(root) and shutil.disk_usage(root.path).free < room_bytes:
        raise DiskFull(root)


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
