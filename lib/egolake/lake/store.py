"""A lake: its tables, and the small files that say what state it is in."""

import json
import logging
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ValidationError
from upath import UPath

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.core.settings import Kind, Sections, explain
from egolake.lake import erasure, temporary_files, upgrades
from egolake.lake.contracts import Contract, contract_from, contracts
from egolake.lake.failures import DiskFull, ReadOnly, check_writable
from egolake.lake.lock import Busy, locked
from egolake.lake.parquet import by_participant
from egolake.lake.permissions import make_lake_folder
from egolake.lake.receipts import ReceiptStore
from egolake.lake.retention import stored_participants
from egolake.lake.row_digests import row_hashes
from egolake.lake.state import FORMAT_VERSION, State, is_lake, read_state, update_state, write_state
from egolake.lake.storage import documents_in, names_in, read_documents, read_json, write_json
from egolake.lake.tables import Table

log = logging.getLogger(__name__)

Whole = TypeVar("Whole", bound=Sections)
Location = str | os.PathLike[str] | UPath


class Lake:
    """A folder or bucket of Delta tables, with the files that record its state."""

    def __init__(self, location: Location) -> None:
        self.root = locate(location)
        if odd := re.search(r"[\[\]{}^|*?\\]|%[0-9A-Fa-f]{2}", self.root.path):
            raise EgolakeError(f"Delta cannot keep tables under a path with {odd[0]} in it.")
        self.receipts = ReceiptStore(self.root / "receipts")
        self.is_temporary_copy = temporary_files.is_temporary_copy(self.root)

    @classmethod
    def open(cls, location: Location, migrate: upgrades.Migrate | None = None) -> "Lake":
        """Upgrades it, finishes its erasures and clears what killed commands have left.

        A lake of an earlier format needs `migrate`, which `nightly.migrations.open_lake` passes.
        """
        lake = cls(location)
        upgrades.upgrade(lake, migrate)
        erasure.repeat_erasures(lake)
        with suppress(PermissionError):
            temporary_files.clear(lake.root)
        return lake

    @classmethod
    def create(cls, location: Location) -> "Lake":
        """Opens the lake, first making it or any table that it lacks."""
        lake = cls(location)
        if not lake.exists():
            lake._make_folder()
        lake = cls.open(location)
        upgrades.prepare_for_writing(lake)
        return lake

    def _make_folder(self) -> None:
        names = set(names_in(self.root))
        if self.root.is_file() or names - {"lake.draft", "mlflow"}:
            raise EgolakeError(f"{self.root} is not a lake; name a new or empty folder.")
        if not is_remote(self.root):
            make_lake_folder(self.root)
        migrations = list(upgrades.MIGRATIONS)
        write_state(self.root, State(format_version=FORMAT_VERSION, migrations=migrations))

    def exists(self) -> bool:
        return is_lake(self.root)

    def lock(self) -> AbstractContextManager[Callable[[], None]]:
        return locked(self.root)

    @contextmanager
    def consistent_read(self) -> Iterator[None]:
        """Keeps tables from changing while they are read. Without a lock, a change raises Busy."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self.lock())
                before = None
            except ReadOnly:
                before = self._versions()
            yield
            if before and before != self._versions():
                raise Busy(self.root)

    def _versions(self) -> list[int]:
        return [self.version(name) for name in self.contracts()]

    def working_folder(self, name: str) -> AbstractContextManager[UPath]:
        """A temporary folder for personal data, for a command that does not hold the lock."""
        return temporary_files.working_folder(self.root, name)

    def draft(self, folder: Path) -> AbstractContextManager[Path]:
        """A hidden folder beside this one, to fill and then rename."""
        return temporary_files.draft(self.root, folder)

    def contracts(self) -> dict[str, Contract]:
        """The contracts of egolake's tables and of the study's own."""
        own = {
            name.removesuffix(".yaml"): (self.root / "schemas" / name).read_text("utf-8")
            for name in names_in(self.root / "schemas")
            if name.endswith(".yaml")
        }
        return {name: contract_from(name, text) for name, text in own.items()} | contracts()

    def table(self, name: str) -> Table:
        return Table(self.root / "tables" / name, contracts().get(name) or self.contracts()[name])

    def uri(self, table: str) -> str:
        return str(self.table(table).folder)

    def version(self, table: str) -> int:
        return self.table(table).version()

    def read(
        self,
        table: str,
        participant_id: str | None = None,
        columns: Sequence[str] | None = None,
        day: date | None = None,
        version: int | None = None,
    ) -> pd.DataFrame:
        """Rows in key order."""
        stored = self.table(table)

        def attempt() -> pd.DataFrame:
            return stored.read(
                stored.files(version, participant_id), columns, [day] if day else None
            )

        try:
            return attempt()
        except FileNotFoundError:  # Maintenance has just merged the files that were listed.
            return attempt()

    def read_intact(self, table: str) -> pd.DataFrame:
        """Like `read`, but leaves out the rows of lost files instead of failing."""
        stored = self.table(table)
        return stored.read(stored.intact_files())

    def readers(
        self, table: str, columns: Sequence[str] | None = None, version: int | None = None
    ) -> dict[str, Callable[[], pd.DataFrame]]:
        """A reader for each participant who has rows, for a table too large to read at once."""
        stored = self.table(table)
        files = by_participant(stored.files(version))
        return {name: partial(stored.read, own, columns) for name, own in files.items()}

    def participants(self) -> list[str]:
        return sorted(
            {f.participant_id for f in self.table("participants").files() if f.participant_id}
        )

    def add(self, table: str, rows: pd.DataFrame) -> int:
        """Appends the rows whose keys are new, and returns their number."""
        if rows.empty:
            return 0
        contract = contracts()[table]
        key = list(contract.key)
        if gone := self.withdrawn() & set(rows.get("participant_id", ())):
            raise EgolakeError(f"Participant {min(gone)} has withdrawn, so nothing was stored.")
        known = set(self.read(table, columns=key).itertuples(index=False, name=None))
        rows = rows.drop_duplicates(key)
        new = rows[[row not in known for row in rows[key].itertuples(index=False, name=None)]]
        if len(new):
            self._writable(table).append(contract.conform(new))
        return len(new)

    def replace(self, table: str, participant_ids: Collection[str], rows: pd.DataFrame) -> None:
        """After this the participants have exactly these rows."""
        if participant_ids:
            self._writable(table).replace(participant_ids, contracts()[table].conform(rows))

    def update(self, table: str, old: pd.DataFrame, new: pd.DataFrame) -> bool:
        """Puts the `new` rows in the place of the `old`, and returns whether any differed."""
        contract = contracts()[table]
        before, after = (
            contract.conform(r.drop_duplicates(list(contract.key))) for r in (old, new)
        )
        hashes = row_hashes(before), row_hashes(after)
        removed, added = before.filter(~np.isin(*hashes)), after.filter(~np.isin(*hashes[::-1]))

        def exchange(stored: pa.Table) -> pa.Table:
            keys, old_keys, new_keys = (
                row_hashes(rows.select(contract.key)) for rows in (stored, removed, added)
            )
            is_untouched = ~np.isin(keys, old_keys) & ~np.isin(keys, new_keys)
            # A row that a coder has deleted meanwhile stays deleted.
            is_wanted = np.isin(new_keys, keys) | ~np.isin(new_keys, old_keys)
            return pa.concat_tables([stored.filter(is_untouched), added.filter(is_wanted)])

        owners = {name for rows in (removed, added) for name in rows["participant_id"].to_pylist()}
        if owners:
            self._writable(table).rewrite(owners, exchange, is_entry=False)
        return bool(owners)

    def remove(self, table: str, participant_id: str, column: str, values: Collection[str]) -> None:
        """Deletes the participant's rows that have one of these values."""
        if values:
            stays = ~pc.field(column).isin(list(values))
            stored = self._writable(table)
            stored.rewrite([participant_id], lambda rows: rows.filter(stays), is_entry=True)

    def _writable(self, name: str) -> Table:
        # A run stops at a higher limit than this, so that it can still record why it stopped.
        check_writable(self.root, room_bytes=2**17)
        return self.table(name)

    def has_run(self) -> bool:
        return bool(self._document("inputs"))

    @property
    def photos_root(self) -> str:
        """The photo folder of the last run."""
        if not self.has_run():
            raise EgolakeError(f"The lake {self.root} has no photos yet; `egolake run` adds them.")
        return self._document("inputs")["photos_root"]

    def last_settings(self, kind: type[Whole]) -> Whole:
        """The settings of the last run, or the defaults before the first."""
        try:
            return kind.model_validate(self._stored_settings())
        except ValidationError as error:
            raise EgolakeError(
                f"The last run's settings are not valid, so pass --config: {explain(error, kind)}"
            ) from None

    def last_section(self, name: str, kind: type[Kind]) -> Kind:
        """One section of the last run's settings.

        The other sections are not validated, since they can name files that this machine lacks.
        """
        try:
            return kind.model_validate(self._stored_settings().get(name, {}))
        except ValidationError as error:
            raise EgolakeError(
                f"The last run's {name} settings are not valid, so run again with --config: "
                f"{error.errors()[0]['msg']}"
            ) from None

    def _stored_settings(self) -> dict[str, Any]:
        if not self.has_run() and stored_participants(self.table("files")):
            raise EgolakeError(
                f"{self.root}/inputs.json, with the last run's settings, is lost; restore it from "
                "a backup, or pass --config."
            )
        return self._document("inputs").get("settings", {})

    def extractors(self) -> dict[str, str]:
        """The models that made the lake's signals, by role."""
        return self._document("inputs").get("extractors", {})

    def record_inputs(self, photos_root: str, settings: Sections) -> None:
        inputs = {
            "format_version": FORMAT_VERSION,
            "photos_root": photos_root,
            "settings": settings.model_dump(mode="json"),
            "extractors": settings.extractors(),
        }
        self._write("inputs", inputs)

    def is_half_updated(self) -> bool:
        """Whether a run has changed some tables and not yet the rest."""
        return read_json(self.root / "updating.json") is not None

    def mark_half_updated(self, half_updated: bool) -> None:
        if half_updated:
            self._write("updating", {})
        else:
            (self.root / "updating.json").unlink(missing_ok=True)

    def withdrawn(self) -> set[str]:
        # Read first, since a withdrawal is counted after it is written.
        recorded = read_state(self.root).withdrawals
        documents = read_documents(self.root / "withdrawals")
        if len(documents) < recorded:
            raise EgolakeError(
                f"{self.root}/withdrawals has lost the record of someone who withdrew; restore "
                "it from a backup."
            )
        return {json.loads(text)["participant_id"] for text in documents}

    def record_withdrawal(self, participant_id: str) -> None:
        """The caller holds the lock."""
        name = f"withdrawals/{digest(participant_id)}"
        if not self._document(name):
            self._write(name, {"participant_id": participant_id, "recorded_at": _now()})
        recorded = len(documents_in(self.root / "withdrawals"))
        update_state(self.root, withdrawals=max(recorded, read_state(self.root).withdrawals))

    def record_output(self, kind: str, folder: Location) -> None:
        """Remembers a report or an export, so that an erasure's receipt can name it."""
        output = {"kind": kind, "folder": str(locate(folder)), "written_at": _now()}
        if not self.is_temporary_copy:
            with suppress(ReadOnly, DiskFull, PermissionError):
                check_writable(self.root)
                self._write(f"outputs/{digest(output['folder'])}", output)
                return
        log.warning(f"The lake cannot be written, so no erasure's receipt will name this {kind}.")

    def outputs(self) -> list[dict[str, str]]:
        return [json.loads(text) for text in read_documents(self.root / "outputs")]

    def _document(self, name: str) -> dict[str, Any]:
        return read_json(self.root / f"{name}.json") or {}

    def _write(self, name: str, document: dict[str, Any]) -> None:
        write_json(self.root / f"{name}.json", document)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
