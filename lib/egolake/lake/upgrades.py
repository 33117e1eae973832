"""Brings a lake of an earlier release up to date: first its tables, then each migration in order.

Every part is idempotent, and lake.json records it afterwards, so the next command finishes an
upgrade that was killed.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.contracts import contracts
from egolake.lake.evolution import Difference, difference, evolve
from egolake.lake.failures import ReadOnly, check_writable
from egolake.lake.state import FORMAT_VERSION, State, read_state, update_state
from egolake.lake.storage import documents_in, names_in

if TYPE_CHECKING:
    from egolake.lake.store import Lake

MIGRATIONS = (
    "signals",
    "models",
    "settings-3",
    "receipts-3",
    "scratch-3",
    "upkeep-3",
    "totals-3",
    "company",
    "markers-3",
    "registry-3",
)
"""The keys of the functions in `nightly.migrations`. lake.json has them, so they never change."""

Migrate = Callable[["Lake", str], None]

log = logging.getLogger(__name__)


def upgrade(lake: "Lake", migrate: Migrate | None) -> None:
    """Takes the lock only if there is something to do."""
    if is_current(lake):
        return
    try:
        with lake.lock() as check_lock:
            check_lock()
            _upgrade(lake, migrate, check_lock)
    except ReadOnly:
        raise EgolakeError(
            f"The lake {lake.root} is from an earlier egolake and is read-only to you, so it "
            "cannot be upgraded; have its owner run `egolake status` on it once."
        ) from None


def is_current(lake: "Lake") -> bool:
    state = read_state(lake.root)
    if state.format_version < FORMAT_VERSION or _pending(state):
        return False
    # Opening every table of a large lake takes seconds. A restore from an older backup is
    # noticed by the tables that it lacks, or else the next run repairs it.
    is_whole = set(state.tables) <= set(names_in(lake.root / "tables"))
    return (is_whole and state.columns == _columns_digest()) or not any(
        found.new_columns or (found.is_missing and name not in state.tables)
        for name, found in _differences(lake).items()
    )


def _pending(state: State) -> list[str]:
    return [key for key in MIGRATIONS if key not in state.migrations]


def _upgrade(lake: "Lake", migrate: Migrate | None, check_lock: Callable[[], None]) -> None:
    state = read_state(lake.root)
    if _pending(state) and not migrate:
        raise EgolakeError(
            f"The lake {lake.root} is from an earlier egolake; `egolake status` upgrades it."
        )
    lost = {"labels", "corrections", "exclusions"} - set(names_in(lake.root / "tables"))
    if lost and state.format_version == 1 and lake.has_run():  # It had no list of its tables.
        raise EgolakeError(
            f"The lake has lost {lake.uri(min(lost))}, which no run can make again; restore it, "
            "or make an empty folder of that name to go on without."
        )
    # First, so that the earlier release refuses a lake that is half upgraded.
    withdrawals = max(state.withdrawals, len(documents_in(lake.root / "withdrawals")))
    update_state(lake.root, format_version=FORMAT_VERSION, withdrawals=withdrawals)
    # A lost table stays lost until a run, so that no reader takes it for an empty one.
    differences = _differences(lake)
    lost = {name for name in state.tables if name in differences and differences[name].is_missing}
    _evolve(lake, sorted(differences.keys() - lost), check_lock)
    for key in _pending(state):
        assert migrate
        check_lock()
        migrate(lake, key)
        state.migrations.append(key)
        update_state(lake.root, migrations=state.migrations)
    if state.format_version < FORMAT_VERSION and not lake.is_temporary_copy:
        log.warning(f"Upgraded the lake from format {state.format_version} to {FORMAT_VERSION}.")


def prepare_for_writing(lake: "Lake") -> None:
    """Makes lost tables again, empty, and updates column comments. Readers need neither."""
    check_writable(lake.root)
    differences = _differences(lake)
    for name, found in differences.items():
        if found.conflicts:
            raise lake.table(name).conflict(found.conflicts[0])
    if differences or read_state(lake.root).columns != _columns_digest():
        with lake.lock() as check_lock:
            _evolve(lake, list(differences), check_lock)


def _evolve(lake: "Lake", tables: list[str], check_lock: Callable[[], None]) -> None:
    for name in tables:
        check_lock()
        evolve(lake.table(name))
    made = sorted({*read_state(lake.root).tables, *contracts()})
    update_state(lake.root, tables=made, columns=_columns_digest())


def _columns_digest() -> str:
    return digest({name: list(contract.columns) for name, contract in contracts().items()})


def _differences(lake: "Lake") -> dict[str, Difference]:
    """Opens the tables themselves, which may have been restored from before an upgrade."""
    with ThreadPoolExecutor(8 if is_remote(lake.root) else 1) as pool:
        found = pool.map(difference, map(lake.table, contracts()))
        return {name: d for name, d in zip(contracts(), found, strict=True) if d != Difference()}
