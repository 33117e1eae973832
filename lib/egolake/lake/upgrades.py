"""Brings a lake of an earlier release up to date: first its tables, then each migration in order.

Every part is idempotent, and lake.json records it afterwards, so the next command finishes an
upgrade that was killed.
"""

import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from pydantic import BaseModel

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote
from egolake.lake.contracts import contracts
from egolake.lake.evolution import Difference, difference, evolve
from egolake.lake.failures import ReadOnly, check_writable
from egolake.lake.storage import documents_in, names_in, read_json, write_json

if TYPE_CHECKING:
    from egolake.lake.store import Lake

FORMAT_VERSION = 3

MIGRATIONS = (
    "signals",
    "models",
    "settings-3",
    "receipts-3",
    "scratch-3",
    "upkeep-3",
    "totals-3",
    "company",
)
"""The keys of the functions in `nightly.migrations`. lake.json has them, so they never change."""

Migrate = Callable[["Lake", str], None]

log = logging.getLogger(__name__)


class State(BaseModel):
    """The content of lake.json."""

    format_version: int
    tables: list[str] = []
    """Every table that was made, so that a lost table is not mistaken for a new one."""
    columns: str = ""
    """A digest of the contracts' columns when the tables were last updated."""
    migrations: list[str] = []
    withdrawals: int = 0
    """How many there have been, so that a lost record is noticed."""


def start(lake: "Lake") -> None:
    _save(lake, State(format_version=FORMAT_VERSION, migrations=list(MIGRATIONS)))


def count_withdrawals(lake: "Lake") -> None:
    _save(lake, read_state(lake))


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
    state = read_state(lake)
    if state.format_version < FORMAT_VERSION or _pending(state):
        return False
    # Opening every table of a large lake takes seconds. A restore from an older backup is
    # noticed by the tables that it lacks, or else the next run repairs it.
    is_whole = set(state.tables) <= set(names_in(lake.root / "tables"))
    return (is_whole and state.columns == _columns(lake)) or not any(
        found.new_columns or (found.is_missing and name not in state.tables)
        for name, found in _differences(lake).items()
    )


def _pending(state: State) -> list[str]:
    return [key for key in MIGRATIONS if key not in state.migrations]


def _upgrade(lake: "Lake", migrate: Migrate | None, check_lock: Callable[[], None]) -> None:
    state = read_state(lake)
    if _pending(state) and not migrate:
        raise EgolakeError(
            f"The lake {lake.root} is from an earlier egolake; `egolake status` upgrades it."
        )
    was, state.format_version = state.format_version, FORMAT_VERSION
    if was == 1 and lake.has_run():  # It had no list of its tables.
        for name in {"labels", "corrections", "exclusions"} - set(names_in(lake.root / "tables")):
            raise EgolakeError(
                f"The lake has lost {lake.uri(name)}, which no run can make again; restore it, or "
                "make an empty folder of that name to go on without."
            )
    # First, so that the earlier release refuses a lake that is half upgraded.
    _save(lake, state)
    for name, found in _differences(lake).items():
        if not (found.is_missing and name in state.tables):
            check_lock()
            evolve(lake.table(name))
    _note_tables(lake, state)
    for key in _pending(state):
        assert migrate
        check_lock()
        migrate(lake, key)
        state.migrations.append(key)
        _save(lake, state)
    if was < FORMAT_VERSION and not lake.is_temporary_copy:
        log.warning(f"Upgraded the lake from format {was} to {FORMAT_VERSION}.")


def prepare_for_writing(lake: "Lake") -> None:
    """Makes lost tables again, empty, and updates column comments. Readers need neither."""
    check_writable(lake.root)
    differences = _differences(lake)
    for name, found in differences.items():
        if found.conflicts:
            raise EgolakeError(
                f"The table {lake.uri(name)} cannot be written: {found.conflicts[0]}. Restore it, "
                "or use the egolake that changed it."
            )
    if differences or read_state(lake).columns != _columns(lake):
        with lake.lock() as check_lock:
            for name in differences:
                check_lock()
                evolve(lake.table(name))
            _note_tables(lake, read_state(lake))


def forget_tables(lake: "Lake", names: Collection[str]) -> None:
    """For tables that were dropped on purpose. The caller holds the lock."""
    state = read_state(lake)
    state.tables = [name for name in state.tables if name not in names]
    _save(lake, state)


def _note_tables(lake: "Lake", state: State) -> None:
    state.tables, state.columns = sorted({*state.tables, *contracts()}), _columns(lake)
    _save(lake, state)


def _columns(lake: "Lake") -> str:
    return digest({name: list(contract.columns) for name, contract in contracts().items()})


def _differences(lake: "Lake") -> dict[str, Difference]:
    """Opens the tables themselves, which may have been restored from before an upgrade."""
    with ThreadPoolExecutor(8 if is_remote(lake.root) else 1) as pool:
        found = pool.map(difference, map(lake.table, contracts()))
        return {name: d for name, d in zip(contracts(), found, strict=True) if d != Difference()}


def read_state(lake: "Lake") -> State:
    if (document := read_json(lake.root / "lake.json")) is None:
        lake.exists()  # Raises if only the file is lost.
        raise EgolakeError(f"There is no lake at {lake.root}; `egolake run` makes one.")
    if (found := document["format_version"]) > FORMAT_VERSION:
        raise EgolakeError(
            f"The lake {lake.root} has format {found}, and this egolake reads formats up to "
            f"{FORMAT_VERSION}; upgrade egolake."
        )
    return State(**document)


def _save(lake: "Lake", state: State) -> None:
    state.withdrawals = max(state.withdrawals, len(documents_in(lake.root / "withdrawals")))
    write_json(lake.root / "lake.json", state.model_dump())
