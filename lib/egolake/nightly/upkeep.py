"""What each run does to keep the study's promises, around its steps."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from pyarrow import ArrowInvalid
from pydantic import BaseModel

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake import leftovers
from egolake.lake.contracts import contracts
from egolake.lake.documents import read_json, write_json
from egolake.lake.erasure import finish_erasures, remove_receipts, remove_rows
from egolake.lake.former import FormerPhotos
from egolake.lake.receipts import PENDING, Receipts
from egolake.lake.retention import forget_history, stored_participants
from egolake.lake.store import Lake
from egolake.nightly import owners
from egolake.nightly.inputs import Inputs
from egolake.nightly.summary import count, some
from egolake.study import ingest
from egolake.study.participant import matching_ids

_COLUMNS = [*owners.COLUMNS, "photo_id"]


class _State(BaseModel):
    """upkeep.json, which lets a run finish what a killed one began."""

    before: int | None = None
    """The version of `files` before the ingest that has not been looked over yet."""
    passed: set[str] = set()
    """A stamp of each participant's `files` rows, where those were found to be their own."""
    to_forget: set[str] = set()
    """Those whose earlier versions have rows of photos that are no longer analysed."""


def on_locking(lake: Lake) -> None:
    """Before the run reads anything from the lake."""
    finish_erasures(lake)
    leftovers.clear(lake.root)


