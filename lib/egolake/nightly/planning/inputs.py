"""Everything that a run starts from, read once so that it cannot change half way."""

import multiprocessing
import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import is_remote, locate
from egolake.lake.contracts import contracts
from egolake.lake.receipts import LAST_CORRECTION
from egolake.nightly.planning.manual_entries import ManualEntries
from egolake.nightly.settings import Settings
from egolake.study.cameras.listing import is_system_name, list_files
from egolake.study.load import load_exclusions
from egolake.study.participant import Participant
from egolake.study.settings import IngestSettings

Study = dict[str, Participant]
STUDY_FILES = "study"
"""The key of `study_digest` in a receipt's `inputs`."""
LISTING_WORKERS, MANY_FOLDERS = 8, 20


@dataclass(frozen=True)
class Options:
    """The flags of `egolake run`."""

    allow_emptied: bool = False
    accept_losses: bool = False
    redo: Collection[str] = ()
    participants: Collection[str] = ()
    """The participants to whom the run is limited. Empty means everyone."""


@dataclass(frozen=True)
class Listing:
    """A summary of the names, sizes and change times of the files in a participant's folder."""

    digest: str
    is_empty: bool
    """Hidden files do not count, since a system leaves them behind in an emptied folder."""
    files: int


class Inputs:
    """The study's files, the folder listings and the manual entries that one run uses."""

    def __init__(
        self,
        photos_root: str,
        settings: Settings,
        everyone: Study,
        withdrawn: set[str],
        options: Options,
    ) -> None:
        self.photos_root, self.settings, self._everyone = photos_root, settings, everyone
        self.study = {name: given for name, given in everyone.items() if name not in withdrawn}
        self.withdrawn_but_present = sorted(withdrawn & everyone.keys())
        """Those who have withdrawn, and still have a folder or a row in participants.csv."""
        self._withdrawn, self.options = withdrawn, options
        self.left_out: dict[str, str] = {}
        """The participants whom this run cannot update, each with the reason."""
        self.manual_entries = ManualEntries()
        self.listings: dict[str, Listing] = {}
        chosen = list(filter(self.is_in_run, self.study))
        for name, found in zip(chosen, _list_folders(photos_root, chosen), strict=True):
            if isinstance(found, Listing):
                self.listings[name] = found
            else:
                self.left_out[name] = found

    def is_in_run(self, participant_id: str) -> bool:
        chosen = self.options.participants
        return (not chosen or participant_id in chosen) and participant_id not in self.left_out

    def exclusions(self, known: pd.DataFrame | None) -> pd.DataFrame:
        """The rows of exclusions.csv, less those of participants who are gone or withdrawn."""
        gone, order = {*self.left_out, *self._withdrawn}, self.settings.ingest.date_order
        rows = load_exclusions(self.photos_root, self._everyone, known, order, gone)
        return rows[rows.participant_id.isin(self.study)]

    def digests(self, participant_id: str) -> dict[str, str | int | None]:
        """What the participant's receipts record once their results reflect these inputs."""
        entries = self.manual_entries
        found: dict[str, str | int | None] = {
            table: entries.applied_digest(table, participant_id) for table in entries.files
        }
        if participant := self.study.get(participant_id):
            found[STUDY_FILES] = study_digest(participant, self.settings.ingest)
        if entered_at := entries.last_correction.get(participant_id):
            found[LAST_CORRECTION] = entered_at.isoformat()
        return found


def study_digest(participant: Participant, settings: IngestSettings) -> str:
    """A digest of all that decides which of the participant's photos are used, and their times."""
    return digest([each.model_dump(exclude_defaults=True) for each in (participant, settings)])


def participant_records(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Rows of `participants` by id, in a form that can be compared."""
    records = contracts()["participants"].conform(rows.drop_duplicates("participant_id"))
    return {row["participant_id"]: row for row in records.to_pylist()}


def _list_folders(photos_root: str, participant_ids: list[str]) -> list[Listing | str]:
    """Lists in parallel, since listing takes most of an idle run in a large study."""
    list_one = partial(_list_folder, photos_root)
    if is_remote(locate(photos_root)):
        with ThreadPoolExecutor(LISTING_WORKERS) as threads:
            return list(threads.map(list_one, participant_ids))
    if len(participant_ids) < MANY_FOLDERS:
        return list(map(list_one, participant_ids))
    # Listing a disk is bound by the CPU, so threads would only contend for the GIL.
    workers = min(LISTING_WORKERS, os.cpu_count() or 1)
    with multiprocessing.get_context("fork").Pool(workers) as processes:
        return processes.map(list_one, participant_ids, chunksize=1)


def _list_folder(photos_root: str, participant_id: str) -> Listing | str:
    """The listing, or the reason why the folder cannot be listed."""
    try:
        files = list_files(photos_root, participant_id)
    except EgolakeError as error:
        return str(error)
    is_empty = all(any(map(is_system_name, file.path.split("/"))) for file in files)
    return Listing(digest(files), is_empty, len(files))
