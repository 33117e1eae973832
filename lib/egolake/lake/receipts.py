"""What each step has done for a participant. One JSON file each, so planning needs no Spark."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime

from pydantic import BaseModel, Field, ValidationError
from upath import UPath

from egolake.core.digest import digest
from egolake.lake.row_digests import WHOLE, Digests
from egolake.lake.storage import read_documents, write_document

PENDING = "pending"
LAST_CORRECTION = "last_correction"
"""The key in `Receipts.inputs` for the time at which the newest applied correction was entered."""


class DaySummary(BaseModel):
    """One day's accepted photos: a digest of their rows in `files`, their number and their span."""

    digest: str
    photos: int
    span: tuple[datetime, datetime] | None = None
    """The times of its first and last photo."""


class FilesSummary(BaseModel):
    """What the driver must know of a participant's `files` rows, so that it need not read them."""

    days: dict[date, DaySummary] = {}
    statuses: dict[str, int] = {}
    """How many files have each status."""
    cameras: list[str] = []
    turned: int = 0
    """How many photos were turned upright by the faces on their card."""
    undecided: list[str] = []
    """The cards on which nothing shows which way is up."""
    warnings: list[str] = []
    """Sentences about photos whose times should be checked."""


class Receipts(FilesSummary, serialize_by_alias=True):
    """What the nightly job has done for one participant, and from which inputs."""

    participant_id: str
    steps: dict[str, dict[str, str]] = {}
    """Fingerprint, or PENDING, by step and then by day or WHOLE."""
    rows: dict[str, Digests] = {}
    """By table, the rows that are known to be as their step made them."""
    file_digests: dict[str, str] = Field(default={}, alias="seals")
    """By table, a digest of the names and sizes of the files that held those rows. Stored
    receipts call it `seals`."""
    anchored: str = ""
    """A digest of their photos and labels when the labels were last moved with the photos."""
    must_purge_history: bool = False
    """Whether earlier versions of the tables still hold photos that are no longer analysed."""
    shares_photos_with: list[str] = []
    """The participants whose photos were in this folder, if that stopped its last run."""
    inputs: dict[str, str | int | None] = {}
    """Digests of the study's files and of each table of manual entries, as they were in the last
    run that finished this participant. It also holds LAST_CORRECTION."""

    def record_files(self, summary: FilesSummary) -> None:
        for name, value in summary:
            setattr(self, name, value)

    def done(self, step: str) -> dict[date | None, str]:
        return {
            None if key == WHOLE else date.fromisoformat(key): fingerprint
            for key, fingerprint in self.steps.get(step, {}).items()
        }

    def is_pending(self, step: str, day: date | None) -> bool:
        return self.steps.get(step, {}).get(str(day or WHOLE)) == PENDING

    def record(self, step: str, day: date | None, fingerprint: str | None) -> None:
        """None records that the unit no longer exists."""
        units, key = self.steps.setdefault(step, {}), str(day or WHOLE)
        if fingerprint is None:
            units.pop(key, None)
        else:
            units[key] = fingerprint

    def digests(self, table: str, day: date | None) -> Digests:
        """Of a day's rows, or of all."""
        known = self.rows.get(table, {})
        if day is None:
            return dict(known)
        return {key: known[key] for key in [str(day)] if key in known}

    def record_rows(self, table: str, day: date | None, digests: Digests) -> None:
        known = self.rows.setdefault(table, {})
        for key in self.digests(table, day):
            del known[key]
        known |= digests


class ReceiptStore:
    """The lake's `receipts/` folder, with one file for each participant."""

    def __init__(self, folder: UPath) -> None:
        self.folder = folder

    def load(self) -> dict[str, Receipts]:
        """A damaged file counts as lost, since the tables can give it again."""
        found = []
        for text in read_documents(self.folder):
            with suppress(ValidationError):
                found.append(Receipts.model_validate_json(text))
        return {receipts.participant_id: receipts for receipts in found}

    def of(self, participant_id: str) -> Receipts:
        """One participant's. They are empty if their file is lost or damaged."""
        with suppress(FileNotFoundError, ValidationError):
            return Receipts.model_validate_json(self.path(participant_id).read_bytes())
        return Receipts(participant_id=participant_id)

    def save(self, changed: Iterable[Receipts]) -> None:
        def write(receipts: Receipts) -> None:
            write_document(self.path(receipts.participant_id), receipts.model_dump_json())

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, changed))

    def path(self, participant_id: str) -> UPath:
        return self.folder / f"{digest(participant_id)}.json"
