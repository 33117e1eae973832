"""What each step has done for a participant. One JSON file each, so planning needs no Spark."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from pydantic import BaseModel
from upath import UPath

from egolake.core.digest import digest
from egolake.lake.documents import read_documents, write_document

PENDING = "pending"
WHOLE = "all"


class DayOutline(BaseModel):
    digest: str
    photos: int


class Receipts(BaseModel):
    participant_id: str
    steps: dict[str, dict[str, str]] = {}
    """Fingerprint, or PENDING, by step and then by day or WHOLE."""
    days: dict[date, DayOutline] = {}
    """The accepted photos, as ingest last found them."""
    statuses: dict[str, int] = {}
    """How many files have each status."""
    cameras: list[str] = []

    def done(self, step: str) -> dict[date | None, str]:
        return {
            None if key == WHOLE else date.fromisoformat(key): fingerprint
            for key, fingerprint in self.steps.get(step, {}).items()
        }

    def record(self, step: str, day: date | None, fingerprint: str | None) -> None:
        """None records that the unit no longer exists."""
        units, key = self.steps.setdefault(step, {}), str(day or WHOLE)
        if fingerprint is None:
            units.pop(key, None)
        else:
            units[key] = fingerprint


class ReceiptBook:
    def __init__(self, folder: UPath) -> None:
        self.folder = folder

    def load(self) -> dict[str, Receipts]:
        found = map(Receipts.model_validate_json, read_documents(self.folder))
        return {receipts.participant_id: receipts for receipts in found}

    def save(self, changed: Iterable[Receipts]) -> None:
        def write(receipts: Receipts) -> None:
            write_document(self.path(receipts.participant_id), receipts.model_dump_json())

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, changed))

    def path(self, participant_id: str) -> UPath:
        return self.folder / f"{digest(participant_id)}.json"
