"""A lake: its tables, and the small files that say what state it is in."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, date, datetime
from functools import partial
from typing import Any, TypeVar

import pandas as pd
from pydantic import ValidationError
from upath import UPath

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.core.settings import Sections, explain
from egolake.lake.contracts import contracts
from egolake.lake.documents import read_documents, write_document
from egolake.lake.lock import locked
from egolake.lake.parquet import read_files
from egolake.lake.receipts import ReceiptBook
from egolake.lake.tables import Table

FORMAT_VERSION = 1

Whole = TypeVar("Whole", bound=Sections)
Location = str | os.PathLike[str] | UPath


class Lake:
    def __init__(self, location: Location) -> None:
        self.root = locate(location)
        if odd := re.search(r"[\[\]{}^|*?\\]|%[0-9A-Fa-f]{2}", self.root.path):
            raise EgolakeError(f"Delta cannot keep tables under a path with {odd[0]} in it.")
        self.receipts = ReceiptBook(self.root / "receipts")

    @classmethod
    def open(cls, location: Location) -> "Lake":
        lake = cls(location)
        if not lake.exists():
            raise EgolakeError(f"There is no lake at {lake.root}; `egolake run` makes one.")
        if (found := lake._document("lake")["format_version"]) > FORMAT_VERSION:
            raise EgolakeError(
                f"The lake {lake.root} has format {found}, and this egolake reads formats up to "
                f"{FORMAT_VERSION}; upgrade egolake."
            )
        return lake

    @classmethod
    def create(cls, location: Location) -> "Lake":
        """Opens the lake, first making it or any table that it lacks."""
        lake = cls(location)
        if not lake.exists():
            lake._claim_folder()
        lake = cls.open(location)
        for name in contracts():
            lake.table(name).create()
        return lake

    def _claim_folder(self) -> None:
        if self.root.exists() and (
            self.root.is_file()
            or any(path.name not in ("lake.draft", "mlflow") for path in self.root.iterdir())
        ):
            raise EgolakeError(f"{self.root} is not a lake; name a new or empty folder.")
        if not is_remote(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            os.chmod(self.root.path, 0o700)
        self._write("lake", {"format_version": FORMAT_VERSION})

    def exists(self) -> bool:
        return (self.root / "lake.json").is_file()

    def lock(self) -> AbstractContextManager[Callable[[], None]]:
        return locked(self.root)

    def table(self, name: str) -> Table:
        return Table(self.root / "tables" / name, contracts()[name])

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
        files = self.table(table).files(version)
        if participant_id is not None:
            files = [file for file in files if file.participant_id == participant_id]
        return read_files(self.root, table, files, columns, day)

    def readers(
        self, table: str, columns: Sequence[str] | None = None, version: int | None = None
    ) -> dict[str, Callable[[], pd.DataFrame]]:
        """A reader for each participant who has rows, for a table too large to read at once."""
        files = defaultdict(list)
        for file in self.table(table).files(version):
            files[str(file.participant_id)].append(file)
        return {
            participant_id: partial(read_files, self.root, table, own, columns)
            for participant_id, own in files.items()
        }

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
            self.table(table).append(contract.conform(new))
        return len(new)

    def replace(self, table: str, participant_ids: Collection[str], rows: pd.DataFrame) -> None:
        """After this the participants have exactly these rows."""
        if participant_ids:
            units = [(participant_id, None) for participant_id in participant_ids]
            self.table(table).replace(units, contracts()[table].conform(rows))

    def update(self, table: str, column: str, values: Sequence[str], rows: pd.DataFrame) -> None:
        """Each row takes the place of its participant's row that has that value in the column."""
        self.table(table).update(column, values, contracts()[table].conform(rows))

    def remove(self, table: str, participant_id: str, column: str, values: Collection[str]) -> None:
        """Deletes the participant's rows that have one of these values."""
        if values:
            self.table(table).delete({"participant_id": [participant_id], column: values})

    def scratch(self, name: str) -> UPath:
        """A folder for working copies of personal data. Erasure empties it."""
        folder = self.root / "scratch" / name
        if not is_remote(folder):
            folder.mkdir(parents=True, exist_ok=True)
        return folder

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
            return kind.model_validate(self._document("inputs").get("settings", {}))
        except ValidationError as error:
            raise EgolakeError(
                f"The last run's settings no longer hold, so pass --config: {explain(error, kind)}"
            ) from None

    def extractors(self) -> dict[str, str]:
        """The models that made the lake's signals, by role."""
        return self._document("inputs").get("extractors", {})

    def note_inputs(self, photos_root: str, settings: Sections) -> None:
        inputs = {
            "photos_root": photos_root,
            "settings": settings.model_dump(mode="json"),
            "extractors": settings.extractors(),
        }
        self._write("inputs", inputs)

    def is_half_updated(self) -> bool:
        """Whether a run or an erasure has changed some tables and not yet the rest."""
        return (self.root / "updating.json").exists()

    def mark_half_updated(self, half_updated: bool) -> None:
        if half_updated:
            self._write("updating", {})
        else:
            (self.root / "updating.json").unlink(missing_ok=True)

    def withdrawn(self) -> set[str]:
        return {
            json.loads(text)["participant_id"] for text in read_documents(self.root / "withdrawals")
        }

    def note_withdrawal(self, participant_id: str) -> None:
        name = f"withdrawals/{digest(participant_id)}"
        if not self._document(name):
            self._write(name, {"participant_id": participant_id, "recorded_at": _now()})

    def note_output(self, kind: str, folder: Location) -> None:
        """Remembers a report or an export, so that an erasure's receipt can name it."""
        output = {"kind": kind, "folder": str(locate(folder)), "written_at": _now()}
        self._write(f"outputs/{digest(output['folder'])}", output)

    def outputs(self) -> list[dict[str, str]]:
        return [json.loads(text) for text in read_documents(self.root / "outputs")]

    def _document(self, name: str) -> dict[str, Any]:
        path = self.root / f"{name}.json"
        return json.loads(path.read_text("utf-8")) if path.exists() else {}

    def _write(self, name: str, document: dict[str, Any]) -> None:
        write_document(self.root / f"{name}.json", json.dumps(document, indent=2))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
