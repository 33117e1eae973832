"""The files of each table, read from its log once and then updated with the run's own commits."""

from collections.abc import Collection, Iterable, Mapping

from egolake.core.digest import digest
from egolake.lake.commits import rename_spark_files
from egolake.lake.parquet import DataFile, by_participant
from egolake.lake.store import Lake
from egolake.nightly.running.step_inputs import Reader, file_reader

FilesByParticipant = dict[str, list[DataFile]]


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
        """Reads the participant's current rows."""
        return file_reader(self.lake.table, lambda table: self.of(table).get(participant_id, []))

    def replace(self, table: str, wanted: Mapping[str, Collection[DataFile]]) -> None:
        """One commit, after which these participants have exactly these files."""
        current = self.of(table)
        old = {file for participant_id in wanted for file in current.get(participant_id, ())}
        new = {file for files in wanted.values() for file in files}
        self.lake.table(table).replace_files(old - new, new - old)
        # A new dictionary, since later batches must read the files that their step began with.
        self._tables[table] = current | {name: list(files) for name, files in wanted.items()}

    def rename_spark_files(self, tables: Iterable[str]) -> None:
        """A later commit would rename them too, and leave this cache with the old names."""
        for table in tables:
            rename_spark_files(self.lake.table(table).folder)
            self._tables.pop(table, None)


def files_digest(files: Iterable[DataFile]) -> str:
    """A digest of the files' names and sizes, which does not change when the lake is moved."""
    named = [(file.path.rpartition("/")[2], file.size_bytes) for file in files]
    return digest(sorted(named, key=str)) if named else ""
