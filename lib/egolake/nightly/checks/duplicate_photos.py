"""Photos in a participant's folder that are, or were, someone else's too."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.lake.removed_photos import RemovedPhotos
from egolake.lake.store import Lake
from egolake.nightly.checks import ownership
from egolake.nightly.planning.inputs import Inputs
from egolake.nightly.summary import count
from egolake.study.exclusions import exclusion_rows, file_exclusion

MAX_TEST_SHOTS = 4
"""So few pictures are a test card or a covered lens sooner than a card in the wrong folder."""
SOURCE = "shared"


@dataclass(frozen=True)
class DuplicatePhotoConflict:
    owner: str
    photos: pd.Series
    """Paths in the folder, by content id."""
    is_former: bool = False

    def has_moved(self, inputs: Inputs) -> bool:
        """Whether the lake still has the photos under an id whose folder is gone."""
        listing = inputs.listings.get(self.owner)
        is_gone = self.owner not in inputs.study or bool(listing and listing.is_empty)
        return is_gone and not self.is_former

    def __str__(self) -> str:
        relation = "of" if self.is_former else "in common with"
        photos = count(len(self.photos), "photo")
        return f"it has {photos} {relation} {self.owner}, such as {self.photos.iloc[0]}"


def find_conflicts(
    lake: Lake, former: RemovedPhotos, keys: Mapping[str, np.ndarray], newcomers: Collection[str]
) -> dict[str, list[DuplicatePhotoConflict]]:
    """On the folders whose `keys` are given. A newcomer has no claim on an earlier participant."""
    shared = ownership.shared_with_others(lake, keys) if keys else {}
    readers, found = lake.readers("files", ownership.COLUMNS), {}
    for name in readers.keys() & (keys if former else shared):
        photos = ownership.pictures(readers[name]())
        conflicts = [
            DuplicatePhotoConflict(owner, photos[content_ids], is_former=True)
            for owner, content_ids in sorted(former.recognise(photos.index).items())
            if owner != name
        ]
        conflicts += [
            DuplicatePhotoConflict(other, ownership.among(photos, in_common))
            for other, in_common in shared.get(name, {}).items()
            if name in newcomers or other not in newcomers
        ]
        if conflicts:
            found[name] = conflicts
    return found


def exclude_test_shots(
    lake: Lake, conflicts: Mapping[str, list[DuplicatePhotoConflict]]
) -> dict[str, str]:
    """Where a folder has only a few such pictures. Returns a note for each of those folders."""
    rows, notes = [], {}
    for name, own in sorted(conflicts.items()):
        photos = pd.concat(conflict.photos for conflict in own).drop_duplicates()
        # A video is as many pictures as it has sampled frames.
        if lake.read("files", name, ["path"]).path.isin(photos).sum() <= MAX_TEST_SHOTS:
            rows += [file_exclusion(name, path, [content]) for content, path in photos.items()]
            notes[name] = (
                f"Excluded from {name}, since {own[0]}. `egolake exclude --list` shows them."
            )
    lake.add("exclusions", exclusion_rows(rows, SOURCE))
    return notes


def reasons(
    name: str, conflict: DuplicatePhotoConflict, is_withdrawn: bool, is_renamed: bool
) -> dict[str, str]:
    """Why the folder is not analysed and what to do, by whom it concerns."""
    owner = conflict.owner
    if is_withdrawn:
        way = f"{owner} has withdrawn, so take those photos out, or `egolake erase` {name} too"
    elif is_renamed or conflict.is_former:
        way = (
            f"a hold, exclusions, labels and corrections stay with the id {owner}, so give the "
            "folder its old name again to keep them, or pass --allow-emptied --accept-losses to "
            f"analyse the photos afresh as {name}'s, without them"
        )
    else:
        way = "remove or exclude the copies that are in the wrong folder"
    renamed = {owner: f"their folder seems renamed to {name}, and their results were kept"}
    return {name: f"{conflict}; {way}"} | (renamed if is_renamed else {})
