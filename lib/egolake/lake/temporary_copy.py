"""Reads a lake that needs an upgrade or an erasure, but that this command must not change.

The change is made to a temporary copy, whose data files are links to the lake's.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake import erasure, temporary_files, upgrades
from egolake.lake.failures import is_permitted
from egolake.lake.lock import Busy
from egolake.lake.storage import names_in
from egolake.lake.store import Lake, Location

_NOT_COPIED = {"lock", "scratch"}
"""They belong to the commands that are running."""

log = logging.getLogger(__name__)


@contextmanager
def opened_to_read(
    location: Location, migrate: upgrades.Migrate, dry_run: bool, needs_room: bool
) -> Iterator[Lake]:
    """Gives the lake itself if it can. `needs_room` is for a command that writes working files."""
    lake = Lake(location)
    is_writable = is_permitted(lake.root)
    pending = _pending_change(lake) if dry_run or not is_writable else None
    if not pending and (is_writable or not needs_room):
        yield Lake.open(location, migrate)
        return
    if is_remote(lake.root):
        raise EgolakeError(
            f"The lake {lake.root} {pending}, and a dry run changes nothing; `egolake status` "
            "brings it up to date."
        )
    if pending:
        log.warning(
            f"The lake {pending}. This command cannot change it, so it reads an updated "
            "temporary copy."
        )
    with temporary_files.temporary_copy_folder() as folder:
        before = _commits(lake.root)
        _copy(Path(lake.root.path), folder, _NOT_COPIED)
        if before != _commits(lake.root):
            raise Busy(lake.root)
        try:
            yield Lake.open(folder, migrate)
        except EgolakeError as error:
            raise EgolakeError(str(error).replace(str(folder), str(lake.root))) from error


def _pending_change(lake: Lake) -> str | None:
    if not upgrades.is_current(lake):
        return "is from an earlier egolake"
    if back := erasure.to_erase_again(lake):
        return f"holds rows of {min(back)}, who has withdrawn"
    return None


def _commits(root: UPath) -> list[list[str]]:
    return [names_in(root / "tables" / name / "_delta_log") for name in names_in(root / "tables")]


def _copy(source: Path, target: Path, leaving_out: set[str]) -> None:
    """`copytree` would copy the permissions too. Parquet files never change, so they are linked."""
    target.mkdir(exist_ok=True)
    for name in set(os.listdir(source)) - leaving_out:
        if name.endswith(".parquet"):
            (target / name).symlink_to(source / name)
        elif (source / name).is_dir():
            _copy(source / name, target / name, set())
        else:
            shutil.copyfile(source / name, target / name)