@dataclass
class Upkeep:
    lake: Lake
    inputs: Inputs
    receipts: dict[str, Receipts]

    def before_steps(self) -> None:
        lake = self.lake
        if not lake.has_run():
            lake.note_inputs(self.inputs.photos_root, self.inputs.settings)
        self._state = _State(**read_json(lake.root / "upkeep.json") or {})
        self._former = FormerPhotos(lake.root)
        for participant_id in self.inputs.skipped:
            if participant_id not in self._former:  # As after an erasure by an earlier release.
                self._remember_folder(participant_id)
        version = lake.version("files")
        if self._state.before is None or self._state.before > version:
            self._state.before = version
            self._save()

    def after_ingest(self) -> dict[str, str]:
        """Those whose photos must not be analysed, each with the reason."""
        lake, state = self.lake, self._state
        self._withdrawn = lake.withdrawn()
        old, new = lake.readers("files", _COLUMNS, state.before), lake.readers("files", _COLUMNS)
        newcomers = set(self.inputs.study) - set(old) - stored_participants(lake.table("photos"))
        stamps = self._stamps()
        changed = sorted(name for name in old | new if stamps.get(name) not in state.passed)
        state.to_forget |= stored_participants(lake.table("files")) - set(new)
        keys = {}
        for name in changed:
            files = _read(new.get(name))
            self._note_departures(name, _read(old.get(name)), files)
            keys[name] = owners.keys_of(owners.pictures(files))
        stopped = {}
        for name, others in (owners.shared_with_others(lake, keys) if keys else {}).items():
            for other, shared in others.items():
                if name in newcomers or other not in newcomers:
                    photos = owners.among(owners.pictures(new[name]()), shared)
                    stopped[name] = _shared(other, photos)
        for name in newcomers:
            if gone := matching_ids(name, self._withdrawn):
                stopped[name] = (
                    f"the name looks like {gone[0]}, who has withdrawn; `egolake erase` {name} "
                    "too, or give someone else another name"
                )
        for name in new.keys() & changed if self._former else ():
            if reason := self._screen(name, owners.pictures(new[name]())):
                stopped[name] = reason
        for name in stopped.keys() & newcomers:
            self._turn_away(name)
        state.before, state.passed = None, {stamps[name] for name in stamps.keys() - stopped}
        self._save()
        return dict(sorted(stopped.items()))

    def after_steps(self, unfinished: Collection[str] = ()) -> list[str]:
        """Returns notes for the summary."""
        if not (due := self._state.to_forget):
            return []
        forgotten: set[str] = set()
        for table in self.lake.contracts().keys() - {"runs", *self.inputs.entered.files}:
            forgotten |= forget_history(self.lake.table(table), due)
        self._state.to_forget = due.intersection(unfinished)
        self._save()
        note = f"Photos that are no longer analysed left the history of {some(sorted(forgotten))}."
        return [note] if forgotten else []

    def _note_departures(self, name: str, old: pd.DataFrame, new: pd.DataFrame) -> None:
        was, stays = (set(files.photo_id[files.status == "accepted"]) for files in (old, new))
        # Without a record of the last run, what it excluded may still be in the history.
        if was - stays or (not self._state.passed and was and "excluded" in set(new.status)):
            self._state.to_forget.add(name)
        had = owners.pictures(old, owners.OWN).index
        gone = had.difference(new.content_id.dropna())
        if len(gone) > len(had) / 2 and ("held" in set(old.status) or self._has_entries(name)):
            self._former.remember(name, gone)
        elif name in self._former and name in self._former.recognise(set(new.content_id.dropna())):
            self._former.forget(name)

    def _has_entries(self, name: str) -> bool:
        return any(name in holdings for holdings in self.inputs.entered.files.values())

    def _screen(self, name: str, photos: pd.Series) -> str | None:
        found = self._former.recognise(photos.index)
        for owner in sorted(found.keys() - {name}, key=lambda owner: owner not in self._withdrawn):
            theirs = photos[found[owner]]
            has = f"it has {count(len(theirs), 'photo')} of {owner}, such as {theirs.iloc[0]}"
            if owner not in self._withdrawn:
                return (
                    f"{has}, whose hold, exclusions, labels or corrections would be lost; give the "
                    f"folder its old name again, or delete {self._former.path(owner)} to do without"
                )
            self._drop_photos(name, found[owner])
            return (
                f"{has}, and {owner} has withdrawn; take those photos out of the folder, or "
                f"`egolake erase` {name} too"
            )
        return None

    def _drop_photos(self, name: str, content_ids: list[str]) -> None:
        self.receipts[name].record(ingest.STEP.name, None, PENDING)
        self.lake.receipts.save([self.receipts[name]])
        files = self.lake.read("files", name)
        self.lake.replace("files", [name], files[~files.content_id.isin(content_ids)])
        forget_history(self.lake.table("files"), [name])

    def _turn_away(self, name: str) -> None:
        """The folder can then be renamed or removed as if it had never been there."""
        remove_receipts(self.lake, name)
        self.receipts.pop(name, None)
        for table in ("files", "participants"):
            remove_rows(self.lake.table(table), name)

    def _remember_folder(self, name: str) -> None:
        with suppress(EgolakeError):  # A folder that cannot be read is tried again the next night.
            if len(photos := owners.unread_pictures(self.inputs.photos_root, name, ())):
                self._former.remember(name, photos.index)
                self._state.passed = set()
                self._save()

    def _stamps(self) -> dict[str, str]:
        names: dict[str, list[str]] = {}
        for file in self.lake.table("files").files():
            names.setdefault(str(file.participant_id), []).append(file.path.rpartition("/")[2])
        return {participant_id: digest(sorted(own)) for participant_id, own in names.items()}

    def _save(self) -> None:
        write_json(self.lake.root / "upkeep.json", self._state.model_dump(mode="json"))


def _shared(other: str, photos: pd.Series) -> str:
    return (
        f"it has {count(len(photos), 'photo')} in common with {other}, such as {photos.iloc[0]}; "
        "remove or exclude the copies that are in the wrong folder, or give a renamed folder its "
        "old name again"
    )


def _read(reader: Callable[[], pd.DataFrame] | None) -> pd.DataFrame:
    if reader:
        with suppress(FileNotFoundError, ArrowInvalid):  # The run has just mended a lost file.
            return reader()
    return contracts()["files"].arrow.empty_table().to_pandas()
