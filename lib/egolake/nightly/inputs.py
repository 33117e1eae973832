"""Everything that a run starts from, read once so that it cannot change half way."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pandas as pd

from egolake.core.digest import digest
from egolake.core.locations import is_remote, locate
from egolake.core.step import Step
from egolake.lake.parquet import DataFile, read_files
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.study.cameras.listing import is_system_name, list_files
from egolake.study.load import load_exclusions
from egolake.study.participant import Participant

Study = dict[str, Participant]
ENTERED_TABLES = ("labels", "corrections", "exclusions")


@dataclass(frozen=True)
class Listing:
    digest: str
    is_empty: bool
    """But for hidden files, which a system leaves behind in an emptied folder."""
    files: int


class Inputs:
    def __init__(
        self, photos_root: str, settings: Settings, everyone: Study, withdrawn: set[str]
    ) -> None:
        self.photos_root, self.settings, self._everyone = photos_root, settings, everyone
        self.study = {name: given for name, given in everyone.items() if name not in withdrawn}
        self.skipped = sorted(withdrawn & everyone.keys())
        # Threads hide a store's latency, but on a disk they only fight over the interpreter.
        with ThreadPoolExecutor(8 if is_remote(locate(photos_root)) else 1) as pool:
            self.listings = dict(zip(self.study, pool.map(self._list, self.study), strict=True))
        self.entered_files: dict[str, list[DataFile]] = {}
        self._digests: dict[tuple[str, str, str | None], str] = {}

    def exclusions(self, known: pd.DataFrame | None) -> pd.DataFrame:
        """The rows of exclusions.csv, less those of participants who have withdrawn."""
        rows = load_exclusions(
            self.photos_root, self._everyone, known, self.settings.ingest.date_order
        )
        return rows[rows.participant_id.isin(self.study)]

    def pin_entered(self, lake: Lake, tables: Collection[str] = ENTERED_TABLES) -> None:
        """Coders may go on entering rows during the run; those wait for the next one."""
        self._digests = {key: d for key, d in self._digests.items() if key[0] not in tables}
        for table in tables:
            files = self.entered_files[table] = lake.table(table).files()
            rows = read_files(lake.root, table, files)
            kinds = rows.kind if table == "labels" else pd.Series("", rows.index)
            for (participant_id, kind), group in rows.groupby([rows.participant_id, kinds]):
                self._digests[table, participant_id, kind] = digest(group.to_csv(index=False))

    def entered(self, table: str, participant_id: str, step: Step) -> str | None:
        """Digest of the rows that people have entered and that the step is handed, if any."""
        kinds = step.kinds(self.section(step)) if table == "labels" else [""]
        found = [self._digests.get((table, participant_id, kind)) for kind in kinds]
        return "".join(filter(None, found)) or None

    def further(self, step: Step) -> list[Any]:
        return [getattr(self.settings, name) for name in step.also]

    def section(self, step: Step) -> Any:
        return getattr(self.settings, step.section) if step.section else None

    def _list(self, participant_id: str) -> Listing:
        files = list_files(self.photos_root, participant_id)
        is_empty = all(any(map(is_system_name, file.path.split("/"))) for file in files)
        return Listing(digest(files), is_empty, len(files))
