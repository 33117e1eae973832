"""What each run does to keep the study's promises, around its steps."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from pydantic import BaseModel

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake import temporary_files
from egolake.lake.contracts import contracts
from egolake.lake.erasure import finish_erasures, remove_receipts, remove_rows
from egolake.lake.parquet import DamagedFile
from egolake.lake.receipts import PENDING, Receipts
from egolake.lake.removed_photos import RemovedPhotos
from egolake.lake.retention import forget_history, stored_participants
from egolake.lake.storage import read_json, write_json
from egolake.lake.store import Lake
from egolake.nightly.checks import ownership
from egolake.nightly.checks.duplicate_photos import exclude_test_shots, find_conflicts, reasons
from egolake.nightly.planning.inputs import Inputs
from egolake.nightly.summary import SHOWN_FAILURES, some
from egolake.study import ingest
from egolake.study.participant import matching_ids

_COLUMNS = [*ownership.COLUMNS, "photo_id"]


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
    temporary_files.clear(lake.root)


@dataclass
class PrivacyChecks:
    lake: Lake
    inputs: Inputs
    receipts: dict[str, Receipts]
    without_entries: bool = False
    """Whether photos may move to another id and leave their hold and entries behind."""

    def before_steps(self) -> None:
        lake = self.lake
        if not lake.has_run():
            lake.note_inputs(self.inputs.photos_root, self.inputs.settings)
        self._state = _State(**read_json(lake.root / "upkeep.json") or {})
        self._former = RemovedPhotos(lake.root)
        self._notes: list[str] = []
        self._had_exclusions = stored_participants(lake.table("exclusions"))
        for participant_id in self.inputs.skipped:
            if participant_id not in self._former:  # As after an erasure by an earlier release.
                self._remember_folder(participant_id)
        version = lake.version("files")
        if self._state.before is None or self._state.before > version:
            self._state.before = version
            self._save()

    def after_ingest(self, ingest_again: Callable[[], None]) -> dict[str, str]:
        """Those whose photos must not be analysed, each with the reason."""
        lake, state = self.lake, self._state
        withdrawn = lake.withdrawn()
        old, new = lake.readers("files", _COLUMNS, state.before), lake.readers("files", _COLUMNS)
        newcomers = set(self.inputs.study) - set(old) - stored_participants(lake.table("photos"))
        stamps = self._stamps()
        state.to_forget |= stored_participants(lake.table("files")) - set(new)
        keys = {}
        for name in sorted(name for name in old | new if stamps.get(name) not in state.passed):
            files = _read(new.get(name))
            self._note_departures(name, _read(old.get(name)), files)
            keys[name] = ownership.keys_of(ownership.pictures(files))
        conflicts = find_conflicts(lake, self._former, keys, newcomers)
        stopped = {
            name: f"the name looks like {gone[0]}, who has withdrawn; `egolake erase` {name} too, "
            "or give someone else another name"
            for name in newcomers
            if (gone := matching_ids(name, withdrawn))
        }
        # Of a renamed folder, all but a few photos may have been excluded under the old name.
        plain = {
            name: own
            for name, own in conflicts.items()
            if self.inputs.is_in_run(name)
            and not (name in stopped or any(c.has_moved(self.inputs) for c in own))
        }
        if test_shots := exclude_test_shots(lake, plain):
            ingest_again()
            self._notes += list(test_shots.values())[:SHOWN_FAILURES]
            stamps = self._stamps()
            for name in filter(self.inputs.is_in_run, test_shots):
                self._note_departures(
                    name, _read(old.get(name)), lake.read("files", name, _COLUMNS)
                )
                del conflicts[name]
        if self.without_entries:
            former = {
                conflict.owner
                for own in conflicts.values()
                for conflict in own
                if conflict.is_former
            }
            for owner in sorted(former - withdrawn):
                self._let_go(owner)
            conflicts = find_conflicts(
                lake, self._former, {n: keys[n] for n in conflicts}, newcomers
            )
        for name, own in conflicts.items():
            theirs = [conflict for conflict in own if conflict.owner in withdrawn]
            for conflict in theirs:
                self._drop_photos(name, conflict.photos.index)
            conflict = (theirs or own)[0]
            is_renamed = name in newcomers and conflict.has_moved(self.inputs)
            stopped |= reasons(name, conflict, bool(theirs), is_renamed)
        for name in stopped.keys() & newcomers:
            self._turn_away(name)
        state.before, state.passed = None, {stamps[name] for name in stamps.keys() - stopped}
        self._save()
        return dict(sorted(stopped.items()))

    def after_steps(self, unfinished: Collection[str] = ()) -> list[str]:
        """Returns notes for the summary."""
        if not (due := self._state.to_forget):
            return self._notes
        forgotten: set[str] = set()
        for table in self.lake.contracts().keys() - {"runs", *self.inputs.manual_entries.files}:
            forgotten |= forget_history(self.lake.table(table), due)
        self._state.to_forget = due.intersection(unfinished)
        self._save()
        note = f"Photos that are no longer analysed left the history of {some(sorted(forgotten))}."
        return [*self._notes, note] if forgotten else self._notes

    def _note_departures(self, name: str, old: pd.DataFrame, new: pd.DataFrame) -> None:
        was, stays = (set(files.photo_id[files.status == "accepted"]) for files in (old, new))
        # Without a record of the last run, what it excluded may still be in the history.
        if was - stays or (not self._state.passed and was and "excluded" in set(new.status)):
            self._state.to_forget.add(name)
        had = ownership.pictures(old, ownership.OWN).index
        gone = had.difference(new.content_id.dropna())
        if len(gone) > len(had) / 2 and ("held" in set(old.status) or self._has_entries(name)):
            self._former.remember(name, gone)
        elif name in self._former and name in self._former.recognise(set(new.content_id.dropna())):
            self._former.forget(name)

    def _has_entries(self, name: str) -> bool:
        return any(name in holdings for holdings in self.inputs.manual_entries.files.values())

    def _let_go(self, name: str) -> None:
        """Entries left under an id that is gone would outlast the erasure of the new one."""
        if name not in self.inputs.study:
            tables = list(self.inputs.manual_entries.files)
            for table in tables:
                remove_rows(self.lake.table(table), name)
            self.inputs.manual_entries.pin(self.lake, tables)
            self._notes.append(f"Deleted the labels, corrections and exclusions of {name}.")
        self._former.forget(name)

    def _drop_photos(self, name: str, content_ids: pd.Index) -> None:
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
        if name not in self._had_exclusions:  # Then this run took them from exclusions.csv.
            remove_rows(self.lake.table("exclusions"), name)

    def _remember_folder(self, name: str) -> None:
        with suppress(EgolakeError):  # A folder that cannot be read is tried again the next night.
            if len(photos := ownership.unread_pictures(self.inputs.photos_root, name, ())):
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


def _read(reader: Callable[[], pd.DataFrame] | None) -> pd.DataFrame:
    if reader:
        with suppress(FileNotFoundError, DamagedFile):  # The run has just mended a lost file.
            return reader()
    return contracts()["files"].arrow.empty_table().to_pandas()
