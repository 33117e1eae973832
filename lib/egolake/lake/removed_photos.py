"""Salted digests of the photos that a participant once had, to recognise them in another folder."""

import hashlib
import secrets
from collections.abc import Collection, Iterable

from pydantic import BaseModel
from upath import UPath

from egolake.core.digest import digest
from egolake.lake.storage import read_documents, write_document


class _Record(BaseModel):
    participant_id: str
    salt: str
    digests: list[str]
    new_ids: list[str] = []
    """The ids under which the user has allowed these photos to be analysed afresh."""


class RemovedPhotos:
    """The lake's `former/` folder: one record for each participant whose photos were removed."""

    def __init__(self, root: UPath) -> None:
        self._folder = root / "former"
        records = map(_Record.model_validate_json, read_documents(self._folder))
        self._records = {record.participant_id: record for record in records}
        self._index()

    def __contains__(self, participant_id: str) -> bool:
        return participant_id in self._records

    def __bool__(self) -> bool:
        return bool(self._records)

    def _path(self, participant_id: str) -> UPath:
        return self._folder / f"{digest(participant_id)}.json"

    def remember(self, participant_id: str, content_ids: Iterable[str]) -> None:
        # All records share one salt, so that a photo is hashed once however many there are.
        salt = next(iter(self._owners), secrets.token_hex(16))
        new = _Record(participant_id=participant_id, salt=salt, digests=[])
        record = self._records.setdefault(participant_id, new)
        record.digests = sorted({*record.digests, *(_salted(c, record.salt) for c in content_ids)})
        write_document(self._path(participant_id), record.model_dump_json())
        self._index()

    def new_ids(self, participant_id: str) -> list[str]:
        return self._records[participant_id].new_ids

    def add_new_id(self, participant_id: str, new_id: str) -> None:
        self._records[participant_id].new_ids.append(new_id)
        self.remember(participant_id, ())

    def forget(self, participant_id: str) -> None:
        self._path(participant_id).unlink()
        del self._records[participant_id]
        self._index()

    def recognise(self, content_ids: Collection[str]) -> dict[str, list[str]]:
        """The content ids that are on record, by the participant who had them."""
        found: dict[str, list[str]] = {}
        for salt, owners in self._owners.items():
            for content_id in content_ids:
                for owner in owners.get(_salted(content_id, salt), ()):
                    found.setdefault(owner, []).append(content_id)
        return found

    def _index(self) -> None:
        self._owners: dict[str, dict[str, tuple[str, ...]]] = {}
        for name, record in self._records.items():
            owners, alone = self._owners.setdefault(record.salt, {}), (name,)
            for each in record.digests:
                owners[each] = owners[each] + alone if each in owners else alone


def _salted(content_id: str, salt: str) -> str:
    return hashlib.blake2b(content_id.encode(), digest_size=8, key=salt.encode()).hexdigest()
