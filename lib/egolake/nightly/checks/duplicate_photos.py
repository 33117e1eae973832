"""Keeps another participant's photos out of a folder's results, before `ingest` commits them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake.erasure import remove_rows
from egolake.lake.parquet import DataFile
from egolake.lake.removed_photos import RemovedPhotos
from egolake.nightly.checks import ownership
from egolake.nightly.planning.plan import Plan
from egolake.nightly.running.table_files import FilesByParticipant, TableFiles
from egolake.study.exclusions import exclusion_rows, file_exclusion
from egolake.study.participant import matching_ids

MAX_TEST_SHOTS = 4
"""Up to this many shared photos are treated as test shots, not as a misfiled card."""
SOURCE = "shared"


@dataclass(frozen=True)
class DuplicatePhotoConflict:
    """Photos in a folder that another participant has too, or had before they were removed."""

    owner: str
    photos: pd.Series
    """Paths in the folder, by content id."""
    was_removed: bool = False

    def __str__(self) -> str:
        relation = "of" if self.was_removed else "in common with"
        photos = counted(len(self.photos), "photo")
        return f"it has {photos} {relation} {self.owner}, such as {self.photos.iloc[0]}"


class OwnershipCheck:
    """Decides which participants' new `files` rows may be committed."""

    def __init__(self, table_files: TableFiles, plan: Plan) -> None:
        self._lake, self._table_files = table_files.lake, table_files
        self._inputs, self._receipts = plan.inputs, plan.receipts
        options = plan.inputs.options
        self._allow_new_ids = options.allow_emptied and options.accept_losses
        """Whether photos may move to another id without their hold and labels."""
        self._removed, self._withdrawn = RemovedPhotos(self._lake.root), self._lake.withdrawn()
        known = table_files.of("files").keys() | table_files.of("photos").keys()
        self._newcomers = self._inputs.study.keys() - known
        self.notes: list[str] = []
        self.has_added_exclusions = False
        """If so, `ingest` must be run again."""

    def check_names(self) -> None:
        """Refuses a new folder whose name is nearly that of someone who has withdrawn."""
        for name in sorted(self._newcomers):
            if gone := matching_ids(name, self._withdrawn):
                reason = f"`egolake erase` {name} too, or give someone else another name"
                self._refuse(name, f"the name looks like {gone[0]}, who has withdrawn; {reason}")
        for name in self._inputs.withdrawn_but_present:
            if name not in self._removed:  # Their erasure recorded none of their photos.
                with suppress(EgolakeError):  # The next run tries the folder again.
                    photos = ownership.unread_pictures(self._inputs.photos_root, name, ())
                    if len(photos):
                        self._removed.remember(name, photos.index)

    def refused(self, proposed: FilesByParticipant) -> set[str]:
        """Those whose new rows of `files`, in these data files, must not be committed."""
        current, keys, conflicts = self._table_files.of("files"), {}, {}
        changed = sorted(n for n, own in proposed.items() if set(own) != set(current.get(n, ())))
        for name in changed:
            rows = self._read(proposed[name])
            self._remember_removed(name, current.get(name, []), proposed[name], rows)
            keys[name] = ownership.keys_of(ownership.pictures(rows))
        shared = ownership.shared_with_others(self._lake, current | proposed, keys)
        for name in changed:
            if self._removed or name in shared:
                conflicts[name] = self._conflicts(name, proposed[name], shared.get(name, {}))
        return {n for n, own in conflicts.items() if own and self._resolve(n, own, proposed[n])}

    def _remember_removed(
        self, name: str, old_files: list[DataFile], new_files: list[DataFile], new: pd.DataFrame
    ) -> None:
        """A hold or an exclusion must not be escaped by moving the photos to another folder."""
        if name in self._removed and name in self._removed.recognise(set(new.content_id.dropna())):
            self._removed.forget(name)
        if set(old_files) <= set(new_files):
            return
        old = self._read(old_files)
        was, stays = (set(rows.photo_id[rows.status == "accepted"]) for rows in (old, new))
        self._receipts[name].must_purge_history |= bool(was - stays) or new.empty
        had = ownership.pictures(old, ownership.OWN).index
        gone = had.difference(new.content_id.dropna())
        has_entries = any(name in files for files in self._inputs.manual_entries.files.values())
        if len(gone) > len(had) / 2 and (has_entries or "held" in set(old.status)):
            self._removed.remember(name, gone)

    def _conflicts(
        self, name: str, files: list[DataFile], shared: Mapping[str, set[int]]
    ) -> list[DuplicatePhotoConflict]:
        photos = ownership.pictures(self._read(files))
        found = [
            DuplicatePhotoConflict(owner, photos[content_ids], was_removed=True)
            for owner, content_ids in sorted(self._removed.recognise(photos.index).items())
            if owner in self._withdrawn or name not in (owner, *self._removed.new_ids(owner))
        ]
        found += [
            DuplicatePhotoConflict(other, ownership.with_keys(photos, keys))
            for other, keys in shared.items()
            if name in self._newcomers or other not in self._newcomers
        ]
        return sorted(found, key=lambda conflict: conflict.owner not in self._withdrawn)

    def _resolve(
        self, name: str, conflicts: list[DuplicatePhotoConflict], files: list[DataFile]
    ) -> bool:
        """Returns whether the files must not be committed as they are."""
        first, renamed = conflicts[0], [c for c in conflicts if self._folder_is_gone(c)]
        photos = pd.concat(conflict.photos for conflict in conflicts).drop_duplicates()
        # A video counts once for each sampled frame. Of a renamed folder, all but a few photos may
        # have been excluded under the old name.
        if not renamed and self._read(files).path.isin(photos).sum() <= MAX_TEST_SHOTS:
            rows = [file_exclusion(name, path, [content]) for content, path in photos.items()]
            note = f"Excluded from {name}, since {first}. `egolake exclude --list` shows them."
            if self._exclude(exclusion_rows(rows, SOURCE), note):
                return True
        if self._allow_new_ids and all(
            c.was_removed and c.owner not in self._withdrawn for c in conflicts
        ):
            return sum(self._move_to_new_id(c.owner, name) for c in conflicts) > 0
        if first.owner in self._withdrawn:
            advice = f"{first.owner} has withdrawn, so take those photos out, or `egolake erase` "
            advice += f"{name} too"
        elif first.was_removed or (renamed and name in self._newcomers):
            advice = (
                f"a hold, labels and corrections stay with the id {first.owner}, so give the "
                "folder its old name again to keep them, or pass --allow-emptied --accept-losses "
                f"to analyse the photos afresh as {name}'s, without them"
            )
            for conflict in renamed:
                kept = f"their folder seems renamed to {name}, and their results were kept"
                self._inputs.left_out[conflict.owner] = kept
        else:
            advice = "remove or exclude the copies that are in the wrong folder"
        self._refuse(name, f"{first}; {advice}")
        if name not in self._newcomers:
            self._receipts[name].shares_photos_with = [c.owner for c in conflicts]
            self._lake.receipts.save([self._receipts[name]])
        return True

    def _move_to_new_id(self, old_id: str, new_id: str) -> bool:
        """Returns whether exclusions were copied. The old id keeps all of its entries."""
        rows = self._lake.read("exclusions", old_id)
        ids = [digest(new_id, each) for each in rows.exclusion_id]
        note = f"Copied the exclusions of {old_id} to {new_id}."
        has_copied = self._exclude(rows.assign(participant_id=new_id, exclusion_id=ids), note)
        self._removed.add_new_id(old_id, new_id)
        self.notes.append(f"Any labels and corrections of {old_id} remain under that id.")
        return has_copied

    def _exclude(self, rows: pd.DataFrame, note: str) -> bool:
        if added := self._lake.add("exclusions", rows):
            self.has_added_exclusions = True
            self.notes.append(note)
        return bool(added)

    def _refuse(self, name: str, reason: str) -> None:
        """A new folder leaves no trace, so that it can be renamed or removed freely."""
        self._inputs.left_out[name] = reason
        if name in self._newcomers:
            sources = set(self._lake.read("exclusions", name, ["source"]).source)
            from_file = ["exclusions"] if sources == {"exclusions.csv"} else []
            for table in ("files", "participants", *from_file):
                remove_rows(self._lake.table(table), name)

    def _folder_is_gone(self, conflict: DuplicatePhotoConflict) -> bool:
        listing = self._inputs.listings.get(conflict.owner)
        is_gone = conflict.owner not in self._inputs.study or bool(listing and listing.is_empty)
        return is_gone and not conflict.was_removed

    def _read(self, files: list[DataFile]) -> pd.DataFrame:
        return self._lake.table("files").read(files, [*ownership.COLUMNS, "photo_id"])
