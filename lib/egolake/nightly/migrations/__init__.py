"""Opening a lake that an earlier release may have made.

A migration does what the contracts cannot, and may use any subject's code. So the migrations are
here, above the subjects, and are handed down to `lake.upgrades`, which lists their keys in order.
"""

from contextlib import AbstractContextManager

from egolake.lake.state import FORMAT_VERSION
from egolake.lake.storage import read_json
from egolake.lake.store import Lake, Location
from egolake.lake.temporary_copy import opened_to_read


def open_lake(location: Location) -> Lake:
    """Upgrades the lake in place if it needs that."""
    return Lake.open(location, migrate)


def open_to_read(
    location: Location, dry_run: bool = False, needs_room: bool = False
) -> AbstractContextManager[Lake]:
    """Reads an upgraded temporary copy if the lake itself must not be changed."""
    return opened_to_read(location, migrate, dry_run, needs_room)


def awaits_first_run(lake: Lake) -> bool:
    """Whether an earlier release made its results, so that newer tables are still empty."""
    inputs = read_json(lake.root / "inputs.json") or {"format_version": FORMAT_VERSION}
    return inputs.get("format_version", 1) < FORMAT_VERSION


def migrate(lake: Lake, key: str) -> None:
    # Imported late: they load every step, which a command on a current lake need not wait for.
    from egolake.nightly.migrations import format_2, format_3

    (format_2.MIGRATIONS | format_3.MIGRATIONS)[key](lake)
