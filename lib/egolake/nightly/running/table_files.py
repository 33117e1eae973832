"""The files of each table, read from its log once and then updated with the run's own commits."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from egolake.core.digest import digest
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile
from egolake.lake.store import Lake
from egolake.nightly.running.step_inputs import Reader, file_reader

FilesByParticipant = dict[str, list[DataFile]]
"""By participant."""


class TableFiles:
    """A cache of each table's current files, by participant."""

    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self._tables: dict[str, FilesByParticipant] = {}

    def of(self, table: str) -> FilesByParticipant:
        if table not in self._tables:
            self._tables[table] = by_participant(self.lake.table(table).files())
        return self._tables[table]

    def reader(self, participant_id: str) -> Reader:
        """Reads the participant's rows of egolake's own tables."""
        return file_reader(
            self.lake.root, contracts(), lambda table: self.of(table).get(participant_id, [])
        )

    def replace(self, table: str, wanted: Mapping[str, Collection[DataFile]]) -> None:
        """One commit, after which these participants have exactly these files."""
        current = self.of(table)
        old = {file for participant_id in wanted for file in current.get(participant_id, ())}
        new = {file for files in wanted.values() for file in files}
        self.lake.table(table).swap(old - new, new - old)
        # A new dictionary, since later batches must read the files that their step began with.
        self._tables[table] = current | {name: list(files) for name, files in wanted.items()}

    def adopt(self, tables: Iterable[str]) -> None:
        """Renames the files that Spark wrote now, since a later commit would do it unseen."""
        for table in tables:
            self.lake.table(table).adopt()
            self._tables.pop(table, None)


def by_participant(files: Iterable[DataFile]) -> FilesByParticipant:
    found = defaultdict(list)
    for file in files:
        found[str(file.participant_id)].append(file)
    return dict(found)


def files_digest(files: Iterable[DataFile], sizes: Mapping[str, int] | None = None) -> str:
    """A digest of the files' names and sizes, which does not change when the lake is moved.

    The sizes are those in the table's log, unless `sizes` gives them by path.
    """
    named = [
        (file.path.rpartition("/")[2], file.size_bytes if sizes is None else sizes.get(file.path))
        for file in files
    ]
    return digest(sorted(named, key=str)) if named else ""
